package io.retag.domain.expression;

import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression with its type, and SQL's implicit type conversions.
 *
 * @param termCount the maximum number of values multiplied or concatenated into the result. It
 *     bounds the result's size, which could otherwise double with every helper tag
 */
record TypedExpression(Expression source, ValueType type, Evaluator evaluator, int termCount) {
  static TypedExpression ofLiteral(Expression source, @Nullable Object value) {
    int termCount = value instanceof String text ? 1 + text.length() / 100 : 1;
    return new TypedExpression(
        source, ValueType.of(value), new Evaluator.Constant(value), termCount);
  }

  Evaluator toNumber() {
    if (!isNumeric(type) && type != ValueType.UNKNOWN) {
      throw new Mistakes(
          "needs a number, but %s.%s"
              .formatted(
                  describeType(),
                  isTime(type)
                      ? " For an age in days, use datediff(as_of(), x)."
                      : type == ValueType.TEXT ? " To concatenate text, use concat(a, b)." : ""));
    }
    return convertTo(ValueType.NUMBER);
  }

  Evaluator toCondition() {
    if (!isNumeric(type) && type != ValueType.UNKNOWN) {
      throw new Mistakes(
          "needs a condition, but %s. Compare it with something, or add \"is not null\"."
              .formatted(describeType()));
    }
    return type == ValueType.NUMBER
        ? PredicateEvaluators.createComparison(
            Expression.Relation.NOT_EQUAL, evaluator, new Evaluator.Constant(BigDecimal.ZERO))
        : evaluator;
  }

  TypedExpression requireTime(Expression.Builtin function) {
    TypedExpression value = coerceTimeLiteral();
    if (!isTime(value.type) && value.type != ValueType.UNKNOWN) {
      throw new Mistakes(
          "needs a date for %s, but %s. Use a feature such as max(created_at), or write '2026-01-31'."
              .formatted(function, describeType()));
    }
    return value;
  }

  TypedExpression requireScalar() {
    if (type == ValueType.ARRAY) {
      throw new Mistakes(
          "needs a single value, but %s. Write contains(array, value), or for the first item, use most_frequent() in a feature."
              .formatted(describeType()));
    }
    return this;
  }

  /**
   * Returns the type that all {@code values} convert to. {@code errorPrefix} starts the message if
   * there is none.
   */
  static ValueType findCommonType(List<TypedExpression> values, String errorPrefix) {
    boolean hasTimeOperand = values.stream().anyMatch(value -> isTime(value.type));
    TypedExpression first = null;
    ValueType commonType = ValueType.UNKNOWN;
    for (TypedExpression operand : values) {
      TypedExpression value = hasTimeOperand ? operand.coerceTimeLiteral() : operand;
      if (value.type == ValueType.UNKNOWN || value.type == commonType) {
        continue;
      }
      if (first == null) {
        first = value;
        commonType = value.type;
      } else if (isNumeric(commonType) && isNumeric(value.type)) {
        commonType = ValueType.NUMBER;
      } else if (isTime(commonType) && isTime(value.type)) {
        commonType = ValueType.DATETIME;
      } else {
        throw new Mistakes(
            "%s different types: %s, but %s. %s"
                .formatted(
                    errorPrefix,
                    first.describeType(),
                    value.describeType(),
                    hasTimeOperand
                        ? "Write a date as '2026-01-31', and a time as '2026-01-31 08:00:00'."
                        : "Use one type: quote text literals, but not numbers."));
      }
    }
    return commonType;
  }

  /** Converts to a type that {@link #findCommonType} returned. */
  Evaluator convertTo(ValueType targetType) {
    TypedExpression value = isTime(targetType) ? coerceTimeLiteral() : this;
    if (value.type == ValueType.BOOLEAN && targetType == ValueType.NUMBER) {
      // A packed boolean is already 0 or 1, so copying it changes only the type.
      return ValueEvaluators.createCoalesce(targetType, evaluator);
    } else if (value.type == ValueType.DATE && targetType == ValueType.DATETIME) {
      return ValueEvaluators.createFunction(
          targetType, date -> ((LocalDate) date[0]).atStartOfDay(), value.evaluator);
    }
    return value.evaluator;
  }

  private TypedExpression coerceTimeLiteral() {
    if (evaluator instanceof Evaluator.Constant(String text, _)) {
      Object time = Expression.Literal.parseTime(text);
      return time == null ? this : ofLiteral(source, time);
    }
    return this;
  }

  String describeType() {
    return ExpressionFormatter.formatQuoted(source)
        + " is "
        + switch (type) {
          case NUMBER -> "a number";
          case TEXT -> "text";
          case BOOLEAN -> "true or false";
          case DATE -> "a date";
          case DATETIME -> "a date and time";
          case ARRAY -> "an array";
          case UNKNOWN -> "NULL";
        };
  }

  private static boolean isNumeric(ValueType type) {
    return type == ValueType.NUMBER || type == ValueType.BOOLEAN;
  }

  private static boolean isTime(ValueType type) {
    return type == ValueType.DATE || type == ValueType.DATETIME;
  }
}
