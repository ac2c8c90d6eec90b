package io.retag.mysql.target;

import static java.util.stream.Collectors.joining;

import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.TableName;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.ColumnDefault;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.fragment.SqlFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Finds what would prevent writing to one target. */
record WritabilityCheck(SqlExecutor main, TargetMapping mapping) {
  List<Mistake> findErrors() {
    TargetTable target = mapping.table();
    String path = target.definition().rows().configPath();
    String table = target.table().toSql();
    String condition = target.restrict("FALSE");
    List<Mistake> errors = new ArrayList<>();
    List<String> writes = new ArrayList<>();
    writes.add(
        mapping instanceof RelationMapping
            ? "DELETE FROM %s WHERE %s".formatted(table, condition)
            : "UPDATE %s SET %s WHERE %s"
                .formatted(
                    table,
                    target.columns().stream()
                        .map(column -> column.toSql() + " = " + column.toSql())
                        .collect(joining(", ")),
                    condition));
    NewRows newRows = target.newRows();
    if (newRows != null) {
      writes.add(
          "INSERT IGNORE INTO %s (%s) SELECT 0%s FROM DUAL WHERE FALSE"
              .formatted(
                  table,
                  RowInserter.formatColumns(
                      target.key(), target.columns(), newRows.constants().keySet()),
                  ", NULL".repeat(target.columns().size() + newRows.constants().size())));
      for (Column column : target.table().columns()) {
        if (column.required()
            && !column.equals(target.key())
            && !target.columns().contains(column)
            && !newRows.constants().containsKey(column)) {
          errors.add(
              new Mistake(
                  path,
                  "new rows are needed in %s, but its column %s has no default. Add insert: {%2$s: VALUE} to the target, or give the column a default."
                      .formatted(target.table().name(), column.name())));
        }
      }
      if (errors.isEmpty()) {
        findFailedWhere(target, newRows)
            .ifPresent(message -> errors.add(new Mistake(path + ".where", message)));
      }
    }
    main.findStatementError(writes)
        .ifPresent(cause ->
            errors.add(
                new Mistake(
                    path + ".table",
                    "cannot write tags: "
                        + cause
                        + ". Point main at the primary, with the grants of `retag migrate --print`.")));
    if (errors.isEmpty()) {
      mapping.checkContent(main).ifPresent(errors::add);
    }
    return errors;
  }

  /** A new row outside the {@code where} would be inserted again by every run. */
  private Optional<String> findFailedWhere(TargetTable target, NewRows newRows) {
    String where = target.definition().rows().where();
    if (where == null) {
      return Optional.empty();
    }
    SqlFragment fragment = new SqlFragment(where);
    StringJoiner row = new StringJoiner(", ").add("1");
    for (Column column : target.table().columns()) {
      if (!fragment.containsName(column.name()) && !newRows.constants().containsKey(column)) {
        continue;
      }
      if (column.equals(target.key()) || column.computed()) {
        return Optional.of(
            "the target's where reads %s, which differs among new rows, so some could fail it. Choose the users with population.where instead."
                .formatted(column.name()));
      }
      String value =
          newRows
              .constants()
              .getOrDefault(
                  column,
                  switch (ColumnDefault.of(column, main.getMetadata().mariaDb())) {
                    case ColumnDefault.Constant(String text) ->
                        column.collation().isEmpty()
                                && !column.isTemporal()
                                && text.matches("[-.\\d]+")
                            ? text
                            : SqlSyntax.formatText(text);
                    case ColumnDefault.Computed(String sql) -> sql;
                    case ColumnDefault.None _ -> "NULL";
                  });
      row.add(
          (column.collation().isEmpty()
                  ? value
                  : "CONVERT(%s USING %s) COLLATE %s"
                      .formatted(value, column.charset(), column.collation()))
              + " AS "
              + column.toSql());
    }
    String alias = SqlSyntax.quote(TableName.parse(target.table().name()).table());
    String sql = "SELECT 1 FROM (SELECT %s) %s WHERE %s".formatted(row, alias, target.condition());
    return main.findStatementError(List.of(sql)).isEmpty()
            && main.execute(session -> session.queryInteger(sql)).isPresent()
        ? Optional.empty()
        : Optional.of(
            "a new row of %s would fail the target's where, `%s`. Give the columns that it reads values in insert."
                .formatted(target.table().name(), where));
  }
}
