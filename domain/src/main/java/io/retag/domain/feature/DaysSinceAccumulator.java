package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;

/** The age of the first event, or of the last. */
final class DaysSinceAccumulator implements Accumulator {
  /**
   * Each user's greatest {@code origin + direction * age}, which is positive; 0 without an event.
   */
  private final int[] ranks;

  private final int origin;
  private final int direction;

  DaysSinceAccumulator(int userCount, boolean sinceFirst) {
    this.ranks = new int[userCount];
    this.origin = sinceFirst ? 1 : Integer.MAX_VALUE;
    this.direction = sinceFirst ? 1 : -1;
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    // Branchless, so that a scan's cache misses overlap.
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      int userIndex = chunk.userIndexes[row];
      ranks[userIndex] = Math.max(ranks[userIndex], origin + direction * chunk.ages[row]);
    }
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(VectorType.INTEGER, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      long rank = ranks[userIndexes[row]];
      results.setPacked(row, rank == 0 ? ColumnVector.NULL : direction * (rank - origin));
    }
    return results;
  }

  @Override
  public long getEstimatedBytes() {
    return 4L * ranks.length;
  }
}
