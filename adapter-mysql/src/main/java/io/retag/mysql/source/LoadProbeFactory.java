package io.retag.mysql.source;

import static java.util.stream.Collectors.joining;

import io.retag.application.port.LoadProbe;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.guard.LoadTraits;
import io.retag.domain.rules.Source;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Creates a source's load probes. Each joined table has its own, because a left join returns as
 * many rows when its table is empty.
 *
 * @param namedTables every table that the source's join names
 * @param keyIndexed whether a table can be read by key range without a scan
 */
record LoadProbeFactory(
    AsOfSession session,
    List<SourceTable> tables,
    List<Table> namedTables,
    List<Feature> features,
    Predicate<SourceTable> keyIndexed) {
  List<LoadProbe> createProbes(String userKeyType) {
    return IntStream.rangeClosed(0, tables.getFirst().joins().size())
        .mapToObj(tableIndex -> createProbe(tableIndex, userKeyType))
        .toList();
  }

  /** {@code tableIndex} is that of {@link TableScope}. */
  private LoadProbe createProbe(int tableIndex, String userKeyType) {
    SourceTable first = tables.getFirst();
    Source source = first.source();
    List<JoinedTable> joins = first.joins().subList(0, tableIndex);
    String identity =
        Arrays.asList(
                new TreeSet<>(source.tables()),
                source.key(),
                source.time(),
                source.timeUnit(),
                source.timeFormat())
            + userKeyType
            + joins.stream().map(JoinedTable::formatIdentity).collect(joining());
    LoadTraits traits =
        new LoadTraits(
            "source \"" + source.name() + "\"",
            identity,
            source.time() != null,
            tables.stream()
                .map(SourceTable::time)
                .anyMatch(time -> time != null && time.isMutable()),
            features.stream().mapToInt(Feature::getReadDays).max().orElse(0),
            first.getConditions(features, tableIndex),
            session.getExecutor().getMetadata().instanceId(),
            joins.isEmpty() ? null : joins.getLast().getName());
    return new MysqlLoadProbe(
        traits,
        tables.stream().map(table -> createProbedTable(table, tableIndex)).toList(),
        session,
        joins.isEmpty()
            ? null
            : new MysqlLoadProbe.Join(
                joins.getLast().table(),
                namedTables.stream().map(this::createWatchedTable).toList(),
                new JoinReader(session, namedTables, joins)));
  }

  private ProbedTable createProbedTable(SourceTable table, int tableIndex) {
    SourceProjection projection = SourceProjection.of(features);
    String joinSql =
        IntStream.range(0, tableIndex)
            .mapToObj(index -> table.joins().get(index).formatUnfiltered(index == tableIndex - 1))
            .collect(joining());

    return new ProbedTable(
        table.from().withJoinSql(joinSql),
        table.keyColumn(),
        table.time(),
        table.getReferencedColumns(projection, tableIndex),
        listDuplicateColumns(table, tableIndex),
        table.getConditions(features, tableIndex).stream().map(LoadTraits.Condition::sql).toList(),
        keyIndexed.test(table),
        table.getKeyIndexHint(projection));
  }

  /**
   * Lists the primary keys of the earlier tables, and the joined table's columns except large
   * values and those that a second load of a row must change.
   */
  private static List<Column> listDuplicateColumns(SourceTable source, int tableIndex) {
    Table joined = tableIndex == 0 ? null : source.joins().get(tableIndex - 1).table();
    if (joined == null) {
      return List.of();
    }
    Stream<Column> parentKeys =
        Stream.concat(
                Stream.of(source.table()),
                source.joins().stream()
                    .limit(tableIndex - 1L)
                    .flatMap(join -> Stream.ofNullable(join.table())))
            .flatMap(table ->
                table.findPrimaryKey().stream()
                    .flatMap(key -> key.columns().stream())
                    .flatMap(name -> table.findColumn(name).stream()));
    return Stream.concat(
            parentKeys,
            joined.columns().stream()
                .filter(column ->
                    !column.autoUpdated()
                        && joined.findUniqueIndex(column).isEmpty()
                        && !column.type().matches(SourceTable.UNINDEXABLE_TYPES)))
        .toList();
  }

  /** A table that only a subquery names is watched by its primary key or first column. */
  private WatchedTable createWatchedTable(Table table) {
    SourceTable source = tables.getFirst();
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < source.joins().size(); index++) {
      JoinedTable join = source.joins().get(index);
      if (table.equals(join.table())) {
        columns.addAll(join.lookup().linkColumns());
        columns.addAll(source.getReferencedColumns(SourceProjection.of(features), index + 1));
      }
    }
    if (columns.isEmpty()) {
      columns.add(
          table
              .findPrimaryKey()
              .flatMap(key -> table.findColumn(key.columns().getFirst()))
              .orElse(table.columns().getFirst()));
    }
    return new WatchedTable(
        table,
        columns.getFirst(),
        List.of(columns.getFirst()),
        columns.stream().distinct().toList());
  }
}
