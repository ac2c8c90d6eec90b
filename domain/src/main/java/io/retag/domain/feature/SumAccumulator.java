package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;
import java.math.MathContext;

final class SumAccumulator implements Accumulator {
  private final int columnIndex;
  private final VectorType type;
  private final ExactSumArray totals;

  SumAccumulator(int userCount, int columnIndex, VectorType type) {
    this.columnIndex = columnIndex;
    this.type = type;
    this.totals = new ExactSumArray(type, userCount);
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    ColumnVector vector = chunk.columns[columnIndex];
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      totals.add(chunk.userIndexes[row], vector, row);
    }
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(type, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      int userIndex = userIndexes[row];
      if (type.sumScale() == VectorType.EXACT && totals.isPacked(userIndex)) {
        results.setPacked(row, totals.getPacked(userIndex));
      } else {
        results.setValue(row, type.roundSum(totals.get(userIndex), 0));
      }
    }
    return results;
  }

  /** MySQL's average has four more places than its terms. */
  BigDecimal divideResult(int userIndex, BigDecimal divisor) {
    return type.roundSum(totals.get(userIndex).divide(divisor, MathContext.DECIMAL128), 4);
  }

  @Override
  public long getEstimatedBytes() {
    return totals.getEstimatedBytes();
  }
}
