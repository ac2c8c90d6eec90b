package io.retag.domain.feature;

import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the {@code limit} values with the greatest weights. Ties are ordered by ascending value.
 */
final class TopNSelector implements ValueSelector {
  private final boolean returnsList;
  private final Object[] values;
  private final BigDecimal[] weights;
  private int size;

  /** With a {@code limit} of 0, the result is the first value and not a list. */
  TopNSelector(int limit) {
    returnsList = limit > 0;
    values = new Object[Math.max(1, limit) + 1];
    weights = new BigDecimal[values.length];
  }

  @Override
  public void offer(Object value, BigDecimal weight) {
    int index = size;
    for (; index > 0 && ranksBefore(value, weight, index - 1); index--) {
      values[index] = values[index - 1];
      weights[index] = weights[index - 1];
    }
    values[index] = value;
    weights[index] = weight;
    size = Math.min(size + 1, values.length - 1);
  }

  private boolean ranksBefore(Object value, BigDecimal weight, int index) {
    int order = weight.compareTo(weights[index]);
    return order > 0 || (order == 0 && Values.compare(value, values[index]) < 0);
  }

  @Override
  public @Nullable Object getResult() {
    return size == 0 ? null : returnsList ? List.of(Arrays.copyOf(values, size)) : values[0];
  }
}
