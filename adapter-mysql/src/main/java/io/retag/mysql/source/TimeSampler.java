package io.retag.mysql.source;

import io.retag.domain.mistake.Mistakes;
import io.retag.domain.time.EpochMicros;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Decodes samples of a table's times exactly as a run does, to validate and describe them. */
record TimeSampler(AsOfSession session, SourceTable table, TimeColumn time) {
  private static final int SAMPLE_ROW_COUNT = 1000;

  /**
   * Days that applications store instead of NULL. A zone's offset may move one to the day before.
   */
  static final Set<LocalDate> PLACEHOLDER_DATES =
      Set.of(
          LocalDate.EPOCH,
          LocalDate.of(1969, 12, 31),
          LocalDate.of(1900, 1, 1),
          LocalDate.of(1000, 1, 1),
          LocalDate.of(1, 1, 1));

  /** {@code text} is the stored integer or text, else empty. */
  private record Sample(String text, long time, boolean selected) {}

  /** An incorrect time_unit or time_format would misdate or drop events, and clear the tags. */
  void validateEncoding() {
    EpochUnitDetector detector = time.getUnitDetector();
    if (detector == null && !time.isFormatted()) {
      return;
    }
    List<List<Sample>> samples =
        table.from().formatSampleSuffixes(SAMPLE_ROW_COUNT, session).stream()
            .map(suffix -> readSamples(table.filter(), suffix))
            // Blank text and zeros stand for NULL.
            .map(rows -> rows.stream().filter(row -> !row.text().matches("[0\\s:./-]*")).toList())
            .toList();
    List<Sample> all = samples.stream().flatMap(List::stream).toList();
    List<Sample> selected = all.stream().filter(Sample::selected).toList();
    List<Sample> representative = selected.isEmpty() ? all : selected;
    Optional<String> error =
        detector != null
            ? detector
                .findCalendarDigits(toPositiveValues(representative))
                .or(() ->
                    findUnitError(
                        detector, toPositiveValues(representative), toPositiveValues(selected)))
            : findFormatError(samples.getLast().stream().filter(Sample::selected).toList())
                .or(() -> findFormatError(representative));
    if (error.isPresent()) {
      throw new Mistakes(
          "sources." + table.source().name() + (detector != null ? ".time_unit" : ".time_format"),
          error.get());
    }
  }

  private static Optional<String> findUnitError(
      EpochUnitDetector detector, List<Long> values, List<Long> selected) {
    return detector
        .findWrongUnit(values)
        .or(() ->
            selected.stream().flatMap(value -> detector.findMixedUnit(value).stream()).findFirst());
  }

  private static List<Long> toPositiveValues(List<Sample> samples) {
    return samples.stream()
        .map(sample -> Long.valueOf(sample.text()))
        .filter(value -> value > 0)
        .toList();
  }

  private Optional<String> findFormatError(List<Sample> samples) {
    List<Sample> invalid =
        samples.stream().filter(sample -> sample.time() == TimeColumn.NO_TIME).toList();
    return 2 * invalid.size() <= samples.size()
        ? Optional.empty()
        : Optional.of(
            "%d of %d sampled values of %s.%s, such as '%.40s', do not fit time_format \"%s\". Correct the pattern; [ ] encloses an optional part."
                .formatted(
                    invalid.size(),
                    samples.size(),
                    table.table().name(),
                    time.getColumn().name(),
                    invalid.getFirst().text().replaceAll("\\p{Cntrl}", " "),
                    table.source().timeFormat()));
  }

  private List<Sample> readSamples(String condition, String suffix) {
    return session.executeWithoutTimeout(s -> {
      ColumnValueDecoder decoder = new ColumnValueDecoder();
      List<Sample> samples = new ArrayList<>();
      s.stream(
          formatQuery(table.from(), condition, suffix),
          row -> {
            decoder.read(row, 1);
            boolean selected = decoder.getLong() == 1;
            ColumnValueDecoder.Kind kind = decoder.read(row, 0);
            String text =
                switch (kind) {
                  case INTEGER -> Long.toString(decoder.getLong());
                  case BYTES -> decoder.getText();
                  default -> "";
                };
            samples.add(new Sample(text, time.convert(kind, decoder), selected));
          });
      return samples;
    });
  }

  /** The condition is a column and not a filter, so that a LIMIT bounds the rows examined. */
  private String formatQuery(FromClause from, String condition, String suffix) {
    return from.formatSelect(
            "%s, (%s) IS TRUE".formatted(time.formatSelectExpression(), condition), "")
        + suffix;
  }

  /** Counts the rows that meet {@code condition} and whose time meets {@code predicate}. */
  long countRows(FromClause from, String condition, String suffix, LongPredicate predicate) {
    return session.executeWithoutTimeout(s -> {
      ColumnValueDecoder decoder = new ColumnValueDecoder();
      AtomicLong rowCount = new AtomicLong();
      s.stream(
          formatQuery(from, condition, suffix),
          row -> {
            decoder.read(row, 1);
            if (decoder.getLong() == 1 && predicate.test(time.read(decoder, row, 0))) {
              rowCount.incrementAndGet();
            }
          });
      return rowCount.get();
    });
  }

  /** Returns the placeholder date of a sampled row that meets {@code condition}, if any. */
  Optional<LocalDate> findPlaceholderDate(String condition, String suffix) {
    return readSamples(condition, suffix).stream()
        .filter(sample -> sample.selected() && sample.time() != TimeColumn.NO_TIME)
        .flatMap(sample ->
            Stream.of(EpochMicros.getEpochDay(sample.time()), time.getEpochDay(sample.time())))
        .map(LocalDate::ofEpochDay)
        .filter(PLACEHOLDER_DATES::contains)
        .findFirst();
  }
}
