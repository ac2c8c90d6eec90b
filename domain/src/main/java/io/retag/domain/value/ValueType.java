package io.retag.domain.value;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The type of a feature or tag. SQL's NULL is Java's null in every type. */
public enum ValueType {
  /** A {@link java.math.BigDecimal}. */
  NUMBER,
  /** A {@link String}. */
  TEXT,
  /** A {@link Boolean}. */
  BOOLEAN,
  /** A {@link java.time.LocalDate}. */
  DATE,
  /** A {@link java.time.LocalDateTime}. */
  DATETIME,
  /** A {@link java.util.List} of non-null values of one other type. */
  ARRAY,
  /** Unresolved: a NULL literal, or a feature whose type is determined by the database. */
  UNKNOWN;

  /** Returns a noun phrase for messages. */
  public String describe() {
    return switch (this) {
      case TEXT -> "text";
      case ARRAY -> "an array";
      case BOOLEAN -> "a condition";
      case UNKNOWN -> "NULL";
      default -> "a " + name().toLowerCase(Locale.ROOT);
    };
  }

  public static ValueType of(@Nullable Object value) {
    return switch (value) {
      case BigDecimal _ -> NUMBER;
      case String _ -> TEXT;
      case Boolean _ -> BOOLEAN;
      case LocalDate _ -> DATE;
      case LocalDateTime _ -> DATETIME;
      case List<?> _ -> ARRAY;
      case null, default -> UNKNOWN;
    };
  }
}
