package io.retag.application.tagging;

import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts one tag's values, and converts each distinct one to its stored form once. */
final class StoredValueCounter {
  /** Booleans and most counts are packed below this, and need no hashing. */
  private static final int MAX_INDEXED_VALUE = 63;

  private static final class ValueCount {
    final @Nullable Object storedValue;
    long userCount;

    ValueCount(@Nullable Object storedValue) {
      this.storedValue = storedValue;
    }
  }

  private final ValueFormat format;
  private final Map<@Nullable Object, ValueCount> countsByValue = new HashMap<>();

  /** The last element is that of NULL. */
  private final @Nullable ValueCount[] countsByPackedValue = new ValueCount[MAX_INDEXED_VALUE + 2];

  StoredValueCounter(ValueFormat format) {
    this.format = format;
  }

  /**
   * Writes the stored form of each row to {@code values[row][tagIndex]}. Every {@code vector} must
   * have the same type.
   */
  void convertAndCount(ColumnVector vector, @Nullable Object[][] values, int tagIndex) {
    for (int row = 0; row < values.length; row++) {
      long packed = vector.getPacked(row);
      ValueCount count;
      if ((packed & ~MAX_INDEXED_VALUE) == 0 || packed == ColumnVector.NULL) {
        int index = packed < 0 ? MAX_INDEXED_VALUE + 1 : (int) packed;
        count = countsByPackedValue[index];
        if (count == null) {
          count = getOrAddCount(vector.getNullableValue(row));
          countsByPackedValue[index] = count;
        }
      } else {
        count = getOrAddCount(vector.getValue(row));
      }
      count.userCount++;
      values[row][tagIndex] = count.storedValue;
    }
  }

  private ValueCount getOrAddCount(@Nullable Object value) {
    ValueCount count = countsByValue.get(value);
    if (count == null) {
      count = new ValueCount(format.convert(value));
      countsByValue.put(value, count);
    }
    return count;
  }

  void addTo(TagHistograms histograms, int tagIndex) {
    countsByValue
        .values()
        .forEach(count -> histograms.add(tagIndex, null, count.storedValue, count.userCount));
  }
}
