package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Exact sums, held in longs with the overflow in BigDecimals. */
final class ExactSumArray {
  private final VectorType type;
  private final Map<Integer, BigDecimal> overflow = new HashMap<>();
  private long[] sums;

  ExactSumArray(VectorType type, int size) {
    this.type = type;
    this.sums = new long[size];
  }

  void add(int index, ColumnVector vector, int row) {
    long packedValue = vector.getPacked(row);
    if (packedValue == ColumnVector.BOXED) {
      overflow.merge(index, (BigDecimal) vector.getValue(row), BigDecimal::add);
    } else if (packedValue != ColumnVector.NULL) {
      add(index, packedValue);
    }
  }

  void add(int index, long packedValue) {
    // Both terms are below VectorType.LIMIT, so the addition cannot overflow.
    long sum = sums[index] + packedValue;
    if (Math.abs(sum) >= VectorType.LIMIT) {
      overflow.merge(index, type.toNumber(sum), BigDecimal::add);
      sum = 0;
    }
    sums[index] = sum;
  }

  boolean isPacked(int index) {
    return overflow.isEmpty() || !overflow.containsKey(index);
  }

  long getPacked(int index) {
    return sums[index];
  }

  BigDecimal get(int index) {
    BigDecimal sum = type.toNumber(sums[index]);
    BigDecimal overflowSum = overflow.isEmpty() ? null : overflow.get(index);
    return overflowSum == null
        ? sum
        : type.floating() ? sum.add(overflowSum).stripTrailingZeros() : sum.add(overflowSum);
  }

  void growTo(int size) {
    sums = Arrays.copyOf(sums, size);
  }

  long getEstimatedBytes() {
    return 8L * sums.length + getOverflowBytes();
  }

  long getOverflowBytes() {
    return 184L * overflow.size();
  }
}
