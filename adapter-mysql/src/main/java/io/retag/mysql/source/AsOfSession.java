package io.retag.mysql.source;

import io.retag.application.port.Failure;
import io.retag.mysql.catalog.Index;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlExecutor;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The session for user-supplied SQL, whose time_zone is the job's zone. Its clock is pinned to the
 * start of the as-of date only on request, because the process list then shows each statement as
 * hours old, and a query killer ends it.
 */
public final class AsOfSession {
  private final SqlExecutor executor;
  private final LocalDate asOf;
  private final SessionZone sessionZone;
  private final IndirectSql indirectSql;
  private final String sqlMode;
  private final Map<String, TableSentinel> sentinels = new ConcurrentHashMap<>();
  private volatile boolean clockPinned;

  /** The population's {@code where}, which the public {@link #execute} checks for truncation. */
  private volatile @Nullable CompiledFragment populationFilter;

  public AsOfSession(SqlExecutor executor, ZoneId zone, LocalDate asOf) {
    this(
        executor,
        asOf,
        new SessionZone(executor, asOf.atStartOfDay(zone)),
        new IndirectSql(executor));
  }

  private AsOfSession(
      SqlExecutor executor, LocalDate asOf, SessionZone sessionZone, IndirectSql indirectSql) {
    this.executor = executor;
    this.asOf = asOf;
    this.sessionZone = sessionZone;
    this.indirectSql = indirectSql;
    // With the zero-date modes, a filter that contains a zero date literal fails. Warnings about
    // division by zero would displace those about truncation.
    sqlMode =
        executor
            .getMetadata()
            .sqlMode()
            .replaceAll("NO_ZERO_DATE|NO_ZERO_IN_DATE|ERROR_FOR_DIVISION_BY_ZERO|TRADITIONAL", "");
  }

  /** Returns a session for another source, with no pinned clock and no population filter. */
  AsOfSession createSibling() {
    return new AsOfSession(executor, asOf, sessionZone, indirectSql);
  }

  void pinClock() {
    clockPinned = true;
  }

  public SqlExecutor getExecutor() {
    return executor;
  }

  public ZoneId getZone() {
    return getStart().getZone();
  }

  LocalDate getAsOf() {
    return asOf;
  }

  ZonedDateTime getStart() {
    return sessionZone.getStart();
  }

  SessionZone getSessionZone() {
    return sessionZone;
  }

  IndirectSql getIndirectSql() {
    return indirectSql;
  }

  boolean usesAnsiQuotes() {
    return sqlMode.contains("ANSI_QUOTES");
  }

  /** Whether the as-of date is before today, by the server's clock. */
  boolean isPastDay() {
    long now =
        executor.execute(s -> s.queryInteger("SELECT UNIX_TIMESTAMP()")).orElseThrow().longValue();
    return asOf.isBefore(LocalDate.ofInstant(Instant.ofEpochSecond(now), getZone()));
  }

  public <T> T execute(SqlExecutor.SessionCallback<T> callback) {
    return read(List.of(), callback);
  }

  /** Like {@link #readWatched}, and also checks the population's {@code where} for truncation. */
  public <T> T read(List<Table> tables, SqlExecutor.SessionCallback<T> callback) {
    CompiledFragment filter = populationFilter;
    if (filter == null) {
      return readWatched(tables, () -> true, callback);
    }
    try {
      return readWatched(
          tables,
          () -> true,
          s -> {
            T result = callback.execute(s);
            Optional<String> truncation =
                EvaluationErrors.findTruncation(s, filter.toleratesNonNumericText());
            if (truncation.isPresent()) {
              throw EvaluationErrors.createTruncationFailure(
                  "population.where", filter, truncation.get());
            }
            return result;
          });
    } catch (Failure e) {
      throw EvaluationErrors.findDataError(e)
          .<Failure>map(
              error -> EvaluationErrors.createDataFailure("population.where", filter, error))
          .orElse(e);
    }
  }

  <T> T execute(BooleanSupplier retryable, SqlExecutor.SessionCallback<T> callback) {
    return executor.execute(formatSettings(), retryable, callback);
  }

  void watch(Table table, TableSentinel sentinel) {
    sentinels.put(table.name(), sentinel);
  }

  boolean isWatched(Table table) {
    return sentinels.containsKey(table.name());
  }

  /** Reads {@code tables} in one snapshot, in which their sentinels are verified first. */
  <T> T readWatched(
      List<Table> tables, BooleanSupplier retryable, SqlExecutor.SessionCallback<T> callback) {
    List<TableSentinel> watched =
        tables.stream().flatMap(table -> Stream.ofNullable(sentinels.get(table.name()))).toList();
    if (watched.isEmpty() && tables.size() <= 1) {
      return execute(retryable, callback);
    }
    return executor.executeInSnapshot(
        formatSettings(),
        retryable,
        session -> {
          for (TableSentinel sentinel : watched) {
            sentinel.verify(session);
          }
          return callback.execute(session);
        });
  }

  private String formatSettings() {
    return formatSettings(sessionZone.getName(), getStart().toEpochSecond());
  }

  /** {@code timestamp} applies only if the clock is pinned. */
  String formatSettings(String timeZone, long timestamp) {
    return (clockPinned ? "timestamp=" + timestamp + ", " : "")
        + "time_zone='%s', sql_mode='%s'".formatted(timeZone, sqlMode);
  }

  /** Returns the optimizer's row estimate. With FORCE INDEX, MySQL 8 would always return 1. */
  public long estimateRowCount(Table table, Index index, String range) {
    String sql =
        "EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM %s USE INDEX (%s) WHERE %s"
            .formatted(table.toSql(), index.toSql(), range);
    return execute(s -> s.queryList(sql, row -> row.getLong("rows"))).get(0);
  }

  /** Executes {@code sql} and returns its permanent error, if any. */
  Optional<String> findStatementError(String sql) {
    return executor.findStatementError(formatSettings(), List.of(sql));
  }

  /**
   * Compiles the {@code where} of the population or of a target; returns TRUE if {@code text} is
   * null.
   */
  public String compileCondition(@Nullable String text, Table table, String configPath) {
    FragmentCompiler compiler = new FragmentCompiler(this, FromClause.of(table, null));
    if (text == null) {
      compiler.validateView(List.of(), "population.table");
      return "TRUE";
    }
    CompiledFragment filter = compiler.compile(text, true, configPath);
    compiler.validateView(filter.fragment().streamColumns().toList(), "population.table");
    populationFilter = filter;
    return filter.sql();
  }

  /** For statements that may scan a whole table before they return a row. */
  public <T> T executeWithoutTimeout(SqlExecutor.SessionCallback<T> callback) {
    return execute(session -> {
      session.disableNetworkTimeout();
      return callback.execute(session);
    });
  }
}
