package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes each distinct value as a long: its packed form, or for a boxed value a code from {@link
 * VectorType#LIMIT} upward.
 */
public final class ValueDictionary {
  private final VectorType type;
  private final Map<Object, Long> codesByValue = new HashMap<>();
  private final List<Object> values = new ArrayList<>();
  private long estimatedBytes;

  public ValueDictionary(VectorType type) {
    this.type = type;
  }

  public long encode(ColumnVector vector, int row) {
    if (vector.getPacked(row) != ColumnVector.BOXED) {
      return vector.getPacked(row);
    }
    Object value = vector.getValue(row);
    Long code = codesByValue.get(value);
    if (code == null) {
      code = VectorType.LIMIT + values.size();
      codesByValue.put(value, code);
      values.add(value);
      estimatedBytes += estimateEntryBytes(value);
    }
    return code;
  }

  /** Like {@link #encode}, but returns {@link ColumnVector#NULL} for a new boxed value. */
  long findCode(ColumnVector vector, int row) {
    return vector.getPacked(row) == ColumnVector.BOXED
        ? codesByValue.getOrDefault(vector.getValue(row), ColumnVector.NULL)
        : vector.getPacked(row);
  }

  /** Returns 0 for a packed value, which needs no entry. */
  static long estimateEntryBytes(ColumnVector vector, int row) {
    return vector.getPacked(row) == ColumnVector.BOXED
        ? estimateEntryBytes(vector.getValue(row))
        : 0;
  }

  long estimateEntryBytes(long code) {
    return code >= VectorType.LIMIT ? estimateEntryBytes(decode(code)) : 0;
  }

  private static long estimateEntryBytes(Object value) {
    return (72 + ColumnVector.estimateBytes(value) + 7) / 8 * 8;
  }

  public Object decode(long code) {
    return code >= VectorType.LIMIT
        ? values.get((int) (code - VectorType.LIMIT))
        : type.unpack(code);
  }

  public long getEstimatedBytes() {
    return estimatedBytes;
  }
}
