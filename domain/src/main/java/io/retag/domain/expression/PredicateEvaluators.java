package io.retag.domain.expression;

import static io.retag.domain.value.ColumnVector.NULL;

import io.retag.domain.expression.Expression.Relation;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import io.retag.domain.value.VectorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** SQL predicates with three-valued logic. Operands are already converted to the required type. */
final class PredicateEvaluators {
  private PredicateEvaluators() {}

  /** {@code or} when {@code decisiveValue} is true, else {@code and}. */
  static Evaluator createLogical(Evaluator[] operands, boolean decisiveValue) {
    return (columns, rows) -> {
      ColumnVector result = operands[0].evaluate(columns, rows);
      for (int index = 1; index < operands.length; index++) {
        result = combine(result, operands[index].evaluate(columns, rows), decisiveValue, rows);
      }
      return result;
    };
  }

  private static ColumnVector combine(
      ColumnVector left, ColumnVector right, boolean decisiveValue, int[] rows) {
    ColumnVector result = Evaluator.createVector(ValueType.BOOLEAN, rows);
    long decisive = decisiveValue ? 1 : 0;
    for (int row : rows) {
      long leftValue = left.getPacked(row);
      long rightValue = right.getPacked(row);
      // NULL is the least packed value.
      result.setPacked(
          row,
          leftValue == decisive || rightValue == decisive
              ? decisive
              : Math.min(leftValue, rightValue));
    }
    return result;
  }

  static Evaluator createIsNull(Evaluator operand) {
    return (columns, rows) -> {
      ColumnVector values = operand.evaluate(columns, rows);
      ColumnVector result = Evaluator.createVector(ValueType.BOOLEAN, rows);
      for (int row : rows) {
        result.setPacked(row, values.getPacked(row) == NULL ? 1 : 0);
      }
      return result;
    };
  }

  static Evaluator createComparison(Relation relation, Evaluator left, Evaluator right) {
    return (columns, rows) ->
        compare(relation, left.evaluate(columns, rows), right.evaluate(columns, rows), rows);
  }

  static ColumnVector compare(
      Relation relation, ColumnVector left, ColumnVector right, int[] rows) {
    // The results for less, equal and greater, from the lowest bit.
    int truthTable =
        switch (relation) {
          case LESS -> 0b001;
          case EQUAL -> 0b010;
          case GREATER -> 0b100;
          case LESS_OR_EQUAL -> 0b011;
          case NOT_EQUAL -> 0b101;
          case GREATER_OR_EQUAL -> 0b110;
        };
    int scaleDifference = right.getType().scale() - left.getType().scale();
    long leftFactor = Math.powExact(10L, Math.max(0, scaleDifference));
    long rightFactor = Math.powExact(10L, Math.max(0, -scaleDifference));
    long limit = VectorType.LIMIT / Math.max(leftFactor, rightFactor);
    ColumnVector result = Evaluator.createVector(ValueType.BOOLEAN, rows);
    for (int row : rows) {
      long leftValue = left.getPacked(row);
      long rightValue = right.getPacked(row);
      if (leftValue == NULL || rightValue == NULL) {
        result.setNull(row);
      } else {
        int order =
            Math.max(Math.abs(leftValue), Math.abs(rightValue)) < limit
                ? Long.compare(leftValue * leftFactor, rightValue * rightFactor)
                : Integer.signum(Values.compare(left.getValue(row), right.getValue(row)));
        result.setPacked(row, (truthTable >> (order + 1)) & 1);
      }
    }
    return result;
  }

  static Evaluator createBetween(Evaluator operand, Evaluator low, Evaluator high) {
    return (columns, rows) -> {
      ColumnVector values = operand.evaluate(columns, rows);
      return combine(
          compare(Relation.GREATER_OR_EQUAL, values, low.evaluate(columns, rows), rows),
          compare(Relation.LESS_OR_EQUAL, values, high.evaluate(columns, rows), rows),
          false,
          rows);
    };
  }

  static Evaluator createIn(Evaluator operand, Evaluator[] candidates) {
    Set<Object> constants = new TreeSet<>(Values::compare);
    List<Evaluator> nonConstants = new ArrayList<>();
    for (Evaluator candidate : candidates) {
      if (candidate instanceof Evaluator.Constant(var constant, _) && constant != null) {
        constants.add(constant);
      } else {
        nonConstants.add(candidate);
      }
    }
    return (columns, rows) -> {
      ColumnVector values = operand.evaluate(columns, rows);
      ColumnVector result = Evaluator.createVector(ValueType.BOOLEAN, rows);
      for (int row : rows) {
        result.setValue(
            row, values.getPacked(row) == NULL ? null : constants.contains(values.getValue(row)));
      }
      for (Evaluator candidate : nonConstants) {
        result =
            combine(
                result,
                compare(Relation.EQUAL, values, candidate.evaluate(columns, rows), rows),
                true,
                rows);
      }
      return result;
    };
  }
}
