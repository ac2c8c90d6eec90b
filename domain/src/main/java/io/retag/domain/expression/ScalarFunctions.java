package io.retag.domain.expression;

import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import org.jspecify.annotations.Nullable;

/** Arithmetic and conversions on values that are not NULL. */
final class ScalarFunctions {
  // Up to 18 digits, BigDecimal divides in longs. A large quotient needs more precision to preserve
  // its fraction digits.
  private static final MathContext FAST_CONTEXT = new MathContext(18, RoundingMode.HALF_UP);
  private static final MathContext WIDE_CONTEXT = new MathContext(65, RoundingMode.HALF_UP);
  private static final int MAX_FAST_INTEGER_DIGITS = 12;
  private static final BigDecimal MAX_SCALE = BigDecimal.valueOf(100);

  private static final BigDecimal MAX_DAY_COUNT = BigDecimal.valueOf(366 * 9999);

  private ScalarFunctions() {}

  static @Nullable BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    if (divisor.signum() == 0) {
      return null;
    }
    BigDecimal quotient = dividend.divide(divisor, FAST_CONTEXT);
    return quotient.precision() - quotient.scale() > MAX_FAST_INTEGER_DIGITS
        ? dividend.divide(divisor, WIDE_CONTEXT)
        : quotient;
  }

  static @Nullable BigDecimal computeRemainder(BigDecimal dividend, BigDecimal divisor) {
    return divisor.signum() == 0 ? null : dividend.remainder(divisor);
  }

  /** As in MySQL, {@code days} is rounded, and a result outside the years 1 to 9999 is NULL. */
  static @Nullable Temporal addDays(Temporal time, BigDecimal days) {
    BigDecimal rounded = days.setScale(0, RoundingMode.HALF_UP);
    if (rounded.abs().compareTo(MAX_DAY_COUNT) > 0) {
      return null;
    }
    Temporal result = time.plus(rounded.longValue(), ChronoUnit.DAYS);
    int year = result.get(ChronoField.YEAR);
    return year >= 1 && year <= 9999 ? result : null;
  }

  static BigDecimal round(BigDecimal number, BigDecimal digits) {
    BigDecimal clampedDigits = digits.min(MAX_SCALE).max(MAX_SCALE.negate());
    int scale = clampedDigits.setScale(0, RoundingMode.HALF_UP).intValue();
    return scale >= number.scale() ? number : number.setScale(scale, RoundingMode.HALF_UP);
  }

  static String concat(Object[] values) {
    StringBuilder text = new StringBuilder();
    for (Object value : values) {
      text.append(toText(value));
    }
    return text.toString();
  }

  /** Formats {@code value} as {@code concat} does. A number's text does not depend on its scale. */
  static String toText(Object value) {
    return switch (value) {
      case BigDecimal number -> ((BigDecimal) Values.toStoredForm(number)).toPlainString();
      case Boolean booleanValue -> booleanValue ? "1" : "0";
      case LocalDateTime time ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
      default -> value.toString();
    };
  }
}
