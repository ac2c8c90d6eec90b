package io.retag.mysql.target;

import static java.util.stream.Collectors.joining;

import io.retag.domain.target.Patch;
import io.retag.mysql.catalog.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges every stored column of a relation's rows as text, so that a deleted row can be inserted
 * again.
 */
final class WholeRowFormat {
  /** Strict mode refuses to insert a zero date, except as a column's default. */
  private static final Pattern ZERO_TIME = Pattern.compile("0000-00-00.*|0(\\.0*)?");

  private final List<Column> columns;

  WholeRowFormat(TargetTable table) {
    columns =
        table.table().columns().stream()
            .filter(column -> !column.generated() && !column.equals(table.key()))
            .toList();
  }

  List<Column> getColumns() {
    return columns;
  }

  String formatSelectList() {
    return columns.stream().map(WholeRowFormat::formatSelect).collect(joining(", "));
  }

  /** Gives the text of any type, and bytes as hex. */
  static String formatSelect(Column column) {
    return findType(column)
        .map(type -> type.formatSelect(column.toSql()))
        .orElse((isTime(column) ? "CAST(%s AS CHAR)" : "LOWER(HEX(%s))").formatted(column.toSql()));
  }

  /** The select list starts at {@code firstIndex}. */
  Map<String, @Nullable String> readRow(ResultSet row, int firstIndex) throws SQLException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Column column : columns) {
      values.put(column.name(), row.getString(firstIndex + values.size()));
    }
    return values;
  }

  /** A column that was added after the deletion gets its default. */
  RowChange toNewRow(Patch patch, Map<String, @Nullable String> values) {
    StringJoiner sql = new StringJoiner(",");
    List<@Nullable String> parameters = new ArrayList<>();
    for (Column column : columns) {
      String value = values.get(column.name());
      if (!values.containsKey(column.name())
          || (column.isTemporal() && value != null && ZERO_TIME.matcher(value).matches())) {
        sql.add("DEFAULT");
      } else {
        sql.add(
            findType(column)
                .map(type -> type.formatAssignment("?"))
                .orElse(isTime(column) ? "?" : "UNHEX(?)"));
        parameters.add(value);
      }
    }
    return new RowChange(patch, sql.toString(), parameters);
  }

  /** The zone plays no part in the SQL. */
  private static Optional<ColumnType> findType(Column column) {
    return ColumnType.of(column, ZoneOffset.UTC);
  }

  private static boolean isTime(Column column) {
    return column.type().equals("time");
  }
}
