package io.retag.domain.expression;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import java.util.StringJoiner;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** A compiled {@code case} or {@code if}. */
final class CaseEvaluator implements Evaluator {
  private final Expression.Case source;
  private final ValueType type;
  private final @Nullable Evaluator subject;
  private final Evaluator[] tests;
  private final Evaluator[] results;

  /** {@code results} has one more element than {@code tests}: the {@code else} result. */
  CaseEvaluator(
      Expression.Case source,
      ValueType type,
      @Nullable Evaluator subject,
      Evaluator[] tests,
      Evaluator[] results) {
    this.source = source;
    this.type = type;
    this.subject = subject;
    this.tests = tests;
    this.results = results;
  }

  @Override
  public ColumnVector evaluate(ColumnVector[] columns, int[] rows) {
    ColumnVector result = Evaluator.createVector(type, rows);
    partitionRows(
        columns,
        rows,
        (branchRows, branchIndex) ->
            result.copyRows(results[branchIndex].evaluate(columns, branchRows), branchRows));
    return result;
  }

  @Override
  public String explainBranch(ColumnVector[] columns) {
    StringJoiner explanation = new StringJoiner(", then ");
    partitionRows(
        columns,
        new int[] {0},
        (_, branchIndex) -> {
          explanation.add(describeBranch(branchIndex));
          String nestedExplanation = results[branchIndex].explainBranch(columns);
          if (!nestedExplanation.isEmpty()) {
            explanation.add(nestedExplanation);
          }
        });
    return explanation.toString();
  }

  /** Passes the rows of each branch that has any, with the branch's index. */
  private void partitionRows(ColumnVector[] columns, int[] rows, ObjIntConsumer<int[]> consumer) {
    ColumnVector subjectValues = subject == null ? null : subject.evaluate(columns, rows);
    int[] remaining = rows;
    for (int branchIndex = 0; branchIndex < tests.length && remaining.length > 0; branchIndex++) {
      ColumnVector matches = tests[branchIndex].evaluate(columns, remaining);
      if (subjectValues != null) {
        matches =
            PredicateEvaluators.compare(
                Expression.Relation.EQUAL, subjectValues, matches, remaining);
      }
      int[] matched = Evaluator.selectRows(matches, remaining, 1, true);
      if (matched.length > 0) {
        consumer.accept(matched, branchIndex);
        remaining = Evaluator.selectRows(matches, remaining, 1, false);
      }
    }
    if (remaining.length > 0) {
      consumer.accept(remaining, tests.length);
    }
  }

  private String describeBranch(int branchIndex) {
    if (branchIndex == tests.length) {
      return source.otherwise() == null ? "no branch matched" : "else";
    }
    Expression test = source.branches().get(branchIndex).test();
    if (source.subject() != null) {
      test = new Expression.Comparison(Expression.Relation.EQUAL, source.subject(), test);
    }
    return "when " + test.toText();
  }
}
