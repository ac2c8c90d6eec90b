package io.retag.mysql.target;

import static java.util.stream.Collectors.joining;

import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetValue;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Index;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.key.KeyColumn;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A target's table, validated against its metadata.
 *
 * @param columns those that hold the job's values
 * @param condition selects the target's rows: its {@code where} and its constants, or TRUE
 * @param newRows null if every user already has a row
 */
public record TargetTable(
    Target definition,
    Table table,
    KeyColumn keyColumn,
    Index keyIndex,
    List<Column> columns,
    String condition,
    @Nullable NewRows newRows) {
  public Column key() {
    return keyColumn.column();
  }

  /** Returns the only column of a target that has one. */
  public Column column() {
    return columns.getFirst();
  }

  List<String> listValueNames() {
    return definition.values().stream().map(TargetValue::name).toList();
  }

  boolean hasUniqueKey() {
    return table.findUniqueIndex(key()).isPresent();
  }

  /** Returns the table reference with a hint for the key index. */
  public String toSql() {
    return table.toSql() + keyIndex.toHint();
  }

  /** Restricts {@code sql} to the target's rows. */
  String restrict(String sql) {
    return condition.equals("TRUE") ? sql : sql + " AND " + condition;
  }

  /**
   * Returns a condition for the rows of {@code patches}, which must be in key order.
   *
   * @param mayScanRange whether the statement may wait for the locks of rows between them
   */
  String formatRowCondition(List<Patch> patches, boolean mayScanRange) {
    return formatUserCondition(KeyLookup.listUsers(patches), mayScanRange);
  }

  String formatUserCondition(List<UserKey> users, boolean mayScanRange) {
    KeyLookup lookup = new KeyLookup(key(), users);
    // For dense keys, one range scan is faster than an index lookup per key.
    return restrict(
        mayScanRange && KeyLookup.isDense(users)
            ? lookup.formatRangeCondition()
            : "%s IN (%s)".formatted(key().toSql(), KeyLookup.formatKeys(users)));
  }

  /**
   * Returns a query that locks the rows of {@code patches}, for their indexes in it and {@code
   * selected}.
   */
  String formatLockingRead(String selected, List<Patch> patches, String filter) {
    return "SELECT %s, %s FROM %s WHERE %s AND %s FOR UPDATE"
        .formatted(
            formatByKey(patches, Integer::toString),
            selected,
            toSql(),
            formatRowCondition(patches, false),
            filter);
  }

  /** Locks the rows of {@code patches}, and returns the indexes of those that have any. */
  BitSet lockRows(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {
    BitSet present = new BitSet();
    statements
        .executeLockingRead(formatLockingRead("1", patches, "TRUE"), row -> row.getInt(1))
        .forEach(present::set);
    return present;
  }

  /** Returns an expression that selects one placeholder per patch by the row's key. */
  String formatParameterByKey(List<Patch> patches) {
    return formatByKey(patches, _ -> "?");
  }

  /**
   * Returns an expression that selects a patch's SQL by the row's key, and is NULL for any other
   * row.
   */
  String formatByKey(List<Patch> patches, IntFunction<String> formatter) {
    return new KeyLookup(key(), KeyLookup.listUsers(patches)).formatSelection(formatter);
  }

  /** Returns an expression that selects each row's new value for {@link #column}. */
  String formatValueByKey(List<RowChange> changes) {
    if (changes.getFirst().isPlainText()) {
      return formatParameterByKey(RowChange.getPatches(changes));
    }
    // ELT would convert a JSON value to text.
    return changes.stream()
        .map(change ->
            " WHEN %s = %s%s THEN %s"
                .formatted(
                    key().toSql(),
                    SqlSyntax.formatKey(change.patch().getUser()),
                    change.rowCondition().isEmpty() ? "" : " AND " + change.rowCondition(),
                    change.sql()))
        .collect(
            joining(
                "",
                "CASE",
                changes.getFirst().rowCondition().isEmpty()
                    ? " END"
                    : " ELSE " + column().toSql() + " END"));
  }
}
