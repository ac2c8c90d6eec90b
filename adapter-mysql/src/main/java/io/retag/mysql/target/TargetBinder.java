package io.retag.mysql.target;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.retag.application.settings.DatabaseSettings;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetRows;
import io.retag.domain.target.TargetValue;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.ColumnDefault;
import io.retag.mysql.catalog.Index;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.catalog.ValidationErrorCollector;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlExecutorRegistry;
import io.retag.mysql.decoding.KeyHasher;
import io.retag.mysql.fragment.SqlFragment;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.source.AsOfSession;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates a job's targets against table metadata. */
public final class TargetBinder {
  private final SqlExecutorRegistry executors;
  private final SqlExecutor main;
  private final JobDefinition job;
  private final LocalDate asOf;
  private final KeyHasher hasher;
  private final TableMetadataReader catalog;

  public TargetBinder(
      SqlExecutorRegistry executors, JobDefinition job, LocalDate asOf, KeyHasher hasher) {
    this.hasher = hasher;
    this.executors = executors;
    this.main = executors.getMain();
    this.job = job;
    this.asOf = asOf;
    this.catalog = new TableMetadataReader(main);
  }

  public List<TargetMapping> bind() {
    ValidationErrorCollector errors = new ValidationErrorCollector();
    List<TargetMapping> mappings = new ArrayList<>();
    for (Target target : job.targets()) {
      errors
          .collect(() ->
              createMapping(
                  bindTable(
                      target, mappings.isEmpty() ? null : mappings.getFirst().table().keyColumn())))
          .ifPresent(mappings::add);
    }
    errors.throwIfAny();
    return mappings;
  }

  /** {@code userKey} is the first target's. */
  private TargetTable bindTable(Target target, @Nullable KeyColumn userKey) {
    TargetRows rows = target.rows();
    String path = rows.configPath();
    Table table = catalog.require(rows.table(), path + ".table");
    if (!table.engine().equalsIgnoreCase("InnoDB")) {
      throw new Mistakes(
          path + ".table",
          "%s is %s. The target must be an InnoDB table, so that tags and checkpoints commit together."
              .formatted(
                  table.name(), table.isView() ? "a view" : "a " + table.engine() + " table"));
    }
    ValidationErrorCollector errors = new ValidationErrorCollector();
    Optional<Column> candidate =
        errors.collect(() -> table.requireKeyColumn(rows.key(), path + ".key"));
    List<Column> columns =
        target.getColumns().stream()
            .flatMap(name -> errors.collect(() -> bindOwnedColumn(target, table, name)).stream())
            .toList();
    SequencedMap<Column, String> constants = new LinkedHashMap<>();
    rows.constants()
        .forEach((name, text) ->
            errors.collect(() -> {
              Column column = requireWritable(target, table, name, path + ".insert." + name);
              return constants.computeIfAbsent(
                  column, _ -> formatConstant(table, column, text, path + ".insert." + name));
            }));
    Optional<String> where =
        errors.collect(() ->
            rows.where() == null
                ? "TRUE"
                : new AsOfSession(main, job.zone(), asOf)
                    .compileCondition(rows.where(), table, path + ".where"));
    rejectConditionsOnOwnedColumns(target, errors);
    Optional<Index> index =
        candidate.flatMap(key ->
            errors.collect(() -> chooseIndex(target, table, key, columns, constants.keySet())));
    errors.throwIfAny();
    Column key = candidate.orElseThrow();
    List<String> conditions =
        Stream.concat(
                where.filter(sql -> !sql.equals("TRUE")).stream(),
                constants.entrySet().stream()
                    .map(constant -> constant.getKey().toSql() + " = " + constant.getValue()))
            .toList();
    KeyColumn keyColumn =
        userKey != null && userKey.column().isInteger() && key.isInteger()
            ? userKey.bindColumn(table, key, path + ".key", main)
            : KeyColumn.of(key, path + ".key", main, hasher);
    return new TargetTable(
        target,
        table,
        keyColumn,
        index.orElseThrow(),
        columns,
        conditions.isEmpty() ? "TRUE" : "(" + String.join(" AND ", conditions) + ")",
        planNewRows(target, table, key, columns, constants));
  }

  private static Column bindOwnedColumn(Target target, Table table, String name) {
    String path = getColumnPath(target, name);
    Column column = requireWritable(target, table, name, path);
    boolean isJson = column.type().equals("json");
    String expected =
        switch (target) {
          case Target.Json _ -> column.isText() || isJson ? null : "a JSON or text column";
          case Target.IdList list ->
              column.isText() || (isJson && list.json())
                  ? null
                  : "a text column, or with format: json, a JSON column";
          case Target.Relation _ ->
              column.isInteger() || column.type().endsWith("char")
                  ? null
                  : "an integer, CHAR or VARCHAR column";
          case Target.Columns _ ->
              ColumnType.of(column, ZoneOffset.UTC).isPresent()
                  ? null
                  : "a numeric, text, date or JSON column";
        };
    if (expected != null) {
      throw new Mistakes(
          path,
          "column %s.%s is %s. Name %s."
              .formatted(table.name(), column.name(), column.fullType(), expected));
    }
    return column;
  }

  private static String getColumnPath(Target target, String name) {
    return target.rows().configPath()
        + switch (target) {
          case Target.Json _ -> ".column";
          case Target.Columns _ -> ".columns." + name;
          case Target.Relation _ -> ".rows.column";
          case Target.IdList _ -> ".list.column";
        };
  }

  private static Column requireWritable(Target target, Table table, String name, String path) {
    Column column = table.findColumn(name, path);
    if (column.computed() || name.equalsIgnoreCase(target.rows().key())) {
      throw new Mistakes(
          path,
          "column %s.%s is %s, so retag cannot set it. Name another column."
              .formatted(
                  table.name(),
                  column.name(),
                  column.computed() ? "generated or AUTO_INCREMENT" : "the user's key"));
    }
    return column;
  }

  private String formatConstant(Table table, Column column, String text, String path) {
    return ColumnType.of(column, job.zone())
        .flatMap(type -> Optional.ofNullable(type.parse(text)).map(type::formatLiteral))
        .filter(literal ->
            main.findStatementError(
                    List.of(
                        "SELECT %s = %s FROM %s LIMIT 0"
                            .formatted(column.toSql(), literal, table.toSql())))
                .isEmpty())
        .orElseThrow(() ->
            new Mistakes(
                path,
                "\"%s\" is not a value of %s.%s, which is %s. Write a constant of that type."
                    .formatted(text, table.name(), column.name(), column.formatType())));
  }

  /** A write would move the row out of the target. */
  private void rejectConditionsOnOwnedColumns(Target target, ValidationErrorCollector errors) {
    TargetRows rows = target.rows();
    streamTargetsOfTable(target)
        .flatMap(other -> other.getColumns().stream())
        .forEach(column -> {
          boolean inWhere =
              rows.where() != null && new SqlFragment(rows.where()).containsName(column);
          if (inWhere || rows.constants().keySet().stream().anyMatch(column::equalsIgnoreCase)) {
            String key = inWhere ? "where" : "insert";
            errors.add(
                rows.configPath() + "." + key,
                "the target's %s names column %s, which this job writes. Use only columns that it does not write."
                    .formatted(key, column));
          }
        });
  }

  private Stream<Target> streamTargetsOfTable(Target target) {
    return job.targets().stream()
        .filter(other ->
            catalog
                .getFullName(other.rows().table())
                .equals(catalog.getFullName(target.rows().table())));
  }

  /** The advice is never a unique index, which could change what the table admits. */
  private static Index chooseIndex(
      Target target, Table table, Column key, List<Column> columns, Set<Column> constants) {
    List<Column> indexed =
        Stream.concat(
                Stream.of(key),
                target instanceof Target.Relation
                    ? Stream.concat(columns.stream(), constants.stream())
                    : Stream.empty())
            .toList();
    List<Index> candidates = table.findIndexesStartingWith(key);
    return table
        .findUniqueIndex(key)
        .or(() -> candidates.stream().filter(index -> table.covers(index, indexed)).findFirst())
        .or(() -> candidates.stream().findFirst())
        .orElseThrow(() ->
            new Mistakes(
                target.rows().configPath() + ".key",
                "no index of %s starts with %s, so every batch would scan the whole table. Add: CREATE INDEX retag_by_user ON %s (%s);"
                    .formatted(
                        table.name(),
                        key.name(),
                        table.toSql(),
                        indexed.stream()
                            .filter(Column::isKeyType)
                            .limit(3)
                            .map(Column::toSql)
                            .collect(joining(", ")))));
  }

  private @Nullable NewRows planNewRows(
      Target target,
      Table table,
      Column key,
      List<Column> columns,
      SequencedMap<Column, String> constants) {
    TargetRows first = job.targets().getFirst().rows();
    Population users =
        requireNonNullElse(
            job.population(),
            new Population(DatabaseSettings.MAIN, first.table(), first.key(), null));
    boolean listsUsers =
        users.key().equalsIgnoreCase(key.name())
            && new TableMetadataReader(executors.get(users.database()))
                .getFullName(users.table())
                .equals(catalog.getFullName(table.name()));
    if (listsUsers && !(target instanceof Target.Relation)) {
      return null;
    }
    // The reader tells a relation's rows by their ids.
    List<Column> identity =
        target instanceof Target.Relation ? List.of(key, columns.getFirst()) : List.of(key);
    String collision =
        table.indexes().stream()
            .filter(index ->
                index.unique()
                    && identity.stream()
                        .allMatch(column ->
                            index.columns().stream().anyMatch(column.name()::equalsIgnoreCase)))
            .map(index ->
                index.columns().stream()
                    .map(name ->
                        table
                            .findColumn(name)
                            .map(column ->
                                identity.contains(column)
                                    ? "TRUE"
                                    : column.toSql()
                                        + " = "
                                        + constants.getOrDefault(
                                            column,
                                            columns.contains(column)
                                                ? "NULL"
                                                : formatDefault(column)))
                            .orElse("FALSE"))
                    .collect(joining(" AND ")))
            .map(condition -> " OR " + condition)
            .collect(joining("", "(FALSE", ")"));
    return new NewRows(
        constants, collision, streamTargetsOfTable(target).count() > 1, users.table(), users.key());
  }

  private String formatDefault(Column column) {
    return ColumnDefault.of(column, main.getMetadata().mariaDb())
            instanceof ColumnDefault.Constant(String text)
        ? ColumnType.of(column, job.zone())
            .flatMap(type -> Optional.ofNullable(type.parse(text)).map(type::formatLiteral))
            .orElse("NULL")
        : "NULL";
  }

  private TargetMapping createMapping(TargetTable target) {
    List<TargetValue> values = target.definition().values();
    String path = target.definition().rows().configPath();
    return switch (target.definition()) {
      case Target.Json _ -> new JsonMapping(target, main.getMetadata());
      case Target.Columns _ ->
          new ColumnsMapping(
              target,
              IntStream.range(0, values.size())
                  .mapToObj(index -> {
                    Column column = target.columns().get(index);
                    return new ColumnFormat(
                        values.get(index).name(),
                        column,
                        ColumnType.of(column, job.zone()).orElseThrow(),
                        ColumnDefault.of(column, main.getMetadata().mariaDb()));
                  })
                  .toList());
      case Target.Relation relation ->
          new RelationMapping(target, formatIds(target, relation.getItems(), path + ".rows.ids"));
      case Target.IdList list -> {
        list.getItems().stream()
            .filter(id -> !list.json() && id.matches("[\\[{].*|.*,.*"))
            .findFirst()
            .ifPresent(id -> {
              throw new Mistakes(
                  path + ".list.ids." + id,
                  "the id \"%s\" cannot be a member of a comma-separated list. Rename it, or use format: json."
                      .formatted(id));
            });
        yield new IdListMapping(target, list.json());
      }
    };
  }

  private List<String> formatIds(TargetTable target, List<String> ids, String path) {
    Column column = target.column();
    List<String> literals =
        ids.stream()
            .map(id -> formatConstant(target.table(), column, id, path + "." + id))
            .toList();
    String sql =
        literals.stream()
            .map(literal ->
                "SELECT "
                    + (column.isInteger()
                        ? literal
                        : "CONVERT(%s USING %s) COLLATE %s"
                            .formatted(literal, column.charset(), column.collation())))
            .collect(joining(" UNION "));
    if (main.execute(session -> session.queryList(sql, _ -> true)).size() < ids.size()) {
      throw new Mistakes(
          path,
          "two of the ids are equal as values of %s.%s, which is %s. Keep one."
              .formatted(target.table().name(), column.name(), column.formatType()));
    }
    return literals;
  }
}
