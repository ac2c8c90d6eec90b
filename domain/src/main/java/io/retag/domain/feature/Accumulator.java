package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;

/** One feature's state for a set of users. Results are independent of row order. */
interface Accumulator {
  /**
   * Accumulates the first {@code rowCount} of {@code chunk.selectedRows}, whose arguments are not
   * NULL. It may overwrite that array.
   */
  void add(EventChunk chunk, int rowCount);

  /** Returns a row per element of {@code userIndexes}. */
  ColumnVector getResults(int[] userIndexes);

  /** Returns the approximate current heap usage. */
  long getEstimatedBytes();
}
