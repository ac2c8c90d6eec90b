package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;

final class CountAccumulator implements Accumulator {
  private final long[] counts;

  CountAccumulator(int userCount) {
    counts = new long[userCount];
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    for (int i = 0; i < rowCount; i++) {
      counts[chunk.userIndexes[chunk.selectedRows[i]]]++;
    }
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(VectorType.INTEGER, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      results.setPacked(row, counts[userIndexes[row]]);
    }
    return results;
  }

  @Override
  public long getEstimatedBytes() {
    return 8L * counts.length;
  }
}
