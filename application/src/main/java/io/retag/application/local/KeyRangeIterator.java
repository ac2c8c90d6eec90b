package io.retag.application.local;

import io.retag.domain.key.KeyRange;
import io.retag.domain.shard.ShardPlan;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Lazily splits the key space into ranges of at most twice {@code rowsPerRange} rows. */
final class KeyRangeIterator {
  private static final int EXTRAPOLATIONS_PER_PROBE = 30;

  private final ShardPlan.KeyProbe probe;
  private final int rowsPerRange;
  private @Nullable KeyRange previous;
  private int remainingExtrapolationCount;

  KeyRangeIterator(ShardPlan.KeyProbe probe, int rowsPerRange) {
    this.probe = probe;
    this.rowsPerRange = rowsPerRange;
  }

  boolean hasNext() {
    return previous == null || previous.to() != null;
  }

  /**
   * A probe reads every key. Where integer keys are dense, the width alone bounds the row count.
   */
  KeyRange next() {
    if (previous != null && remainingExtrapolationCount > 0) {
      remainingExtrapolationCount--;
      previous = previous.shiftByWidth().orElseThrow();
      return previous;
    }
    KeyRange remaining = KeyRange.ALL.startingAt(previous == null ? null : previous.to());
    previous = remaining.endingBefore(probe.findKeyAt(remaining, rowsPerRange).orElse(null));
    boolean dense =
        previous
            .getWidth()
            .filter(width -> width.compareTo(BigInteger.valueOf(2L * rowsPerRange)) <= 0)
            .isPresent();
    remainingExtrapolationCount = dense ? EXTRAPOLATIONS_PER_PROBE : 0;
    return previous;
  }
}
