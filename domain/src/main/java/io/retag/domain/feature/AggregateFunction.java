package io.retag.domain.feature;

import io.retag.domain.value.ValueType;

/** The feature functions. */
public enum AggregateFunction {
  /** {@code count(*)} without an argument, {@code count(x)} with one. */
  COUNT,
  COUNT_DISTINCT,
  SUM,
  AVG,
  MEDIAN,
  MIN,
  MAX,
  FIRST,
  LAST,
  MOST_FREQUENT,
  TOP,
  ACTIVE_DAYS,
  LONGEST_STREAK,
  CURRENT_STREAK,
  DAYS_SINCE_FIRST,
  DAYS_SINCE_LAST;

  public boolean needsTime() {
    return switch (this) {
      case FIRST,
          LAST,
          ACTIVE_DAYS,
          LONGEST_STREAK,
          CURRENT_STREAK,
          DAYS_SINCE_FIRST,
          DAYS_SINCE_LAST ->
          true;
      default -> false;
    };
  }

  public boolean needsNumber() {
    return this == SUM || this == AVG || this == MEDIAN;
  }

  public ValueType getResultType(ValueType argument) {
    return switch (this) {
      case MIN, MAX, FIRST, LAST, MOST_FREQUENT -> argument;
      case TOP -> ValueType.ARRAY;
      default -> ValueType.NUMBER;
    };
  }
}
