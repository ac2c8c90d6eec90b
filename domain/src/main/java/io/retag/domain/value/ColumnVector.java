package io.retag.domain.value;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One column of a group of rows: of events, of users' features, or of an expression's results. */
public final class ColumnVector {
  public static final long NULL = Long.MIN_VALUE;
  public static final long BOXED = Long.MAX_VALUE;

  private static final @Nullable Object[] NO_BOXED_VALUES = new Object[0];

  private final VectorType type;
  private final long[] packed;

  /** 0 for a constant, whose one value stands for every row. */
  private final int rowMask;

  private @Nullable Object[] boxed = NO_BOXED_VALUES;

  public ColumnVector(VectorType type, int capacity) {
    this(type, capacity, -1);
  }

  private ColumnVector(VectorType type, int capacity, int rowMask) {
    this.type = type;
    this.packed = new long[capacity];
    this.rowMask = rowMask;
  }

  /** Returns a vector that has {@code value} in every row. */
  public static ColumnVector ofConstant(@Nullable Object value) {
    int scale =
        value instanceof BigDecimal number
            ? Math.clamp(number.scale(), 0, VectorType.MAX_SCALE)
            : 0;
    ColumnVector vector = new ColumnVector(new VectorType(ValueType.of(value), scale, false), 1, 0);
    if (value instanceof BigDecimal number) {
      vector.setNumber(0, number);
    } else {
      vector.setValue(0, value);
    }
    return vector;
  }

  public VectorType getType() {
    return type;
  }

  public void setNull(int row) {
    packed[row] = NULL;
  }

  /** Sets a value packed as {@link VectorType} specifies, within {@link VectorType#LIMIT}. */
  public void setPacked(int row, long packedValue) {
    packed[row] = packedValue;
  }

  public void setText(int row, String text) {
    setBoxed(row, text);
  }

  /** Packs {@code number} if it fits, so that equal numbers always have the same representation. */
  public void setNumber(int row, BigDecimal number) {
    BigDecimal unscaled = number.movePointRight(type.scale()).stripTrailingZeros();
    if (unscaled.scale() <= 0 && unscaled.precision() - unscaled.scale() <= 18) {
      packed[row] = unscaled.longValueExact();
    } else {
      setBoxed(row, number.stripTrailingZeros());
    }
  }

  /** Packs only a boolean, so it is not for values that are grouped by their representation. */
  public void setValue(int row, @Nullable Object value) {
    if (value == null) {
      packed[row] = NULL;
    } else if (value instanceof Boolean flag) {
      packed[row] = flag ? 1 : 0;
    } else {
      setBoxed(row, value);
    }
  }

  private void setBoxed(int row, Object value) {
    if (boxed.length == 0) {
      boxed = new Object[packed.length];
    }
    packed[row] = BOXED;
    boxed[row] = value;
  }

  /** Copies {@code rows} of {@code source}, whose values have the same {@link ValueType}. */
  public void copyRows(ColumnVector source, int[] rows) {
    boolean sameScale = source.type.scale() == type.scale();
    for (int row : rows) {
      long packedValue = source.getPacked(row);
      if (packedValue == NULL || (sameScale && packedValue != BOXED)) {
        packed[row] = packedValue;
      } else {
        setBoxed(row, source.getValue(row));
      }
    }
  }

  /** Releases the boxed values of the first {@code rowCount} rows. */
  public void clearBoxed(int rowCount) {
    Arrays.fill(boxed, 0, Math.min(rowCount, boxed.length), null);
  }

  /** Returns the packed value, {@link #NULL} or {@link #BOXED}. */
  public long getPacked(int row) {
    return packed[row & rowMask];
  }

  /** Requires a value that is not NULL. */
  public Object getValue(int row) {
    long packedValue = getPacked(row);
    return packedValue == BOXED ? requireNonNull(boxed[row & rowMask]) : type.unpack(packedValue);
  }

  public @Nullable Object getNullableValue(int row) {
    return getPacked(row) == NULL ? null : getValue(row);
  }

  /** Returns the approximate retained size of a boxed value. */
  public static long estimateBytes(Object boxed) {
    return boxed instanceof String text ? 48 + 2L * text.length() : 120;
  }
}
