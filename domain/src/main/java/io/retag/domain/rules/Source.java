package io.retag.domain.rules;

import static java.util.stream.Collectors.joining;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table of events, or several with the same columns.
 *
 * @param tables each {@code name} or {@code schema.name}, with ranges such as {@code {00..63}}
 *     already expanded; a {@code *} in a name is matched against the catalogue
 * @param alias the table's name in {@code join}, {@code where} and the features
 * @param join JOIN clauses, which MySQL evaluates
 * @param timeUnit set when the time column is an integer
 * @param timeFormat a DateTimeFormatter pattern, for an integer or text time column
 * @param guarded whether the load guard checks this source
 * @param storedIn the zone of a DATETIME
 * @param freshWithinDays 0 when freshness is not checked
 * @param lookbackDays null unless the source is incremental
 */
public record Source(
    String name,
    String database,
    List<String> tables,
    @Nullable String alias,
    @Nullable String join,
    String key,
    @Nullable String time,
    @Nullable String where,
    @Nullable EpochUnit timeUnit,
    @Nullable String timeFormat,
    ZoneId storedIn,
    int freshWithinDays,
    ReadStrategy read,
    boolean guarded,
    @Nullable Integer lookbackDays) {

  public enum EpochUnit {
    SECONDS,
    MILLIS,
    MICROS
  }

  /** How the source is read. Every strategy produces the same tags. */
  public enum ReadStrategy {
    AUTO,
    INDEX,
    SCAN
  }

  public static boolean matches(String pattern, String table) {
    return table.matches(
        Arrays.stream(pattern.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
  }
}
