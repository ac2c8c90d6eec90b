package io.retag.domain.feature;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Each weight is a row count. */
final class MedianSelector implements ValueSelector {
  private static final BigDecimal HALF = new BigDecimal("0.5");

  private record Frequency(BigDecimal value, long count) {}

  private final List<Frequency> frequencies = new ArrayList<>();
  private long rowCount;

  @Override
  public void offer(Object value, BigDecimal weight) {
    frequencies.add(new Frequency((BigDecimal) value, weight.longValue()));
    rowCount += weight.longValue();
  }

  @Override
  public @Nullable BigDecimal getResult() {
    if (rowCount == 0) {
      return null;
    }
    frequencies.sort(Comparator.comparing(Frequency::value));
    return getValueAt((rowCount - 1) / 2).add(getValueAt(rowCount / 2)).multiply(HALF);
  }

  private BigDecimal getValueAt(long rank) {
    int index = 0;
    for (long remaining = rank; remaining >= frequencies.get(index).count; index++) {
      remaining -= frequencies.get(index).count;
    }
    return frequencies.get(index).value;
  }
}
