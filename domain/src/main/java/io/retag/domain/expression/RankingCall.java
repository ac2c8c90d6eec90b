package io.retag.domain.expression;

import io.retag.domain.expression.Expression.Call;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.statistics.SamplePosition;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** A call of {@code percentile}, {@code ntile} or {@code in_top}. */
record RankingCall(Call call) {
  private static final int MAX_TILE_COUNT = 100;
  private static final int MAX_TOP_COUNT = 1_000_000_000;

  static Expression getCondition(Call call) {
    return call.arguments().size() > 2 ? call.arguments().get(2) : new Literal(true);
  }

  /** Returns the feature and the condition. Calls with the same key share one sample. */
  String getSampleKey() {
    String feature = call.arguments().getFirst().toText();
    return call.arguments().size() > 2
        ? feature + " where " + getCondition(call).toText()
        : feature;
  }

  /**
   * Returns the values that a run must compute, ascending, by their stored keys.
   *
   * @throws Mistakes if the second argument is invalid
   */
  SequencedMap<String, SamplePosition> listThresholds() {
    SequencedMap<String, SamplePosition> thresholds = new LinkedHashMap<>();
    String text = call.toText();
    switch (call.function()) {
      case NTILE -> {
        int tileCount = requireCount(2, MAX_TILE_COUNT);
        for (int tile = 1; tile < tileCount; tile++) {
          thresholds.put(
              "%s at %s/%s".formatted(text, tile, tileCount),
              new SamplePosition.Fraction(BigDecimal.valueOf(tile), tileCount));
        }
      }
      case IN_TOP ->
          thresholds.put(text, new SamplePosition.NthGreatest(requireCount(1, MAX_TOP_COUNT)));
      default ->
          thresholds.put(
              text,
              new SamplePosition.Fraction(
                  requireNumber(
                      0,
                      1,
                      _ -> true,
                      "as p. Write a fraction from 0 to 1: 0.8 for the 80th percentile."),
                  1));
    }
    return thresholds;
  }

  private int requireCount(int min, int max) {
    return requireNumber(
            min,
            max,
            number -> number.stripTrailingZeros().scale() <= 0,
            "as n. Write an integer from %s to %s.".formatted(min, max))
        .intValue();
  }

  private BigDecimal requireNumber(int min, int max, Predicate<BigDecimal> filter, String advice) {
    Expression argument = call.arguments().get(1);
    if (argument instanceof Literal(BigDecimal number)
        && number.compareTo(BigDecimal.valueOf(min)) >= 0
        && number.compareTo(BigDecimal.valueOf(max)) <= 0
        && filter.test(number)) {
      return number;
    }
    throw new Mistakes(
        "gives %s %s %s"
            .formatted(call.function(), ExpressionFormatter.formatQuoted(argument), advice));
  }
}
