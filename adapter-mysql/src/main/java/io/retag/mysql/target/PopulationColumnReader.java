package io.retag.mysql.target;

import static java.util.stream.Collectors.joining;

import io.retag.application.port.UserTable;
import io.retag.domain.key.UserKey;
import io.retag.mysql.catalog.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

record PopulationColumnReader(PopulationTable population, List<Column> columns)
    implements UserTable.ColumnReader {
  @Override
  public List<List<@Nullable Object>> read(List<UserKey> keys) {
    return keys.stream()
        .gather(Gatherers.windowFixed(BatchStatementExecutor.MAX_ROWS_PER_STATEMENT))
        .flatMap(window -> readWindow(window).stream())
        .toList();
  }

  private List<List<@Nullable Object>> readWindow(List<UserKey> keys) {
    String sql =
        "SELECT %s, %s FROM %s WHERE %s IN (%s) ORDER BY %s"
            .formatted(
                new KeyLookup(population.key(), keys).formatSelection(Integer::toString),
                columns.stream().map(WholeRowFormat::formatSelect).collect(joining(", ")),
                population.table().toSql(),
                population.key().toSql(),
                KeyLookup.formatKeys(keys),
                // Of a user's several rows, the last wins, which is a member's if there is one.
                "(" + population.memberCondition() + ") IS TRUE");
    List<Optional<ColumnType>> types =
        columns.stream()
            .map(column -> ColumnType.of(column, population.session().getZone()))
            .toList();
    List<List<@Nullable Object>> rows =
        new ArrayList<>(
            Collections.nCopies(
                keys.size(), Collections.<@Nullable Object>nCopies(columns.size(), null)));
    population
        .session()
        .execute(session ->
            session.queryList(
                sql,
                row -> {
                  List<@Nullable Object> values = new ArrayList<>();
                  for (Optional<ColumnType> type : types) {
                    String text = row.getString(values.size() + 2);
                    values.add(text == null || type.isEmpty() ? text : type.get().decode(text));
                  }
                  return rows.set(row.getInt(1), values);
                }));
    return rows;
  }
}
