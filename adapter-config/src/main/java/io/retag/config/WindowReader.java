package io.retag.config;

import io.retag.domain.expression.Expression;
import io.retag.domain.feature.Window;
import io.retag.domain.mistake.Mistakes;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a feature's {@code days}, {@code offset_days}, {@code period} and {@code between}. */
final class WindowReader {
  static final int MAX_DAYS = 36_500;

  private WindowReader() {}

  /** Returns the keys that are set, of which a valid feature has at most one. */
  static List<ConfigNode> findWindowKeys(ConfigNode feature) {
    return Stream.of("days", "period", "between")
        .map(feature::getNonEmpty)
        .filter(ConfigNode::isSet)
        .toList();
  }

  static Window read(ConfigNode feature) {
    List<ConfigNode> keys = findWindowKeys(feature);
    Optional<? extends Window> period = feature.get("period").readEnum(Window.CalendarPeriod.class);
    if (keys.size() > 1 && keys.stream().noneMatch(ConfigNode::isRejected)) {
      keys.get(1)
          .reject(
              "conflicts with %s. Keep one of days, period and between."
                  .formatted(keys.getFirst().getPath()));
    }
    int days = feature.get("days").readInteger(0, 1, MAX_DAYS);
    ConfigNode offset = feature.getNonEmpty("offset_days");
    int offsetDays = offset.readInteger(0, 0, MAX_DAYS);
    if (offset.isSet() && !feature.get("days").isSet()) {
      offset.reject(
          "needs days, the length of the window before it. Add days, or remove offset_days.");
    }

    return readFixedDates(feature.get("between"))
        .or(() -> period)
        .orElse(new Window.Rolling(days, offsetDays));
  }

  private static Optional<Window> readFixedDates(ConfigNode between) {
    List<String> texts = between.readList();
    return !between.isSet() || between.isRejected()
        ? Optional.empty()
        : between.tryParse(() -> {
          if (texts.size() != 2) {
            throw new Mistakes("needs the first and the last day. Write [2026-11-01, 2026-11-11].");
          }
          Window.FixedDates dates =
              new Window.FixedDates(parseDate(texts.get(0)), parseDate(texts.get(1)));
          if (dates.first().isAfter(dates.last())) {
            throw new Mistakes(
                "ends before it starts. Write [%s, %s].".formatted(dates.last(), dates.first()));
          }
          return dates;
        });
  }

  private static LocalDate parseDate(String text) {
    if (Expression.Literal.parseTime(text) instanceof LocalDate date) {
      return date;
    }
    throw new Mistakes(
        "has \"%s\", which is not a date. Write a day that exists, as YYYY-MM-DD."
            .formatted(NameSuggester.truncate(text)));
  }
}
