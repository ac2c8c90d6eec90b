package io.retag.xxljob.handler;

import io.retag.application.run.RunRequest;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.RunId;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parsed "job parameter" field of a trigger.
 *
 * @param asOf null for today
 */
record JobParameter(@Nullable LocalDate asOf, String label, boolean force, boolean fullRefresh) {
  static final JobParameter EMPTY = new JobParameter(null, "", false, false);

  private static final String SEPARATORS = "\\s,;&，；\\u200B\\uFEFF";

  /**
   * Matches a key-value pair, or else any token. Chinese input methods produce full-width
   * punctuation.
   */
  private static final Pattern TOKEN_PATTERN =
      Pattern.compile(
          "(?:--)?(?<key>as[-_]?of|label|force|full[-_]?refresh)\\h*[=:＝：]\\h*"
              + "(?:[\"“](?<double>[^\"”]*)[\"”]|'(?<single>[^']*)'|(?<bare>[^SEPARATORS=\"'“]*))(?=[SEPARATORS]|$)|[^SEPARATORS]+"
                  .replace("SEPARATORS", SEPARATORS),
          Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);

  static JobParameter parse(String text) {
    Map<String, String> values = new HashMap<>();
    Matcher matcher = TOKEN_PATTERN.matcher(text);
    while (matcher.find()) {
      String key = "as_of";
      String value = matcher.group();
      if (matcher.group("key") != null) {
        key =
            matcher
                .group("key")
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^as.*", "as_of")
                .replaceFirst("^full.*", "full_refresh");
        value =
            Stream.of("double", "single", "bare")
                .map(matcher::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
      } else if (!Character.isDigit(value.charAt(0))) {
        throw createParseError("\"" + value + "\" is not as_of, label, force or full_refresh");
      }
      if (values.put(key, value) != null) {
        throw createParseError(key + " is specified twice");
      }
    }
    String asOf = values.get("as_of");

    try {
      return new JobParameter(
          asOf == null ? null : LocalDate.parse(asOf),
          values.getOrDefault("label", ""),
          parseFlag(values, "force"),
          parseFlag(values, "full_refresh"));
    } catch (DateTimeParseException e) {
      throw createParseError("\"" + asOf + "\" is not a date of the form YYYY-MM-DD");
    }
  }

  private static boolean parseFlag(Map<String, String> values, String key) {
    return switch (values.getOrDefault(key, "false").toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw createParseError(key + " must be true or false");
    };
  }

  Set<RunRequest.Option> getRunOptions() {
    Set<RunRequest.Option> options = EnumSet.of(RunRequest.Option.LEAVE_WHEN_PAUSED);
    if (force) {
      options.add(RunRequest.Option.FORCE);
    }
    if (fullRefresh) {
      options.add(RunRequest.Option.FULL_REFRESH);
    }
    return options;
  }

  /** A null {@code asOf} matches any date, because the database clock determines today. */
  boolean matchesRun(RunId run) {
    return run.label().equals(label.strip()) && (asOf == null || asOf.equals(run.asOf()));
  }

  private static Mistakes createParseError(String reason) {
    return new Mistakes(
        "Invalid job parameter: "
            + reason
            + ". Leave it empty for today, or write as_of=2026-12-20 label=fix. Quote a label that"
            + " contains spaces.");
  }
}
