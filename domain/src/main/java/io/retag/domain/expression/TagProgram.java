package io.retag.domain.expression;

import static java.util.Objects.requireNonNull;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The compiled tags. Thread-safe. Features are passed in their order at compilation; those omitted
 * at the end are NULL.
 */
public final class TagProgram {
  /** Computes one tag into {@code columns[columnIndex]}. */
  record Step(
      String tag, Expression source, ValueType type, int columnIndex, Evaluator evaluator) {}

  /** A percentile's feature and condition, and the steps that the condition depends on. */
  record Sampler(Evaluator feature, List<Step> steps, Evaluator condition) {}

  private static final ColumnVector NULLS = ColumnVector.ofConstant(null);

  private final int columnCount;
  private final List<Step> stepsInFileOrder;
  private final int[] storedIndexes;
  private final List<Step> requiredSteps;
  private final Map<String, Sampler> samplers;

  TagProgram(
      int columnCount,
      List<Step> stepsInFileOrder,
      List<Step> storedSteps,
      List<Step> requiredSteps,
      Map<String, Sampler> samplers) {
    this.columnCount = columnCount;
    this.stepsInFileOrder = stepsInFileOrder;
    this.storedIndexes = storedSteps.stream().mapToInt(Step::columnIndex).toArray();
    this.requiredSteps = requiredSteps;
    this.samplers = samplers;
  }

  /** Returns the type of each tag by name. */
  public Map<String, ValueType> getTypes() {
    return stepsInFileOrder.stream().collect(Collectors.toMap(Step::tag, Step::type));
  }

  /**
   * Returns the tags of {@code rowCount} users, at least one, in the order of {@link
   * TagRules#getStoredTags()}.
   */
  public List<ColumnVector> evaluate(List<ColumnVector> features, int rowCount) {
    ColumnVector[] columns = executeSteps(requiredSteps, features, listRows(rowCount));
    List<ColumnVector> tags = new ArrayList<>(storedIndexes.length);
    for (int columnIndex : storedIndexes) {
      tags.add(columns[columnIndex]);
    }
    return tags;
  }

  /**
   * Passes {@code consumer} the values that {@code rowCount} users, at least one, contribute to the
   * percentile's sample.
   */
  public void evaluateSample(
      Percentile percentile,
      List<ColumnVector> features,
      int rowCount,
      Consumer<BigDecimal> consumer) {
    Sampler sampler = requireNonNull(samplers.get(percentile.sampleKey()));
    int[] rows = listRows(rowCount);
    ColumnVector[] columns = executeSteps(sampler.steps(), features, rows);
    ColumnVector values = sampler.feature().evaluate(columns, rows);
    for (int row :
        Evaluator.selectRows(sampler.condition().evaluate(columns, rows), rows, 1, true)) {
      if (values.getNullableValue(row) instanceof BigDecimal value) {
        consumer.accept(value);
      }
    }
  }

  /** Explains every tag of the first row, including helper tags, in file order. */
  public List<TagExplanation> explain(List<ColumnVector> features) {
    ColumnVector[] columns =
        executeSteps(
            stepsInFileOrder.stream().sorted(Comparator.comparingInt(Step::columnIndex)).toList(),
            features,
            listRows(1));
    List<TagExplanation> explanations = new ArrayList<>();
    for (Step step : stepsInFileOrder) {
      String branch = step.evaluator().explainBranch(columns);
      String reason = branch.isEmpty() ? step.source().toText() : branch;
      explanations.add(
          new TagExplanation(
              step.tag(),
              ValueFormat.JSON.convert(columns[step.columnIndex()].getNullableValue(0)),
              reason));
    }
    return explanations;
  }

  private static int[] listRows(int rowCount) {
    int[] rows = new int[rowCount];
    Arrays.setAll(rows, row -> row);
    return rows;
  }

  private ColumnVector[] executeSteps(List<Step> steps, List<ColumnVector> features, int[] rows) {
    ColumnVector[] columns = features.toArray(new ColumnVector[columnCount]);
    Arrays.fill(columns, features.size(), columnCount, NULLS);
    for (Step step : steps) {
      columns[step.columnIndex()] = step.evaluator().evaluate(columns, rows);
    }
    return columns;
  }
}
