package io.retag.mysql.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Field;
import io.retag.domain.cache.Segment;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.rules.Source;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.fragment.ClockFunctions;
import io.retag.mysql.fragment.SqlFragment;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table of an incremental source, read by ranges of its integer primary key. */
public final class SegmentedTable {
  private static final int SAMPLED_ROW_COUNT = 7;
  private static final int IDS_PER_LOOKUP = 500;

  private final AsOfSession session;
  private final SourceTable source;
  private final Table table;
  private final Column id;
  private final SourceReader reader;

  SegmentedTable(AsOfSession session, SourceTable source, SourceReader reader) {
    this.session = session;
    this.source = source;
    this.table = source.table();
    this.id = findIdColumn(table).orElseThrow();
    this.reader = reader;
  }

  /** A partitioned table's primary key has further columns after its AUTO_INCREMENT one. */
  private static Optional<Column> findIdColumn(Table table) {
    return table
        .findPrimaryKey()
        .flatMap(key ->
            table
                .findColumn(key.columns().getFirst())
                .filter(first -> first.isInteger() && (key.isUniqueOn(first) || first.computed())));
  }

  /**
   * Returns the reason why a row's cached values could change while the row does not, or why rows
   * cannot be segmented.
   */
  static Optional<String> findUnsupportedReason(
      SourceTable source, SourceProjection projection, AsOfSession session) {
    Table table = source.table();
    if (table.isView()) {
      return Optional.of(table.name() + " is a view");
    } else if (source.from().hasJoin()) {
      return Optional.of("it has a join, whose other tables may change at any time");
    } else if (source.time() == null) {
      return Optional.of("it has no time");
    } else if (findIdColumn(table).isEmpty()) {
      return Optional.of("table " + table.name() + " has no integer primary key");
    }
    return source
        .streamFragments(projection)
        .flatMap(fragment ->
            findDependency(fragment, session)
                .map(dependency -> "`%s` %s".formatted(fragment.getText().strip(), dependency))
                .stream())
        .findFirst();
  }

  private static Optional<String> findDependency(SqlFragment fragment, AsOfSession session) {
    if (ClockFunctions.readsClock(fragment)) {
      return Optional.of("reads the clock, as now() does");
    } else if (fragment.hasSubquery()) {
      return Optional.of("has a subquery");
    }
    return session.getIndirectSql().findDefinitions(fragment).stream()
        .findFirst()
        .map(_ -> "calls a stored function, which may read other tables");
  }

  public Table getTable() {
    return table;
  }

  public SqlExecutor getExecutor() {
    return session.getExecutor();
  }

  /** Returns everything about this table that decides what {@link #readRange} delivers. */
  public String describeRows(SourceProjection projection) {
    Source settings = source.source();
    return Stream.of(
            new TableMetadataReader(getExecutor()).getFullName(table.name()),
            settings.database(),
            settings.alias(),
            settings.where(),
            settings.timeUnit(),
            settings.timeFormat(),
            settings.storedIn(),
            session.getZone(),
            reader.ordersByInstant(),
            requireNonNull(source.time()).isMutable(),
            id.name(),
            source.key().name(),
            settings.time(),
            listCheckedColumns(projection).stream()
                .map(column -> column.name() + " " + column.formatType())
                .toList())
        .map(String::valueOf)
        .collect(joining("\n"));
  }

  private List<Column> listCheckedColumns(SourceProjection projection) {
    return source.getReferencedColumns(projection).stream()
        .sorted(Comparator.comparing(Column::name))
        .toList();
  }

  public long estimateRowCount(KeyRange range) {
    // For a range, InnoDB never estimates more than half of the table.
    return session.estimateRowCount(
        table,
        table.findPrimaryKey().orElseThrow(),
        range.equals(KeyRange.ALL) ? "TRUE" : formatCondition(range));
  }

  public Optional<KeyRange> findOccupiedRange(KeyRange range) {
    return BisectingTableSplitter.findOccupiedRange(table, id, range, session);
  }

  /** Partitions {@code range} into ranges of up to about {@code rowCount} rows. */
  public List<KeyRange> split(KeyRange range, int rowCount) {
    var splitter = new BisectingTableSplitter(source.from(), id, range, session, () -> rowCount);
    return Stream.generate(splitter::nextRange)
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .toList();
  }

  private String formatCondition(KeyRange range) {
    return SqlSyntax.formatRangeCondition(id.toSql(), range);
  }

  /** Returns the first and last rows of {@code occupiedRange}, and some between them. */
  public List<Segment.ProbeRow> sampleRows(SourceProjection projection, KeyRange occupiedRange) {
    BigInteger span = occupiedRange.getWidth().orElseThrow().subtract(BigInteger.ONE);
    IntegerKey first = (IntegerKey) requireNonNull(occupiedRange.from());
    String select = formatProbeSelect(projection);
    return queryProbes(
        IntStream.range(0, SAMPLED_ROW_COUNT)
            .mapToObj(index ->
                first.plus(
                    span.multiply(BigInteger.valueOf(index))
                        .divide(BigInteger.valueOf(SAMPLED_ROW_COUNT - 1))))
            .distinct()
            .map(start ->
                "(%s%s ORDER BY %s LIMIT 1)"
                    .formatted(
                        select, formatCondition(occupiedRange.startingAt(start)), id.toSql()))
            .collect(joining(" UNION ")));
  }

  /** Omits the rows that do not exist. */
  public List<Segment.ProbeRow> readProbes(SourceProjection projection, List<BigInteger> ids) {
    String select = formatProbeSelect(projection) + id.toSql();
    return ids.stream()
        .map(BigInteger::toString)
        .gather(Gatherers.windowFixed(IDS_PER_LOOKUP))
        .flatMap(window -> queryProbes(select + " IN (" + String.join(",", window) + ")").stream())
        .toList();
  }

  private String formatProbeSelect(SourceProjection projection) {
    // A TIMESTAMP's text depends on the session's offset, which may change between runs.
    String checksum =
        WatchedTable.formatChecksum(
            listCheckedColumns(projection).stream()
                .map(column ->
                    column.isTimestamp()
                        ? "UNIX_TIMESTAMP(" + column.toSql() + ")"
                        : column.toSql()));
    return "SELECT %s, %s FROM %s FORCE INDEX (PRIMARY) WHERE "
        .formatted(id.toSql(), checksum, table.toSql());
  }

  private List<Segment.ProbeRow> queryProbes(String sql) {
    return session.readWatched(
        List.of(table),
        () -> true,
        s ->
            s.queryList(
                sql,
                row -> new Segment.ProbeRow(new BigInteger(row.getString(1)), row.getLong(2))));
  }

  /**
   * Reads {@code range} in short statements. {@code rows} has a column per input, and then one for
   * the primary key.
   */
  public void readRange(
      SourceProjection projection, KeyRange range, EventChunk rows, Runnable beforeStatement) {
    Feature idFeature =
        new Feature(
            id.name(),
            source.source().name(),
            AggregateFunction.MIN,
            id.toSql(),
            0,
            null,
            projection.getWindowDays(),
            null);
    SourceProjection.Input idInput = SourceProjection.getArgument(idFeature).orElseThrow();
    Map<SourceProjection.Input, InputColumn> inputs = new HashMap<>(source.inputs());
    inputs.put(idInput, createIdColumn());
    SourceTable withId =
        new SourceTable(
            source.source(),
            source.from(),
            source.joins(),
            source.keyColumn(),
            source.time(),
            source.compiledFilter(),
            inputs);
    SourceProjection selected =
        new SourceProjection(
            Stream.concat(projection.features().stream(), Stream.of(idFeature)).toList(),
            Stream.concat(projection.inputs().stream(), Stream.of(idInput)).toList());
    for (KeyRange step : split(range, TableSplitter.ROWS_PER_STEP)) {
      beforeStatement.run();
      reader.readPrimaryRange(withId, selected, formatCondition(step), rows);
    }
  }

  private InputColumn createIdColumn() {
    Field field =
        session
            .execute(
                s -> s.describe("SELECT %s FROM %s LIMIT 0".formatted(id.toSql(), table.toSql())))
            .getFirst();
    return new InputColumn(
        new CompiledFragment(
            new SqlFragment(id.toSql(), false, source.from().scope()), id.toSql(), true),
        id.toSql(),
        field,
        false,
        null);
  }

  /**
   * Whether any row of {@code range}, whatever the {@code where}, has a time in the last {@code
   * days} days or later.
   */
  public boolean hasTimeWithin(KeyRange range, int days) {
    TimeColumn time = requireNonNull(source.time());
    long minDay = session.getAsOf().toEpochDay() - days;
    // Only the client can tell which values fit a time_format.
    String suffix =
        " WHERE %s AND %s%s"
            .formatted(
                formatCondition(range),
                time.formatComparison(">=", days),
                time.isFormatted() ? "" : " LIMIT 1");
    return new TimeSampler(session, source, time)
            .countRows(
                source.from(),
                "TRUE",
                suffix,
                value ->
                    !time.isFormatted()
                        || (value != TimeColumn.NO_TIME && time.getEpochDay(value) >= minDay))
        > 0;
  }

  public boolean hasFilter() {
    return source.compiledFilter() != null;
  }
}
