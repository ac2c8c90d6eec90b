package io.retag.domain.feature;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The inputs that one read of a source must select to aggregate all of {@code features}. */
public record SourceProjection(List<Feature> features, List<Input> inputs) {

  /** An expression that the database evaluates on each row. */
  public record Input(String sql, Role role) {}

  public enum Role {
    VALUE,
    /**
     * A term of a sum that contains a division, with the digits that the database would round away.
     */
    QUOTIENT,
    /** 1 when the expression is true, else 0. */
    CONDITION,
    /** 1 when the expression is not NULL, else 0. */
    PRESENCE
  }

  /** Features that use the same expression share its column. */
  public static SourceProjection of(List<Feature> features) {
    return new SourceProjection(
        features, features.stream().flatMap(SourceProjection::streamInputs).distinct().toList());
  }

  private static Stream<Input> streamInputs(Feature feature) {
    return Stream.of(getArgument(feature), getWeight(feature), getCondition(feature))
        .flatMap(Optional::stream);
  }

  public static Optional<Input> getArgument(Feature feature) {
    return Optional.ofNullable(feature.argument())
        .map(sql ->
            new Input(
                sql,
                switch (feature.aggregate()) {
                  case COUNT -> Role.PRESENCE;
                  case SUM, AVG -> sql.contains("/") ? Role.QUOTIENT : Role.VALUE;
                  default -> Role.VALUE;
                }));
  }

  public static Optional<Input> getWeight(Feature feature) {
    return Optional.ofNullable(feature.weight()).map(sql -> new Input(sql, Role.VALUE));
  }

  public static Optional<Input> getCondition(Feature feature) {
    return Optional.ofNullable(feature.where()).map(sql -> new Input(sql, Role.CONDITION));
  }

  /** Returns the longest window in days, or 0 if any feature's window is unbounded. */
  public int getWindowDays() {
    return features.stream().anyMatch(feature -> feature.getReadDays() == 0)
        ? 0
        : features.stream().mapToInt(Feature::getReadDays).max().orElse(0);
  }

  /** Returns the greatest age of an event whose {@code input} any feature uses. */
  public int getMaxAge(Input input) {
    return features.stream()
        .filter(feature -> streamInputs(feature).anyMatch(input::equals))
        .mapToInt(Feature::getMaxAge)
        .max()
        .orElse(0);
  }

  /** Returns this projection with each bounded window longer by {@code days}. */
  public SourceProjection extendWindows(int days) {
    return new SourceProjection(
        features.stream()
            .map(feature ->
                feature.getReadDays() == 0
                    ? feature
                    : feature.withDays(feature.getReadDays() + days))
            .toList(),
        inputs);
  }

  /** Whether a feature needs the events' times, and not only their days. */
  public boolean comparesTimes() {
    return features.stream()
        .anyMatch(feature ->
            feature.aggregate() == AggregateFunction.FIRST
                || feature.aggregate() == AggregateFunction.LAST);
  }

  /** Returns the column index of {@code input}, or -1 if it is empty. */
  int getColumnIndex(Optional<Input> input) {
    return input.map(inputs::indexOf).orElse(-1);
  }
}
