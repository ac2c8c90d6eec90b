package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;

final class CountDistinctAccumulator implements DistinctValueAccumulator {
  private record ValueSet(ValueDictionary dictionary, GroupValueHashTable pairs) {
    ValueSet(VectorType type) {
      this(new ValueDictionary(type), new GroupValueHashTable());
    }

    boolean add(int userIndex, ColumnVector vector, int row) {
      return pairs.add(userIndex, dictionary.encode(vector, row));
    }

    boolean contains(int userIndex, ColumnVector vector, int row) {
      return pairs.contains(userIndex, dictionary.findCode(vector, row));
    }
  }

  private final int columnIndex;
  private final ValueSet shared;
  private final OverflowTables<ValueSet> overflowTables;
  private final int[] counts;

  CountDistinctAccumulator(int userCount, int columnIndex, VectorType type) {
    this.columnIndex = columnIndex;
    this.shared = new ValueSet(type);
    this.overflowTables = new OverflowTables<>(userCount, () -> new ValueSet(type));
    this.counts = new int[userCount];
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    ColumnVector vector = chunk.columns[columnIndex];
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      int userIndex = chunk.userIndexes[row];
      ValueSet overflow = overflowTables.findTable(userIndex);
      if (overflow == null
          ? shared.add(userIndex, vector, row)
          : !shared.contains(userIndex, vector, row) && overflow.add(0, vector, row)) {
        counts[userIndex]++;
        overflowTables.addUserBytes(
            userIndex,
            GroupValueHashTable.MAX_PAIR_BYTES + ValueDictionary.estimateEntryBytes(vector, row));
      }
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
  public OverflowTables<?> getOverflowTables() {
    return overflowTables;
  }

  @Override
  public long getEstimatedBytes() {
    return 4L * counts.length
        + shared.pairs.getEstimatedBytes()
        + shared.dictionary.getEstimatedBytes()
        + overflowTables.getEstimatedBytes();
  }
}
