package io.retag.domain.value;

import io.retag.domain.time.EpochMicros;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;

/**
 * How a column's values are packed into longs: a number as its unscaled value at {@code scale}, a
 * boolean as 0 or 1, a date as epoch days and a date-time as epoch microseconds. Text, and a number
 * that does not fit, is boxed.
 *
 * @param floating whether {@code scale} applies only to the packed form, not to the value
 * @param sumScale the scale to which a sum is rounded, or {@link #EXACT}
 */
public record VectorType(ValueType type, int scale, boolean floating, int sumScale) {
  public static final int EXACT = Integer.MAX_VALUE;

  /** At a greater scale most values overflow a long. Values with more digits are boxed. */
  public static final int MAX_SCALE = 9;

  public static final VectorType INTEGER = new VectorType(ValueType.NUMBER, 0, false);

  /**
   * A packed number has at most 18 digits; larger longs are reserved for sentinels and dictionary
   * codes.
   */
  public static final long LIMIT = 1_000_000_000_000_000_000L;

  public VectorType(ValueType type, int scale, boolean floating) {
    this(type, scale, floating, EXACT);
  }

  public static VectorType of(ValueType type) {
    return new VectorType(type, 0, false);
  }

  public Object unpack(long packedValue) {
    return switch (type) {
      case BOOLEAN -> packedValue != 0;
      case DATE -> LocalDate.ofEpochDay(packedValue);
      case DATETIME -> EpochMicros.toDateTime(packedValue);
      default -> toNumber(packedValue);
    };
  }

  public BigDecimal toNumber(long packedValue) {
    BigDecimal number = BigDecimal.valueOf(packedValue, scale);
    return floating ? number.stripTrailingZeros() : number;
  }

  /** Rounds a sum, or a value derived from it, as MySQL does: half away from zero. */
  public BigDecimal roundSum(BigDecimal value, int extraScale) {
    return sumScale == EXACT ? value : value.setScale(sumScale + extraScale, RoundingMode.HALF_UP);
  }
}
