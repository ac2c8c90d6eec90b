package io.retag.domain.expression;

import io.retag.domain.expression.Expression.Call;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Compiles one call of a function whose result is NULL if any argument is. */
record FunctionCompiler(Call call, List<TypedExpression> arguments) {
  TypedExpression compile() {
    return switch (call.function()) {
      case ABS -> compileNumberFunction(x -> x[0].abs());
      case FLOOR -> compileNumberFunction(x -> x[0].setScale(0, RoundingMode.FLOOR));
      case CEIL -> compileNumberFunction(x -> x[0].setScale(0, RoundingMode.CEILING));
      case ROUND ->
          compileNumberFunction(
              x -> ScalarFunctions.round(x[0], x.length > 1 ? x[1] : BigDecimal.ZERO));
      case MOD -> compileNumberFunction(x -> ScalarFunctions.computeRemainder(x[0], x[1]));
      case CONCAT ->
          createResult(
              ValueType.TEXT,
              arguments.stream().mapToInt(TypedExpression::termCount).sum(),
              ScalarFunctions::concat,
              getScalars());
      case LIKE ->
          createResult(
              ValueType.BOOLEAN,
              1,
              x -> LikeMatcher.matches(ScalarFunctions.toText(x[0]), ScalarFunctions.toText(x[1])),
              getScalars());
      case CONTAINS -> compileContains();
      case DATEDIFF ->
          createResult(
              ValueType.NUMBER,
              1,
              x ->
                  BigDecimal.valueOf(
                      ChronoUnit.DAYS.between(
                          LocalDate.from((Temporal) x[1]), LocalDate.from((Temporal) x[0]))),
              getTime(0).evaluator(),
              getTime(1).evaluator());
      case DATE_ADD -> compileDateShift(BigDecimal::plus);
      case DATE_SUB -> compileDateShift(BigDecimal::negate);
      case YEAR -> compileDateField(ChronoField.YEAR);
      case MONTH -> compileDateField(ChronoField.MONTH_OF_YEAR);
      case DAY -> compileDateField(ChronoField.DAY_OF_MONTH);
      default -> throw new IllegalArgumentException(call.function() + " is not a scalar function");
    };
  }

  private TypedExpression compileNumberFunction(
      Function<BigDecimal[], @Nullable BigDecimal> function) {
    return createResult(
        ValueType.NUMBER,
        arguments.getFirst().termCount(),
        x -> function.apply(Arrays.copyOf(x, x.length, BigDecimal[].class)),
        arguments.stream().map(TypedExpression::toNumber).toArray(Evaluator[]::new));
  }

  /** An array's element type is not known, so values are compared as text. */
  private TypedExpression compileContains() {
    TypedExpression array = arguments.getFirst();
    if (array.type() != ValueType.ARRAY && array.type() != ValueType.UNKNOWN) {
      throw new Mistakes(
          "needs an array from top() for contains, but %s. For a part of a text, write x like '%%part%%'."
              .formatted(array.describeType()));
    }
    return createResult(
        ValueType.BOOLEAN,
        1,
        x ->
            ((List<?>) x[0])
                .stream()
                    .map(ScalarFunctions::toText)
                    .anyMatch(ScalarFunctions.toText(x[1])::equals),
        array.evaluator(),
        arguments.get(1).requireScalar().evaluator());
  }

  private TypedExpression compileDateShift(UnaryOperator<BigDecimal> direction) {
    TypedExpression time = getTime(0);
    return createResult(
        time.type(),
        1,
        x -> ScalarFunctions.addDays((Temporal) x[0], direction.apply((BigDecimal) x[1])),
        time.evaluator(),
        arguments.get(1).toNumber());
  }

  private TypedExpression compileDateField(ChronoField field) {
    return createResult(
        ValueType.NUMBER,
        1,
        x -> BigDecimal.valueOf(((Temporal) x[0]).get(field)),
        getTime(0).evaluator());
  }

  private TypedExpression getTime(int index) {
    return arguments.get(index).requireTime(call.function());
  }

  private Evaluator[] getScalars() {
    return arguments.stream()
        .map(argument -> argument.requireScalar().evaluator())
        .toArray(Evaluator[]::new);
  }

  private TypedExpression createResult(
      ValueType type,
      int termCount,
      ValueEvaluators.ScalarFunction function,
      Evaluator... operands) {
    return new TypedExpression(
        call, type, ValueEvaluators.createFunction(type, function, operands), termCount);
  }
}
