package io.retag.mysql.source;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.EventSource;
import io.retag.application.port.LoadProbe;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.Source;
import io.retag.domain.rules.TableName;
import io.retag.domain.value.VectorType;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.fragment.JoinClause;
import io.retag.mysql.fragment.SqlFragment;
import io.retag.mysql.key.KeyColumn;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public final class MysqlSource implements EventSource {
  private static final int FRESHNESS_SAMPLE_ROW_COUNT = 1000;

  private final Source source;
  private final AsOfSession session;
  private final KeyColumn users;
  private final List<SourceTable> tables;
  private final List<Feature> features;
  private final Map<SourceProjection.Input, VectorType> types;
  private final List<Table> joinedTables;
  private final SourceReader reader;

  MysqlSource(
      Source source,
      AsOfSession session,
      KeyColumn users,
      List<SourceTable> tables,
      List<Feature> features,
      Map<SourceProjection.Input, VectorType> types) {
    this.source = source;
    this.session = session;
    this.users = users;
    this.tables = tables;
    this.features = features;
    this.types = types;
    TableMetadataReader catalog = new TableMetadataReader(session.getExecutor());
    this.joinedTables =
        Stream.ofNullable(source.join())
            .flatMap(join -> JoinClause.listTables(join).stream())
            .flatMap(name -> catalog.find(name).stream())
            .toList();
    this.reader = new SourceReader(session, tables, joinedTables);
  }

  @Override
  public Source getSource() {
    return source;
  }

  @Override
  public List<String> getTables() {
    return tables.stream().map(table -> table.table().name()).toList();
  }

  @Override
  public VectorType getType(SourceProjection.Input input) {
    return requireNonNull(types.get(input));
  }

  /** Returns the least efficient indexing among the tables. */
  @Override
  public Indexing getIndexing(SourceProjection projection) {
    return tables.stream()
        .map(table -> getIndexing(table, projection))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private Indexing getIndexing(SourceTable table, SourceProjection projection) {
    if (table.table().isView()) {
      return supportsRangeReads(table, projection) ? Indexing.RANGES_ONLY : Indexing.NONE;
    } else if (table.findCoveringIndex(projection).isPresent()) {
      return Indexing.COVERING;
    }
    return table.findKeyIndexes().isEmpty() ? Indexing.NONE : Indexing.PARTIAL;
  }

  /** False if EXPLAIN is denied on the view, because a single scan is never quadratic. */
  private boolean supportsRangeReads(SourceTable view, SourceProjection projection) {
    String sql =
        "EXPLAIN FORMAT=TRADITIONAL "
            + (view.from().hasJoin()
                ? view.from().withJoinSql("").formatSelect("1", "") + " WHERE "
                : view.formatSelect(projection, ""))
            + view.keyColumn().formatColumn()
            + (view.key().isInteger() ? " BETWEEN 1 AND 2" : " BETWEEN '1000' AND '1001'");
    return view.keyColumn().access() != KeyColumn.Access.NONE
        && session.findStatementError(sql).isEmpty()
        && session
            .execute(s ->
                s.queryList(
                    sql,
                    row ->
                        "ALL".equals(row.getString("type"))
                            || "index".equals(row.getString("type"))))
            .stream()
            .noneMatch(fullScan -> fullScan);
  }

  @Override
  public List<String> suggestIndexes(SourceProjection projection) {
    return Stream.concat(
            tables.stream()
                .filter(table ->
                    !table.table().isView() && table.findCoveringIndex(projection).isEmpty())
                .flatMap(table -> table.suggestIndex(projection).stream()),
            describeJoins(JoinLookup::suggestIndex))
        .toList();
  }

  @Override
  public void read(SourceProjection projection, UserKeyIndex users, EventChunk rows) {
    reader.read(projection, users, rows);
  }

  @Override
  public Scan startScan(SourceProjection projection, KeyRange keyRange) {
    return reader.startScan(projection, keyRange);
  }

  /** Returns the tables for the event cache; empty if the source cannot be incremental. */
  public List<SegmentedTable> listSegmentedTables(SourceProjection projection) {
    // A reader of their own, because reading by primary key turns its ASCII hasher off.
    SourceReader rangeReader = new SourceReader(session, tables, joinedTables);
    return tables.stream()
            .anyMatch(table ->
                SegmentedTable.findUnsupportedReason(table, projection, session).isPresent())
        ? List.of()
        : tables.stream().map(table -> new SegmentedTable(session, table, rangeReader)).toList();
  }

  /** Returns the probe of the source's tables, then one per joined table. */
  public List<LoadProbe> createLoadProbes() {
    SourceProjection projection = SourceProjection.of(features);
    return new LoadProbeFactory(
            session,
            tables,
            joinedTables,
            features,
            table ->
                getIndexing(table, projection) != Indexing.NONE
                    && table.keyColumn().access() == KeyColumn.Access.RANGE)
        .createProbes(users.getTypeName());
  }

  @Override
  public List<String> findEmptyTables() {
    return getTables().stream()
        .filter(table -> queryWithoutTimeout(formatExistenceQuery(table)).isEmpty())
        .toList();
  }

  private static String formatExistenceQuery(String table) {
    return "SELECT 1 FROM " + Table.toSql(table) + " LIMIT 1";
  }

  /** Reads the newest rows first, so that a fresh table returns early without a time index. */
  @Override
  public boolean hasEventWithin(int days) {
    for (int i = tables.size() - 1; i >= 0; i--) {
      SourceTable table = tables.get(i);
      TimeColumn time = requireNonNull(table.time());
      String order =
          table.table().findIndexesStartingWith(time.getColumn()).isEmpty()
              ? table.from().formatNewestFirstOrder().orElse("")
              : "";
      String whereClause =
          " WHERE %s AND %s AND %s%s"
              .formatted(
                  time.formatComparison(">=", days),
                  time.formatComparison("<", time.isMutable() ? -1 : 0),
                  table.filter(),
                  order);
      if (time.isFormatted()
          ? hasValidTimeWithin(days, table, time, whereClause)
          : queryWithoutTimeout(table.from().formatSelect("1", "") + whereClause + " LIMIT 1")
              .isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** Parses the candidate rows, because SQL also selects values that do not fit time_format. */
  private boolean hasValidTimeWithin(
      int days, SourceTable table, TimeColumn time, String whereClause) {
    TimeSampler sampler = new TimeSampler(session, table, time);
    LongPredicate isRecent =
        value ->
            value != TimeColumn.NO_TIME
                && time.getAge(value) != TimeColumn.EXCLUDED_AGE
                && time.getAge(value) <= days;
    return Stream.of(" LIMIT " + FRESHNESS_SAMPLE_ROW_COUNT, "")
        .anyMatch(
            limit -> sampler.countRows(table.from(), "TRUE", whereClause + limit, isRecent) > 0);
  }

  @Override
  public long countUntimedRows(int rows) {
    String limit = " LIMIT " + (rows / tables.size() + 1);
    LongPredicate isUntimed = time -> time == TimeColumn.NO_TIME;
    long rowCount = 0;
    for (SourceTable table : tables) {
      TimeSampler sampler = new TimeSampler(session, table, requireNonNull(table.time()));
      // The limit does not bound a selective join, so it runs only if it can find such a row.
      if (!table.from().hasJoin()
          || sampler.countRows(table.from().withJoinSql(""), "TRUE", limit, isUntimed) > 0) {
        rowCount +=
            sampler.countRows(
                table.from(), table.formatUsedRowCondition(features), limit, isUntimed);
      }
    }
    return rowCount;
  }

  @Override
  public List<Mistake> reviewSample(SourceProjection projection) {
    return Stream.of(
            tables.stream()
                .filter(table -> table.keyColumn().access() == KeyColumn.Access.NONE)
                .limit(1)
                .map(this::describeKeyMismatch),
            describeJoins(JoinLookup::findAdvice)
                .map(advice -> new Mistake("sources." + source.name() + ".join", advice)),
            new SampleReviewer(session, tables, projection).findAdvice().stream())
        .flatMap(advice -> advice)
        .toList();
  }

  private Stream<String> describeJoins(BiFunction<JoinLookup, Table, Optional<String>> describer) {
    return tables.getFirst().joins().stream()
        .flatMap(join ->
            Optional.ofNullable(join.table())
                .flatMap(table -> describer.apply(join.lookup(), table))
                .stream())
        .distinct();
  }

  private Mistake describeKeyMismatch(SourceTable table) {
    return new Mistake(
        "sources." + source.name() + ".key",
        "%s.%s is %s and the users' key is %s, so no index can find a user's rows, and the source is read by scan. To read it by index, index a column of the users' type%s."
            .formatted(
                table.table().name(),
                table.key().name(),
                table.key().formatType(),
                users.column().formatType(),
                table.table().isView()
                    ? ""
                    : ", or run: ALTER TABLE %s MODIFY %s %s"
                        .formatted(
                            table.table().toSql(),
                            table.key().toSql(),
                            users.column().formatType())));
  }

  @Override
  public Optional<String> findWrittenColumn(
      Feature feature, String targetTable, String targetColumn) {
    SourceProjection projection = SourceProjection.of(List.of(feature));
    TableMetadataReader catalog = new TableMetadataReader(session.getExecutor());
    String targetName = TableName.parse(targetTable).table();
    for (SourceTable table : tables) {
      // The job's writes also change a column that is ON UPDATE CURRENT_TIMESTAMP.
      Optional<String> written =
          IntStream.rangeClosed(0, table.joins().size())
              .boxed()
              .flatMap(tableIndex -> table.getReferencedColumns(projection, tableIndex).stream())
              .filter(column ->
                  catalog
                      .getFullName(table.from().scope().getTable(column).name())
                      .equals(catalog.getFullName(targetTable)))
              .filter(
                  column -> column.autoUpdated() || column.name().equalsIgnoreCase(targetColumn))
              .map(Column::name)
              .findFirst();
      if (written.isPresent()) {
        return written;
      } else if (streamNestedSql(table, projection)
          .anyMatch(sql ->
              sql.containsName(targetColumn)
                  && sql.streamReferences("")
                      .anyMatch(reference -> reference.name().equalsIgnoreCase(targetName)))) {
        return Optional.of(targetColumn);
      }
    }
    return Optional.empty();
  }

  /** Streams the SQL that may have FROM clauses of its own. */
  private Stream<SqlFragment> streamNestedSql(SourceTable table, SourceProjection projection) {
    return Stream.of(
            table.streamFragments(projection),
            Stream.ofNullable(source.join())
                .map(SqlFragment::new)
                .filter(join -> join.containsName("select")),
            Stream.concat(Stream.of(table.table()), joinedTables.stream())
                .filter(Table::isView)
                .flatMap(view ->
                    session
                        .getIndirectSql()
                        .findDefinitions(new SqlFragment("SELECT 1 FROM " + view.toSql()))
                        .stream()))
        .flatMap(fragments -> fragments);
  }

  private Optional<BigInteger> queryWithoutTimeout(String sql) {
    return session.executeWithoutTimeout(s -> s.queryInteger(sql));
  }
}
