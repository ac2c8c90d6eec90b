package io.retag.domain.expression;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.VectorType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A compiled expression, evaluated a column at a time. */
interface Evaluator {
  /**
   * Returns a vector whose values are defined at {@code rows}.
   *
   * @param columns the features, then the tags that are already computed
   * @param rows ascending, and at least one
   */
  ColumnVector evaluate(ColumnVector[] columns, int[] rows);

  /** Describes the branches taken for row 0; empty if the expression has no branches. */
  default String explainBranch(ColumnVector[] columns) {
    return "";
  }

  static ColumnVector createVector(ValueType type, int[] rows) {
    return new ColumnVector(VectorType.of(type), rows[rows.length - 1] + 1);
  }

  /**
   * Returns the rows whose packed value is {@code packedValue}, or with {@code equal} false, the
   * others.
   */
  static int[] selectRows(ColumnVector vector, int[] rows, long packedValue, boolean equal) {
    int[] selected = new int[rows.length];
    int inversion = equal ? 1 : 0;
    int count = 0;
    for (int row : rows) {
      selected[count] = row;
      // Branchless, to avoid mispredictions.
      long difference = vector.getPacked(row) ^ packedValue;
      count += (int) ((difference | -difference) >>> 63) ^ inversion;
    }
    return Arrays.copyOf(selected, count);
  }

  record Constant(@Nullable Object value, ColumnVector vector) implements Evaluator {
    Constant(@Nullable Object value) {
      this(value, ColumnVector.ofConstant(value));
    }

    @Override
    public ColumnVector evaluate(ColumnVector[] columns, int[] rows) {
      return vector;
    }
  }

  record ColumnReference(int index) implements Evaluator {
    @Override
    public ColumnVector evaluate(ColumnVector[] columns, int[] rows) {
      return columns[index];
    }
  }
}
