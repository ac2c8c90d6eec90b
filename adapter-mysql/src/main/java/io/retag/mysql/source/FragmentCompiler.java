package io.retag.mysql.source;

import static java.util.stream.Collectors.joining;

import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.fragment.ClockFunctions;
import io.retag.mysql.fragment.FragmentAnalyzer;
import io.retag.mysql.fragment.FragmentRewriter;
import io.retag.mysql.fragment.SqlFragment;
import java.time.ZoneOffset;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Validates user-supplied SQL on a table and its joins, and rewrites it for the as-of date and the
 * zone.
 */
final class FragmentCompiler {
  private static final int SAMPLE_ROW_COUNT = 1000;
  private static final Pattern TIME_FUNCTION =
      Pattern.compile("date|time|year|month|week|day|hour|extract|cast|convert|left|substr");

  private final AsOfSession session;
  private final FromClause from;
  private final Table table;
  private final List<SqlFragment> viewDefinitions;
  private final IdentityHashMap<Column, List<String>> samples = new IdentityHashMap<>();

  FragmentCompiler(AsOfSession session, FromClause from) {
    this.session = session;
    this.from = from;
    this.table = from.table();
    viewDefinitions =
        table.isView()
            ? inspectIndirectSql(new SqlFragment("SELECT 1 FROM " + table.toSql()))
            : List.of();
  }

  /** Pins the clock if a view or stored function may read it, since those cannot be rewritten. */
  private List<SqlFragment> inspectIndirectSql(SqlFragment fragment) {
    List<SqlFragment> definitions = session.getIndirectSql().findDefinitions(fragment);
    if (definitions.stream()
        .anyMatch(sql -> sql.getText().isEmpty() || ClockFunctions.readsClock(sql))) {
      session.pinClock();
    }
    return definitions;
  }

  CompiledFragment compile(String text, boolean isCondition, String configPath) {
    SqlFragment fragment = new SqlFragment(text, session.usesAnsiQuotes(), from.scope());
    FragmentAnalyzer analyzer = new FragmentAnalyzer(fragment, this::sampleValues);
    SqlFragment rewritten = analyzeAndRewrite(analyzer, isCondition, configPath);
    Optional<String> error = findError(rewritten);
    if (error.isPresent() && from.scope().hasView()) {
      // A view's text literal has the collation of its creator's connection, and the same
      // coercibility as the fragment's literals.
      rewritten =
          FragmentRewriter.replaceColumns(
              rewritten,
              Column::isText,
              (column, sql) -> "(%s COLLATE %s)".formatted(sql, column.collation()));
      error = findError(rewritten);
    }
    if (error.isPresent()) {
      // The error of the original text quotes what the user wrote.
      String cause = findError(fragment).orElse(error.get());
      throw new Mistakes(
          configPath,
          analyzer
              .findMisleadingCharacter()
              .orElse(
                  "MySQL rejects `%s` on table %s: %s. %s"
                      .formatted(
                          text.strip(),
                          table.name(),
                          cause,
                          from.hasJoin() && cause.contains("ambiguous")
                              ? "Qualify the column with its table's alias."
                              : "It must be an expression on one row.")));
    }
    return new CompiledFragment(fragment, rewritten.toSql(), analyzer.toleratesNonNumericText());
  }

  /** Compiles an operand of an ON. The caller has MySQL validate the whole join. */
  CompiledFragment compileJoinCondition(String text, String configPath) {
    SqlFragment fragment = new SqlFragment(text, session.usesAnsiQuotes(), from.scope());
    FragmentAnalyzer analyzer = new FragmentAnalyzer(fragment, this::sampleValues);
    return new CompiledFragment(
        fragment,
        analyzeAndRewrite(analyzer, true, configPath).toSql(),
        analyzer.toleratesNonNumericText());
  }

  /** Like a subquery, a derived table has columns of unknown types. */
  String compileDerivedTable(String text, String configPath) {
    SqlFragment fragment =
        new SqlFragment(text, session.usesAnsiQuotes(), (_, _) -> Optional.empty());
    return analyzeAndRewrite(new FragmentAnalyzer(fragment, this::sampleValues), true, configPath)
        .getText();
  }

  private SqlFragment analyzeAndRewrite(
      FragmentAnalyzer analyzer, boolean isCondition, String configPath) {
    SqlFragment fragment = analyzer.fragment();
    analyzer
        .findMistake(isCondition)
        .ifPresent(mistake -> {
          throw new Mistakes(configPath, mistake);
        });
    inspectIndirectSql(fragment);
    SessionZone zone = session.getSessionZone();
    zone.validateNamedZones(fragment, "this", configPath);
    return FragmentRewriter.replaceJsonNulls(
        ClockFunctions.replaceWithLiterals(
            FragmentRewriter.exposeTruncation(zone.shiftTimestamps(fragment, configPath)),
            session.getStart()),
        isCondition);
  }

  /** A WHERE clause also rejects aggregates. */
  private Optional<String> findError(SqlFragment fragment) {
    return session.findStatementError(
        from.formatSelect("1", "") + " WHERE " + fragment.toSql() + " IS NULL LIMIT 0");
  }

  private List<String> sampleValues(Column column) {
    FromClause owner = FromClause.of(from.scope().getTable(column), null);
    return samples.computeIfAbsent(
        column,
        _ ->
            owner.formatSampleSuffixes(SAMPLE_ROW_COUNT, session).stream()
                .map(suffix -> owner.formatSelect("LEFT(" + column.toSql() + ", 40)", "") + suffix)
                .flatMap(sql ->
                    session
                        .executeWithoutTimeout(
                            s -> s.queryList(sql, row -> Objects.toString(row.getString(1), "")))
                        .stream())
                .toList());
  }

  /** Rejects a view whose {@code columns} depend on a clock or zone that retag cannot set. */
  void validateView(List<Column> columns, String configPath) {
    SessionZone zone = session.getSessionZone();
    String subject = "view " + table.name();
    for (SqlFragment definition : viewDefinitions) {
      zone.validateNamedZones(definition, subject, configPath);
      if (definition.streamFunctionNames().anyMatch("sysdate"::equals)) {
        throw new Mistakes(
            configPath,
            subject
                + " calls sysdate(), which reads the server's clock. Write now() in it, which is the start of the run's date.");
      }
    }
    boolean mayConvertTimes =
        viewDefinitions.stream()
            .anyMatch(sql ->
                sql.getText().isEmpty()
                    || sql.streamFunctionNames().anyMatch(TIME_FUNCTION.asPredicate()));
    if (mayConvertTimes && zone.lacksRecentTransitions() && dependsOnSessionZone(columns)) {
      throw new Mistakes(
          configPath,
          zone.formatUnknownZoneError(subject, session.getZone().getId())
              + ", or select the unconverted TIMESTAMP or epoch column in the view, which retag converts itself.");
    }
  }

  /** Compares samples in two zones, which needs no privilege to see the view's definition. */
  private boolean dependsOnSessionZone(List<Column> columns) {
    String values =
        Stream.concat(
                Stream.of("1"),
                columns.stream()
                    .map(column ->
                        (column.isTimestamp() ? "UNIX_TIMESTAMP(%s)" : "CRC32(%s)")
                            .formatted(column.toSql())))
            .collect(joining(", "));
    String sql =
        "SELECT CONCAT(COUNT(*), ' ', COALESCE(SUM(hash), 0)) FROM (SELECT CRC32(CONCAT_WS(',', %s)) AS hash FROM %s LIMIT %d) sample_rows"
            .formatted(values, table.toSql(), SAMPLE_ROW_COUNT);
    // 25 hours apart, so that both the date and the hour differ.
    ZoneOffset east = ZoneOffset.ofHours(13);
    ZoneOffset west = ZoneOffset.ofHours(-12);
    long timestamp = session.getStart().toEpochSecond();
    long sameWallTimeInWest = timestamp + east.getTotalSeconds() - west.getTotalSeconds();
    String checksum = queryChecksum(sql, east, timestamp);
    if (checksum.equals(queryChecksum(sql, west, timestamp))
        || checksum.equals(queryChecksum(sql, west, sameWallTimeInWest))) {
      return false;
    }
    // If the rows changed meanwhile, only the definition can decide.
    return checksum.equals(queryChecksum(sql, east, timestamp))
        || viewDefinitions.stream()
            .anyMatch(definition -> definition.containsName("from_unixtime"));
  }

  private String queryChecksum(String sql, ZoneOffset offset, long timestamp) {
    return session
        .getExecutor()
        .execute(
            session.formatSettings(offset.getId(), timestamp),
            () -> true,
            s -> {
              s.disableNetworkTimeout();
              return s.queryList(sql, row -> row.getString(1)).getFirst();
            });
  }
}
