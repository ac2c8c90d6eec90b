package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code most_frequent}, {@code top} and {@code median}, which need the total weight of each value.
 * A column often has low cardinality, so the first {@code MAX_DENSE_VALUES} distinct values each
 * get a dense count array, and only the rest are hashed.
 */
final class ValueWeightAccumulator implements DistinctValueAccumulator {
  private static final int MAX_DENSE_VALUES = 12;
  private static final int DENSE_INDEX_RANGE = 16;

  private record OverflowTable(ValueDictionary dictionary, ValueWeights weights) {}

  private final int userCount;
  private final int columnIndex;
  private final int weightColumn;
  private final Feature feature;
  private final VectorType resultType;
  private final ValueDictionary dictionary;
  private final ValueWeights sparseWeights;
  private final OverflowTables<OverflowTable> overflowTables;
  private final long[] denseCodes = new long[MAX_DENSE_VALUES];
  private final int[][] denseCounts = new int[MAX_DENSE_VALUES][];
  private int denseValueCount;

  /** {@code weightColumn} is -1 for none. */
  ValueWeightAccumulator(
      int userCount, int columnIndex, int weightColumn, List<VectorType> types, Feature feature) {
    this.userCount = userCount;
    this.columnIndex = columnIndex;
    this.weightColumn = weightColumn;
    this.feature = feature;
    VectorType valueType = types.get(columnIndex);
    VectorType weightType = weightColumn < 0 ? VectorType.INTEGER : types.get(weightColumn);
    resultType =
        feature.aggregate() == AggregateFunction.TOP ? VectorType.of(ValueType.ARRAY) : valueType;
    dictionary = new ValueDictionary(valueType);
    sparseWeights = new ValueWeights(userCount, weightType);
    overflowTables =
        new OverflowTables<>(
            userCount,
            () ->
                new OverflowTable(new ValueDictionary(valueType), new ValueWeights(1, weightType)));
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    ColumnVector vector = chunk.columns[columnIndex];
    ColumnVector weights = weightColumn < 0 ? null : chunk.columns[weightColumn];
    int denseRowCount = 0;
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      int userIndex = chunk.userIndexes[row];
      OverflowTable overflow = overflowTables.findTable(userIndex);
      long code =
          overflow == null ? dictionary.encode(vector, row) : dictionary.findCode(vector, row);
      // A large user has sparse values, so every dense index is already assigned.
      int denseIndex = weights == null ? getOrAddDenseIndex(code) : -1;
      if (denseIndex >= 0) {
        chunk.selectedRows[denseRowCount++] = row * DENSE_INDEX_RANGE + denseIndex;
        continue;
      }
      long addedBytes =
          overflow == null || sparseWeights.contains(userIndex, code)
              ? sparseWeights.add(userIndex, code, dictionary, weights, row)
              : overflow.weights.add(
                  0, overflow.dictionary.encode(vector, row), overflow.dictionary, weights, row);
      if (addedBytes > 0) {
        overflowTables.addUserBytes(userIndex, addedBytes);
      }
    }
    // In a loop of their own, a scan's cache misses overlap.
    for (int i = 0; i < denseRowCount; i++) {
      int[] counts = denseCounts[chunk.selectedRows[i] % DENSE_INDEX_RANGE];
      int userIndex = chunk.userIndexes[chunk.selectedRows[i] / DENSE_INDEX_RANGE];
      counts[userIndex] = Math.incrementExact(counts[userIndex]);
    }
  }

  private int getOrAddDenseIndex(long code) {
    // Dictionary codes and dense indexes are both assigned in first-seen order, so they usually
    // match.
    long predictedIndex = code - VectorType.LIMIT;
    if (predictedIndex >= 0
        && predictedIndex < denseValueCount
        && denseCodes[(int) predictedIndex] == code) {
      return (int) predictedIndex;
    }
    for (int denseIndex = 0; denseIndex < denseValueCount; denseIndex++) {
      if (denseCodes[denseIndex] == code) {
        return denseIndex;
      }
    }
    if (denseValueCount == MAX_DENSE_VALUES) {
      return -1;
    }
    denseCodes[denseValueCount] = code;
    denseCounts[denseValueCount] = new int[userCount];
    return denseValueCount++;
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(resultType, userIndexes.length);
    Object[] denseValues = new Object[denseValueCount];
    Arrays.setAll(denseValues, denseIndex -> dictionary.decode(denseCodes[denseIndex]));
    boolean selectsMode = feature.aggregate() == AggregateFunction.MOST_FREQUENT;
    long[] modes = selectsMode ? findDenseModes(userIndexes, denseValues) : new long[0];
    for (int row = 0; row < userIndexes.length; row++) {
      int userIndex = userIndexes[row];
      if (!selectsMode || overflowTables.getUserBytes(userIndex) > 0) {
        results.setValue(row, selectResult(userIndex));
      } else {
        results.setValue(
            row, modes[row] >> Integer.SIZE == 0 ? null : denseValues[(byte) modes[row]]);
      }
    }
    return results;
  }

  /**
   * Returns for each user the greatest dense count, then the value's rank from the last, then its
   * dense index, in one long.
   */
  private long[] findDenseModes(int[] userIndexes, Object[] denseValues) {
    long[] modes = new long[userIndexes.length];
    for (int denseIndex = 0; denseIndex < denseValueCount; denseIndex++) {
      long lowBits = denseIndex;
      for (Object other : denseValues) {
        lowBits += Values.compare(other, denseValues[denseIndex]) > 0 ? 1 << Byte.SIZE : 0;
      }
      int[] counts = denseCounts[denseIndex];
      for (int row = 0; row < userIndexes.length; row++) {
        modes[row] =
            Math.max(modes[row], (long) counts[userIndexes[row]] << Integer.SIZE | lowBits);
      }
    }
    return modes;
  }

  private @Nullable Object selectResult(int userIndex) {
    ValueSelector selector =
        feature.aggregate() == AggregateFunction.MEDIAN
            ? new MedianSelector()
            : new TopNSelector(feature.topCount());
    for (int denseIndex = 0; denseIndex < denseValueCount; denseIndex++) {
      if (denseCounts[denseIndex][userIndex] > 0) {
        selector.offer(
            dictionary.decode(denseCodes[denseIndex]),
            BigDecimal.valueOf(denseCounts[denseIndex][userIndex]));
      }
    }
    sparseWeights.offerTo(selector, userIndex, dictionary);
    OverflowTable overflow = overflowTables.findTable(userIndex);
    if (overflow != null) {
      overflow.weights.offerTo(selector, 0, overflow.dictionary);
    }
    return selector.getResult();
  }

  @Override
  public long getEstimatedBytes() {
    return 4L * userCount * denseValueCount
        + sparseWeights.getEstimatedBytes()
        + dictionary.getEstimatedBytes()
        + overflowTables.getEstimatedBytes();
  }

  @Override
  public OverflowTables<?> getOverflowTables() {
    return overflowTables;
  }

  /** Counts dense values as if they were sparse, because row order decides which are dense. */
  @Override
  public long getUserBytes(int userIndex) {
    long bytes = overflowTables.getUserBytes(userIndex);
    for (int denseIndex = 0; denseIndex < denseValueCount; denseIndex++) {
      if (denseCounts[denseIndex][userIndex] > 0) {
        bytes +=
            ValueWeights.MAX_PAIR_BYTES + dictionary.estimateEntryBytes(denseCodes[denseIndex]);
      }
    }
    return bytes;
  }
}
