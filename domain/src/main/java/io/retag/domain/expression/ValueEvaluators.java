package io.retag.domain.expression;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * SQL operators and functions that return a value. Operands are already converted to the required
 * type.
 */
final class ValueEvaluators {
  /** Computes one row's result from arguments that are not NULL. */
  interface ScalarFunction {
    @Nullable Object apply(Object[] arguments);
  }

  private ValueEvaluators() {}

  /** Evaluates to NULL if any operand is NULL. */
  static Evaluator createFunction(ValueType type, ScalarFunction function, Evaluator... operands) {
    return (columns, rows) -> {
      ColumnVector result = Evaluator.createVector(type, rows);
      ColumnVector[] vectors = new ColumnVector[operands.length];
      for (int index = 0; index < vectors.length; index++) {
        vectors[index] = operands[index].evaluate(columns, rows);
      }
      Object[] arguments = new Object[vectors.length];
      for (int row : rows) {
        result.setValue(
            row, loadArguments(vectors, row, arguments) ? function.apply(arguments) : null);
      }
      return result;
    };
  }

  private static boolean loadArguments(ColumnVector[] vectors, int row, Object[] arguments) {
    for (int index = 0; index < vectors.length; index++) {
      if (vectors[index].getPacked(row) == ColumnVector.NULL) {
        return false;
      }
      arguments[index] = vectors[index].getValue(row);
    }
    return true;
  }

  static Evaluator createArithmetic(Expression.Operator operator, Evaluator left, Evaluator right) {
    return createFunction(
        ValueType.NUMBER,
        switch (operator) {
          case ADD -> terms -> ((BigDecimal) terms[0]).add((BigDecimal) terms[1]);
          case SUBTRACT -> terms -> ((BigDecimal) terms[0]).subtract((BigDecimal) terms[1]);
          case MULTIPLY -> terms -> ((BigDecimal) terms[0]).multiply((BigDecimal) terms[1]);
          case MODULO ->
              terms ->
                  ScalarFunctions.computeRemainder((BigDecimal) terms[0], (BigDecimal) terms[1]);
          case DIVIDE ->
              terms -> ScalarFunctions.divide((BigDecimal) terms[0], (BigDecimal) terms[1]);
        },
        left,
        right);
  }

  static Evaluator createCoalesce(ValueType type, Evaluator... operands) {
    return (columns, rows) -> {
      ColumnVector result = Evaluator.createVector(type, rows);
      int[] remaining = rows;
      for (int index = 0; index < operands.length && remaining.length > 0; index++) {
        result.copyRows(operands[index].evaluate(columns, remaining), remaining);
        remaining = Evaluator.selectRows(result, remaining, ColumnVector.NULL, true);
      }
      return result;
    };
  }
}
