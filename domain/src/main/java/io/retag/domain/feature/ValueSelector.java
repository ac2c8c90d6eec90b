package io.retag.domain.feature;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Computes one user's result from their distinct values, which it receives in any order. */
interface ValueSelector {
  void offer(Object value, BigDecimal weight);

  /** Returns null without values. */
  @Nullable Object getResult();
}
