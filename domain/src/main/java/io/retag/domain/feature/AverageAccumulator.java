package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;

record AverageAccumulator(SumAccumulator sum, CountAccumulator termCounter) implements Accumulator {
  @Override
  public void add(EventChunk chunk, int count) {
    sum.add(chunk, count);
    termCounter.add(chunk, count);
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector counts = termCounter.getResults(userIndexes);
    ColumnVector results = new ColumnVector(VectorType.INTEGER, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      long count = counts.getPacked(row);
      results.setValue(
          row, count == 0 ? null : sum.divideResult(userIndexes[row], BigDecimal.valueOf(count)));
    }
    return results;
  }

  @Override
  public long getEstimatedBytes() {
    return sum.getEstimatedBytes() + termCounter.getEstimatedBytes();
  }
}
