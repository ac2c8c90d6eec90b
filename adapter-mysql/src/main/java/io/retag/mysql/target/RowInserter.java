package io.retag.mysql.target;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.retag.domain.target.Patch;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlErrors;
import io.retag.mysql.connection.SqlSyntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Inserts a target's new rows. */
record RowInserter(
    TargetTable target,
    List<Column> columns,
    SequencedMap<Column, String> constants,
    BatchStatementExecutor statements) {
  /** For rows of the job's values and the target's constants. */
  RowInserter(TargetTable target, BatchStatementExecutor statements) {
    this(
        target,
        target.columns(),
        target.newRows() == null ? new LinkedHashMap<>() : target.newRows().constants(),
        statements);
  }

  interface DuplicateResolver {
    /** Returns whether the target has an equal row. */
    boolean resolve(RowChange change) throws SQLException;
  }

  private static final String IDENTIFIER = "`(?:[^`]|``)++`";
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "FOREIGN KEY \\((%s)\\) REFERENCES (%1$s\\.)?(%1$s) \\((%1$s)\\)".formatted(IDENTIFIER));

  /** Returns the rows that were inserted. */
  List<RowChange> insert(List<RowChange> rows, DuplicateResolver resolver) throws SQLException {
    if (!rows.isEmpty() && !statements.canKillWrites()) {
      acquireInsertLocks(RowChange.getPatches(rows).stream().distinct().toList());
    }
    List<RowChange> inserted = new ArrayList<>();
    statements.sendChanges(rows, changes -> sendOrBisect(changes, resolver, inserted));
    return inserted;
  }

  /**
   * Waits for concurrent inserts and for the users' parent rows in queries, which can be killed.
   */
  private void acquireInsertLocks(List<Patch> patches) throws SQLException {
    // Under REPEATABLE READ this would lock gaps, and the workers' inserts would deadlock.
    if (!statements.getMetadata().statementBinlog()) {
      target.lockRows(patches, statements);
    }
    String table = target.table().toSql();
    try {
      Matcher foreignKey =
          FOREIGN_KEY.matcher(
              statements
                  .executeLockingRead("SHOW CREATE TABLE " + table, row -> row.getString(2))
                  .getFirst());
      while (foreignKey.find()) {
        if (foreignKey.group(1).equalsIgnoreCase(target.key().toSql())) {
          String schemaPrefix =
              requireNonNullElse(foreignKey.group(2), table.replaceFirst(IDENTIFIER + "$", ""));
          hasRow(
              formatSharedRead(schemaPrefix + foreignKey.group(3), foreignKey.group(4), patches));
        }
      }
    } catch (SQLException e) {
      throwUnlessInaccessible(e);
    }
  }

  private static String formatSharedRead(String table, String key, List<Patch> patches) {
    return "SELECT 1 FROM %s WHERE %s IN (%s) LOCK IN SHARE MODE"
        .formatted(table, key, KeyLookup.formatKeys(KeyLookup.listUsers(patches)));
  }

  private static void throwUnlessInaccessible(SQLException e) throws SQLException {
    if (!SqlErrors.isDenied(e) && !SqlErrors.hasErrorCode(e, SqlErrors.NO_SUCH_TABLE)) {
      throw e;
    }
  }

  private void sendOrBisect(
      List<RowChange> changes, DuplicateResolver resolver, List<RowChange> inserted)
      throws SQLException {

    String suffix =
        constants.values().stream().map(literal -> "," + literal).collect(joining("", "", ")"));
    String sql =
        "INSERT INTO %s (%s) VALUES %s"
            .formatted(
                target.table().toSql(),
                formatColumns(target.key(), columns, constants.keySet()),
                changes.stream()
                    .map(change ->
                        "("
                            + SqlSyntax.formatKey(change.patch().getUser())
                            + ","
                            + change.sql()
                            + suffix)
                    .collect(joining(",")));
    try {
      statements.executeWrite(sql, RowChange.getParameters(changes));
      inserted.addAll(changes);
    } catch (SQLException e) {
      boolean duplicate = SqlErrors.hasErrorCode(e, SqlErrors.DUPLICATE_KEY);
      RowChange first = changes.getFirst();
      if (duplicate && changes.size() > 1) {
        sendOrBisect(changes.subList(0, changes.size() / 2), resolver, inserted);
        sendOrBisect(changes.subList(changes.size() / 2, changes.size()), resolver, inserted);
      } else if (duplicate
          ? !resolver.resolve(first) && !hasExcludedRow(first.patch())
          : !RowErrors.isMissingParent(e)
              || !first.patch().equals(changes.getLast().patch())
              || !isDeleted(first.patch())) {
        throw e;
      }
    }
  }

  static String formatColumns(Column key, List<Column> columns, Set<Column> constants) {
    return Stream.of(List.of(key), columns, constants)
        .flatMap(Collection::stream)
        .map(Column::toSql)
        .collect(joining(", "));
  }

  private boolean hasExcludedRow(Patch patch) throws SQLException {
    return hasRow(
        "SELECT 1 FROM %s WHERE %s = %s AND (%s) IS NOT TRUE LOCK IN SHARE MODE"
            .formatted(
                target.toSql(),
                target.key().toSql(),
                SqlSyntax.formatKey(patch.getUser()),
                target.condition()));
  }

  /** Reads the population on main, because a replica may still have the user. */
  private boolean isDeleted(Patch patch) throws SQLException {
    NewRows newRows = requireNonNull(target.newRows());
    try {
      return !hasRow(
          formatSharedRead(
              Table.toSql(newRows.userTable()),
              SqlSyntax.quote(newRows.userKey()),
              List.of(patch)));
    } catch (SQLException e) {
      throwUnlessInaccessible(e);
      return false;
    }
  }

  private boolean hasRow(String sql) throws SQLException {
    return !statements.executeLockingRead(sql, _ -> true).isEmpty();
  }
}
