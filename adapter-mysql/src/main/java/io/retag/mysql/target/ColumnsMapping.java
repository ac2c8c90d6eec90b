package io.retag.mysql.target;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A column per value. */
final class ColumnsMapping extends UserRowMapping {
  private final List<ColumnFormat> formats;

  ColumnsMapping(TargetTable table, List<ColumnFormat> formats) {
    super(table);
    this.formats = formats;
  }

  @Override
  public List<ValueFormat> getFormats() {
    return List.copyOf(formats);
  }

  @Override
  public List<String> formatSelectList() {
    return formats.stream().map(ColumnFormat::formatSelect).toList();
  }

  @Override
  StoredTags decodeRow(ColumnValueDecoder decoder, Row row) {
    @Nullable Object[] values = new Object[formats.size()];
    int length = 0;
    for (int index = 0; index < values.length; index++) {
      Object value = formats.get(index).read(decoder, row, index + 1);
      values[index] = value;
      length += value == null || value instanceof BigDecimal ? 0 : decoder.getLength();
    }
    return new StoredTags(values, length);
  }

  @Override
  void update(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {

    for (var sameColumns :
        patches.stream().collect(groupingBy(Patch::listWrittenIndexes)).entrySet()) {
      List<Integer> indexes = sameColumns.getKey();
      if (!indexes.isEmpty()) {
        statements.sendChanges(
            sameColumns.getValue().stream().map(this::toNewRow).toList(),
            changes -> sendUpdate(indexes, changes, statements));
      }
    }
  }

  private void sendUpdate(
      List<Integer> indexes, List<RowChange> changes, BatchStatementExecutor statements)
      throws SQLException {
    List<Patch> sent = RowChange.getPatches(changes);
    String valueByKey = table().formatParameterByKey(sent);
    String assignments =
        indexes.stream()
            .map(formats::get)
            .map(format -> format.getColumn().toSql() + " = " + format.formatAssignment(valueByKey))
            .collect(joining(", "));
    List<@Nullable String> parameters = new ArrayList<>();
    for (int position = 0; position < indexes.size(); position++) {
      for (RowChange change : changes) {
        parameters.add(change.parameters().get(position));
      }
    }
    String sql =
        "UPDATE %s SET %s WHERE %s"
            .formatted(
                table().toSql(),
                assignments,
                table().formatRowCondition(sent, statements.canKillWrites()));
    statements.executeWrite(sql, parameters);
    statements.recordWritten(table(), sent);
  }

  @Override
  RowChange toNewRow(Patch patch) {
    StringJoiner sql = new StringJoiner(",");
    List<@Nullable String> parameters = new ArrayList<>();
    for (int index = 0; index < formats.size(); index++) {
      Object value = patch.getNewValue(index);
      if (value == ValueFormat.Unmodified.VALUE) {
        sql.add("DEFAULT");
      } else {
        sql.add(formats.get(index).formatAssignment("?"));
        parameters.add(formats.get(index).encode(value));
      }
    }
    return new RowChange(patch, sql.toString(), parameters);
  }
}
