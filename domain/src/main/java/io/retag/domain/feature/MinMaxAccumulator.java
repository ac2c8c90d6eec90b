package io.retag.domain.feature;

import static java.util.Objects.requireNonNull;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.Values;
import io.retag.domain.value.VectorType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** {@code min} and {@code max}; and {@code first} and {@code last}, which compare times first. */
final class MinMaxAccumulator implements Accumulator {
  private final int columnIndex;
  private final VectorType type;
  private final int direction;
  private final boolean byTime;
  private final long[] times;
  private final long[] packed;
  private @Nullable Object[] boxed = new Object[0];
  private long boxedBytes;

  /** {@code direction} is 1 for the maximum and -1 for the minimum. */
  MinMaxAccumulator(
      int userCount, int columnIndex, VectorType type, int direction, boolean byTime) {
    this.columnIndex = columnIndex;
    this.type = type;
    this.direction = direction;
    this.byTime = byTime;
    times = new long[byTime ? userCount : 0];
    packed = new long[userCount];
    Arrays.fill(packed, ColumnVector.NULL);
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    ColumnVector vector = chunk.columns[columnIndex];
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      int userIndex = chunk.userIndexes[row];
      if (packed[userIndex] == ColumnVector.NULL
          || direction * compareToStored(chunk, vector, row, userIndex) > 0) {
        storeValue(vector, row, userIndex);
        if (byTime) {
          times[userIndex] = chunk.times[row];
        }
      }
    }
  }

  private int compareToStored(EventChunk chunk, ColumnVector vector, int row, int userIndex) {
    if (byTime && chunk.times[row] != times[userIndex]) {
      return Long.compare(chunk.times[row], times[userIndex]);
    }
    return vector.getPacked(row) == ColumnVector.BOXED || packed[userIndex] == ColumnVector.BOXED
        ? Values.compare(vector.getValue(row), getValue(userIndex))
        : Long.compare(vector.getPacked(row), packed[userIndex]);
  }

  private void storeValue(ColumnVector vector, int row, int userIndex) {
    if (packed[userIndex] == ColumnVector.BOXED) {
      boxedBytes -= ColumnVector.estimateBytes(requireNonNull(boxed[userIndex]));
    }
    packed[userIndex] = vector.getPacked(row);
    if (packed[userIndex] == ColumnVector.BOXED) {
      if (boxed.length == 0) {
        boxed = new Object[packed.length];
      }
      Object value = vector.getValue(row);
      boxed[userIndex] = value;
      boxedBytes += ColumnVector.estimateBytes(value);
    }
  }

  private Object getValue(int userIndex) {
    return packed[userIndex] == ColumnVector.BOXED
        ? requireNonNull(boxed[userIndex])
        : type.unpack(packed[userIndex]);
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(type, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      int userIndex = userIndexes[row];
      if (packed[userIndex] == ColumnVector.BOXED) {
        results.setValue(row, boxed[userIndex]);
      } else {
        results.setPacked(row, packed[userIndex]);
      }
    }
    return results;
  }

  @Override
  public long getEstimatedBytes() {
    return 8L * (packed.length + times.length) + 4L * boxed.length + boxedBytes;
  }
}
