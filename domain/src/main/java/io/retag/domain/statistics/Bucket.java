package io.retag.domain.statistics;

import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * A tag value as a histogram key.
 *
 * @param text a number's digits; a range's lower bound, or for a negative range its upper bound
 */
public record Bucket(Kind kind, String text) implements Comparable<Bucket> {
  public static final Bucket ABSENT = new Bucket(Kind.ABSENT, "");

  /** Represents the values beyond a tag's limit on distinct transitions. */
  public static final Bucket OTHER = new Bucket(Kind.OTHER, "");

  private static final int MAX_TEXT_LENGTH = 100;
  private static final BigDecimal MIN_RANGE_BOUND = new BigDecimal("0.001");

  /** Persisted by name: do not rename a constant. */
  public enum Kind {
    ABSENT,
    NUMBER,
    RANGE,
    BOOLEAN,
    TEXT,
    OTHER
  }

  public static Bucket of(@Nullable Object value) {
    return switch (value) {
      case null -> ABSENT;
      case BigDecimal number -> new Bucket(Kind.NUMBER, number.toString());
      case Boolean _ -> new Bucket(Kind.BOOLEAN, value.toString());
      default -> new Bucket(Kind.TEXT, truncateText(value.toString()));
    };
  }

  private static String truncateText(String text) {
    return text.codePointCount(0, text.length()) > MAX_TEXT_LENGTH
        ? text.substring(0, text.offsetByCodePoints(0, MAX_TEXT_LENGTH)) + "…"
        : text;
  }

  /** Maps a number to its range in a 1-2-5 histogram. Zero and non-numbers are unchanged. */
  public Bucket coarsen() {
    return kind == Kind.NUMBER ? ofCoarse(new BigDecimal(text)) : this;
  }

  /** Equals {@code of(value).coarsen()}, without formatting and parsing a number. */
  static Bucket ofCoarse(@Nullable Object value) {
    if (!(value instanceof BigDecimal number) || number.signum() == 0) {
      return of(value);
    }
    BigDecimal magnitude =
        number.abs().max(MIN_RANGE_BOUND).round(new MathContext(1, RoundingMode.DOWN));
    int digit = magnitude.unscaledValue().intValueExact();
    long step = digit >= 5 ? 5 : Math.min(digit, 2);
    return new Bucket(
        Kind.RANGE, BigDecimal.valueOf(step * number.signum(), magnitude.scale()).toString());
  }

  @Override
  public int compareTo(Bucket other) {
    boolean bothNumeric = isNumeric() && other.isNumeric();
    int byValue = bothNumeric ? new BigDecimal(text).compareTo(new BigDecimal(other.text)) : 0;
    int byKind = byValue != 0 ? byValue : kind.compareTo(other.kind);
    return byKind != 0 ? byKind : Values.compare(text, other.text);
  }

  public boolean isNumeric() {
    return kind == Kind.NUMBER || kind == Kind.RANGE;
  }

  @Override
  public String toString() {
    return switch (kind) {
      case ABSENT -> "(absent)";
      case OTHER -> "(other values)";
      case NUMBER, BOOLEAN, TEXT -> text;
      case RANGE -> formatRange(new BigDecimal(text));
    };
  }

  private static String formatRange(BigDecimal innerBound) {
    boolean startsAtTwo = innerBound.unscaledValue().abs().intValue() == 2;
    String outerBound =
        innerBound
            .multiply(new BigDecimal(startsAtTwo ? "2.5" : "2"))
            .stripTrailingZeros()
            .toPlainString();
    String innerText =
        innerBound.abs().compareTo(MIN_RANGE_BOUND) == 0 ? "0" : innerBound.toPlainString();
    return innerBound.signum() > 0
        ? "[" + innerText + ", " + outerBound + ")"
        : "(" + outerBound + ", " + innerText + "]";
  }
}
