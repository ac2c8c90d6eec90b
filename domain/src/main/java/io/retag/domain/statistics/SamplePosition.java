package io.retag.domain.statistics;

import java.math.BigDecimal;

/** A position among sorted values. */
public sealed interface SamplePosition {
  /** SQL's {@code PERCENTILE_CONT(numerator / denominator)}, with no rounding of that fraction. */
  record Fraction(BigDecimal numerator, int denominator) implements SamplePosition {}

  /** The n-th greatest value, or the least if there are fewer. */
  record NthGreatest(long n) implements SamplePosition {}
}
