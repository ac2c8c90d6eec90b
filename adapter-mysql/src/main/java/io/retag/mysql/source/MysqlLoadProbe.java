package io.retag.mysql.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.application.port.LoadProbe;
import io.retag.domain.guard.LoadProfile;
import io.retag.domain.guard.LoadProfileBuilder;
import io.retag.domain.guard.LoadTraits;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.StringKey;
import io.retag.domain.key.UserKey;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Samples and watches the tables of one source, their join with one table, or the users' table. */
public final class MysqlLoadProbe implements LoadProbe {
  private static final int VIEW_SENTINEL_COUNT = 16;

  /** Stands for each value that cannot be converted to the users' type. */
  private static final UserKey UNMATCHABLE_KEY =
      new StringKey("ascii", "(a value of another type)".getBytes(UTF_8));

  private final LoadTraits traits;
  private final List<ProbedTable> tables;
  private final AsOfSession session;
  private final @Nullable Join join;

  /**
   * @param table the joined table whose rows are counted; null if it is derived
   * @param watchedTables every table that the source's join names
   */
  record Join(@Nullable Table table, List<WatchedTable> watchedTables, JoinReader reader) {}

  public MysqlLoadProbe(LoadTraits traits, List<ProbedTable> tables, AsOfSession session) {
    this(traits, tables, session, null);
  }

  MysqlLoadProbe(
      LoadTraits traits, List<ProbedTable> tables, AsOfSession session, @Nullable Join join) {
    this.join = join;
    this.traits = traits;
    this.tables = tables;
    this.session = session;
  }

  @Override
  public LoadTraits getTraits() {
    return traits;
  }

  @Override
  public void startWatching() {
    if (join != null) {
      join.watchedTables.forEach(this::watchJoinedTable);
      return;
    }
    tables.stream()
        .filter(table -> !isKeyedView(table))
        .forEach(table ->
            session.watch(
                table.table(),
                session.execute(
                    s -> TableSentinel.create(table.toWatchedTable(), traits.description(), s))));
  }

  private void watchJoinedTable(WatchedTable joined) {
    if (!session.isWatched(joined.table())) {
      session.watch(
          joined.table(),
          session.execute(s ->
              joined.table().isView()
                  ? TableSentinel.createForJoinedView(joined, traits.description(), s)
                  : TableSentinel.create(joined, traits.description(), s)));
    }
  }

  /**
   * Finding its greatest keys could compute the whole view, so its sentinels are keys of the
   * sample.
   */
  private static boolean isKeyedView(ProbedTable table) {
    return table.table().isView() && table.keyIndexed();
  }

  @Override
  public boolean supportsKeyRanges() {
    return tables.stream().allMatch(ProbedTable::keyIndexed);
  }

  /** Counts the greater of the driving and the joined rows, since a sample examines both. */
  @Override
  public long[] countRows(List<KeyRange> ranges, int limit) {
    long[] counts = new long[ranges.size()];
    for (ProbedTable table : tables) {
      if (LongStream.of(counts).allMatch(count -> count >= limit)) {
        break;
      }
      String sql =
          ranges.stream()
              .map(range -> formatCount(table, range, limit))
              .collect(joining(", ", "SELECT ", ""));
      session.executeWithoutTimeout(s -> {
        long[] tableCounts =
            s.queryList(
                    sql,
                    row -> {
                      long[] values = new long[counts.length];
                      for (int index = 0; index < values.length; index++) {
                        values[index] = row.getLong(index + 1);
                      }
                      return values;
                    })
                .getFirst();
        Arrays.setAll(counts, index -> counts[index] + tableCounts[index]);
        return true;
      });
    }
    return counts;
  }

  private static String formatCount(ProbedTable table, KeyRange range, int limit) {
    Function<FromClause, String> formatter =
        from ->
            "(SELECT COUNT(*) FROM (%s WHERE %s LIMIT %d) counted)"
                .formatted(
                    from.formatSelect("1", table.keyIndexHint()),
                    table.formatKeyCondition(List.of(range)),
                    limit);
    String drivingCount = formatter.apply(table.from().withJoinSql(""));
    return table.from().hasJoin()
        ? "IF(%s >= %d, %2$d, GREATEST(%1$s, %s))"
            .formatted(drivingCount, limit, formatter.apply(table.from()))
        : drivingCount;
  }

  private record SampledRow(
      UserKey key,
      int day,
      long time,
      long matchedConditions,
      long checksum,
      long duplicateChecksum) {}

  @Override
  public void readSample(
      List<KeyRange> ranges, LoadProfileBuilder builder, Runnable beforeStatement) {
    for (ProbedTable table : tables) {
      Set<UserKey> viewKeys = new LinkedHashSet<>();
      boolean byKey = table.keyIndexed() && !ranges.equals(List.of(KeyRange.ALL));
      TableSplitter splitter =
          byKey
              ? new TableSplitter.SingleChunkSplitter()
              : TableSplitter.of(table.from(), session, () -> TableSplitter.ROWS_PER_STEP);
      String hint = byKey ? table.keyIndexHint() : splitter.getIndexHint();
      Consumer<SampledRow> consumer =
          row ->
              builder.addRow(
                  table.table().name(),
                  row.key,
                  row.day,
                  row.time,
                  row.matchedConditions,
                  row.checksum,
                  row.duplicateChecksum);
      for (String step : splitter.streamConditions().toList()) {
        beforeStatement.run();
        String condition = step + " AND " + table.formatKeyCondition(ranges);
        if (join != null) {
          join.reader.read(
              List.of(
                  new JoinReader.Range(createJoinQuery(table, hint, byKey, consumer), condition)));
          continue;
        }
        for (SampledRow row : readRows(table, hint, condition)) {
          consumer.accept(row);
          if (isKeyedView(table)) {
            viewKeys.add(row.key);
          }
        }
      }
      if (!viewKeys.isEmpty()) {
        watchView(table, viewKeys.stream().sorted(UserKey.INTEGER_ORDER).toList());
      }
    }
  }

  private static JoinReader.Query createJoinQuery(
      ProbedTable table, String hint, boolean byKey, Consumer<SampledRow> consumer) {
    ColumnValueDecoder decoder = new ColumnValueDecoder();
    List<SampledRow> rows = new ArrayList<>();
    return new JoinReader.Query(
        table.table(),
        formatSampleSelect(table, hint),
        hint,
        Keyset.list(table.from(), byKey ? table.key() : null),
        new JoinReader.RowBuffer() {
          @Override
          public int add(Row row) {
            decodeRow(table, decoder, row).ifPresent(rows::add);
            return 0;
          }

          @Override
          public void flush() {
            rows.forEach(consumer);
            rows.clear();
          }

          @Override
          public void discard() {
            rows.clear();
          }
        });
  }

  private void watchView(ProbedTable view, List<UserKey> keys) {
    List<String> literals =
        IntStream.rangeClosed(1, VIEW_SENTINEL_COUNT)
            .mapToObj(number ->
                SqlSyntax.formatKey(keys.get((keys.size() - 1) * number / VIEW_SENTINEL_COUNT)))
            .distinct()
            .toList();
    session.watch(
        view.table(),
        session.execute(s ->
            new TableSentinel(
                view.toWatchedTable(), traits.description(), view.key(), literals, s)));
  }

  /** Append a condition to it. */
  private static String formatSampleSelect(ProbedTable table, String hint) {
    TimeColumn time = table.time();
    List<String> columns =
        new ArrayList<>(
            List.of(
                table.keyColumn().formatValue(),
                time == null ? "NULL" : time.formatSelectExpression(),
                table.formatChecksum(table.columns()),
                table.formatChecksum(table.duplicateColumns())));
    table.conditions().forEach(sql -> columns.add(sql + " IS TRUE"));
    return table.from().formatSelect(String.join(", ", columns), hint) + " WHERE ";
  }

  private List<SampledRow> readRows(ProbedTable table, String hint, String condition) {
    String sql =
        formatSampleSelect(table, hint)
            + condition
            + " LIMIT "
            + LoadProfileBuilder.MAX_TRACKED_ROWS;
    return session.readWatched(
        List.of(table.table()),
        () -> true,
        s -> {
          // A scan returns too few rows to keep the connection alive.
          if (!table.keyIndexed()) {
            s.disableNetworkTimeout();
          }
          ColumnValueDecoder decoder = new ColumnValueDecoder();
          List<SampledRow> rows = new ArrayList<>();
          s.stream(sql, row -> decodeRow(table, decoder, row).ifPresent(rows::add));
          return rows;
        });
  }

  private static Optional<SampledRow> decodeRow(
      ProbedTable table, ColumnValueDecoder decoder, Row row) {
    UserKey key = table.keyColumn().readKey(decoder, row, 0);
    if (key == null) {
      return Optional.empty();
    }
    TimeColumn time = table.time();
    long eventTime = time == null ? TimeColumn.NO_TIME : time.read(decoder, row, 1);
    int day =
        time == null || eventTime == TimeColumn.NO_TIME
            ? LoadProfile.NO_DAY
            : (int) time.getEpochDay(eventTime);
    long checksum = readLong(decoder, row, 2);
    long duplicateChecksum = readLong(decoder, row, 3);
    long matchedConditions = 0;
    for (int index = 0; index < table.conditions().size(); index++) {
      matchedConditions |= readLong(decoder, row, 4 + index) << index;
    }
    return Optional.of(
        new SampledRow(key, day, eventTime, matchedConditions, checksum, duplicateChecksum));
  }

  private static long readLong(ColumnValueDecoder decoder, Row row, int index) {
    decoder.read(row, index);
    return decoder.getLong();
  }

  @Override
  public List<UserKey> readFirstKeys(int limit) {
    return session.executeWithoutTimeout(s -> {
      ColumnValueDecoder decoder = new ColumnValueDecoder();
      Set<UserKey> keys = new LinkedHashSet<>();
      for (ProbedTable table : tables) {
        String sql =
            "%s WHERE %s IS NOT NULL LIMIT %d"
                .formatted(
                    table.from().withJoinSql("").formatSelect(table.keyColumn().formatValue(), ""),
                    table.key().toSql(),
                    limit);
        s.stream(
            sql,
            row ->
                keys.add(
                    Objects.requireNonNullElse(
                        table.keyColumn().readKey(decoder, row, 0), UNMATCHABLE_KEY)));
      }
      return List.copyOf(keys);
    });
  }

  @Override
  public boolean hasAnyKey(List<UserKey> keys) {
    String list =
        keys.stream()
            .map(key -> key.equals(UNMATCHABLE_KEY) ? "NULL" : SqlSyntax.formatKey(key))
            .collect(joining(","));
    return tables.stream()
        .anyMatch(table -> hasRow(table, table.keyColumn().formatColumn() + " IN (" + list + ")"));
  }

  @Override
  public boolean hasRowMatching(LoadTraits.Condition condition) {
    return tables.stream()
        .anyMatch(
            table -> hasRow(table, table.conditions().get(traits.conditions().indexOf(condition))));
  }

  @Override
  public boolean hasRowBetween(LocalDate first, LocalDate last) {
    return tables.reversed().stream()
        .anyMatch(table -> hasRow(table, formatPeriodCondition(table, first, last)));
  }

  @Override
  public boolean hasDrivingRowsBetween(LocalDate first, LocalDate last, int rowCount) {
    return tables.stream()
            .mapToInt(table ->
                queryFirstColumn(
                        "%s WHERE %s LIMIT %d"
                            .formatted(
                                table.from().withJoinSql("").formatSelect("1", ""),
                                formatPeriodCondition(table, first, last),
                                rowCount))
                    .size())
            .sum()
        >= rowCount;
  }

  private String formatPeriodCondition(ProbedTable table, LocalDate first, LocalDate last) {
    TimeColumn time = requireNonNull(table.time());
    return time.formatComparison(">=", (int) ChronoUnit.DAYS.between(first, session.getAsOf()))
        + " AND "
        + time.formatComparison("<", (int) ChronoUnit.DAYS.between(last, session.getAsOf()) - 1);
  }

  @Override
  public boolean hasRowIn(String tableName) {
    return tables.stream()
        .anyMatch(table -> table.table().name().equals(tableName) && hasRow(table, "TRUE"));
  }

  @Override
  public boolean isJoinedTableEmpty() {
    return join != null
        && join.table != null
        && queryFirstColumn("SELECT 1 FROM " + join.table.toSql() + " LIMIT 1").isEmpty();
  }

  private boolean hasRow(ProbedTable table, String condition) {
    return !queryFirstColumn(
            table.from().formatSelect("1", "") + " WHERE " + condition + " LIMIT 1")
        .isEmpty();
  }

  private List<String> queryFirstColumn(String sql) {
    return session.executeWithoutTimeout(s -> s.queryList(sql, row -> row.getString(1)));
  }
}
