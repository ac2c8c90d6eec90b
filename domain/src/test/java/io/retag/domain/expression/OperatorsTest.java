package io.retag.domain.expression;

import static io.retag.domain.expression.ExpressionFactory.createCall;
import static io.retag.domain.expression.ExpressionFactory.createComparison;
import static io.retag.domain.expression.ExpressionFactory.createIn;
import static io.retag.domain.expression.ExpressionFactory.createLiteral;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.domain.expression.Expression.And;
import io.retag.domain.expression.Expression.Arithmetic;
import io.retag.domain.expression.Expression.Between;
import io.retag.domain.expression.Expression.Builtin;
import io.retag.domain.expression.Expression.Case;
import io.retag.domain.expression.Expression.IsNull;
import io.retag.domain.expression.Expression.Negate;
import io.retag.domain.expression.Expression.Not;
import io.retag.domain.expression.Expression.Operator;
import io.retag.domain.expression.Expression.Or;
import io.retag.domain.expression.Expression.Relation;
import io.retag.domain.expression.Expression.When;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ColumnVector;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL's truth tables and conversions. An empty cell is NULL. */
class OperatorsTest {
  private static final LocalDate DAY = LocalDate.of(2026, 1, 31);

  private static Object evaluate(Expression expression) {
    return new TagCompiler(Map.of(), LocalDate.EPOCH)
        .compile(expression)
        .evaluator()
        .evaluate(new ColumnVector[0], new int[] {0})
        .getNullableValue(0);
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, true, true, false",
    "true, false, false, true, false",
    "false, false, false, false, true",
    "true, , , true, false",
    ", false, false, ,",
    ", , , ,"
  })
  void appliesThreeValuedLogic(Boolean a, Boolean b, Boolean and, Boolean or, Boolean notA) {
    assertThat(evaluate(new And(List.of(createLiteral(a), createLiteral(b))))).isEqualTo(and);
    assertThat(evaluate(new Or(List.of(createLiteral(a), createLiteral(b))))).isEqualTo(or);
    assertThat(evaluate(new Not(createLiteral(a)))).isEqualTo(notA);
    assertThat(evaluate(new IsNull(createLiteral(a)))).isEqualTo(a == null);
  }

  @ParameterizedTest
  @CsvSource({
    "EQUAL, false, true, false",
    "NOT_EQUAL, true, false, true",
    "LESS, true, false, false",
    "LESS_OR_EQUAL, true, true, false",
    "GREATER, false, false, true",
    "GREATER_OR_EQUAL, false, true, true"
  })
  void evaluatesComparisons(
      Relation relation, boolean whenLess, boolean whenEqual, boolean whenGreater) {
    assertThat(Stream.of(1, 2, 3, null).map(x -> evaluate(createComparison(x, relation, 2))))
        .containsExactly(whenLess, whenEqual, whenGreater, null);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 3, true, true",
    "3, 1, 3, true, true",
    "2, 1, 3, true, false",
    "0, 1, 3, false, false",
    "4, 1, 3, false, false",
    ", 1, 3, ,",
    "3, , 3, , true",
    "4, , 3, false,",
    "2, 1, , ,"
  })
  void evaluatesBetweenAndIn(
      Integer x, Integer low, Integer high, Boolean expectedBetween, Boolean expectedIn) {
    assertThat(evaluate(new Between(createLiteral(x), createLiteral(low), createLiteral(high))))
        .isEqualTo(expectedBetween);
    assertThat(evaluate(createIn(x, low, high))).isEqualTo(expectedIn);
    assertThat(evaluate(createIn(x, createCall(Builtin.ABS, low), createCall(Builtin.ABS, high))))
        .isEqualTo(expectedIn);
  }

  @ParameterizedTest
  @CsvSource({"1, 2, 1, 2, 1", "2, 1, 1, 2, 2", ", 2, , , 2", ", , , ,"})
  void evaluatesLeastGreatestAndCoalesce(
      BigDecimal a, BigDecimal b, BigDecimal least, BigDecimal greatest, BigDecimal first) {
    assertThat(evaluate(createCall(Builtin.LEAST, a, b))).isEqualTo(least);
    assertThat(evaluate(createCall(Builtin.GREATEST, a, b))).isEqualTo(greatest);
    assertThat(evaluate(createCall(Builtin.COALESCE, a, b))).isEqualTo(first);
  }

  @ParameterizedTest
  @CsvSource({"1, one", "2, two", "3, other", ", other"})
  void simpleCaseComparesSubjectAndNeverMatchesNull(Integer subject, String expected) {
    List<When> branches =
        List.of(
            new When(createLiteral(null), createLiteral("null")),
            new When(createLiteral(1), createLiteral("one")),
            new When(createLiteral(2), createLiteral("two")));
    assertThat(evaluate(new Case(createLiteral(subject), branches, createLiteral("other"))))
        .isEqualTo(expected);
  }

  @Test
  void coercesBetweenBooleansAndNumbers() {
    assertThat(
            evaluate(new Arithmetic(Operator.SUBTRACT, createLiteral(false), createLiteral(true))))
        .hasToString("-1");
    assertThat(Stream.of(0, -2).map(x -> evaluate(new Not(createLiteral(x)))))
        .containsExactly(true, false);
    assertThat(evaluate(createComparison(true, Relation.EQUAL, 1))).isEqualTo(true);
    assertThat(evaluate(createCall(Builtin.ROUND, new BigDecimal("2.5")))).hasToString("3");
  }

  @Test
  void coercesDateToDateTimeAtMidnight() {
    assertThat(Stream.of(DAY.atStartOfDay(), "2026-01-31", "2026-01-31 00:00:00"))
        .allMatch(
            equivalent -> evaluate(createComparison(DAY, Relation.EQUAL, equivalent)).equals(true));
    assertThat(evaluate(createCall(Builtin.COALESCE, DAY, "2026-02-01"))).isEqualTo(DAY);
    assertThat(evaluate(createCall(Builtin.COALESCE, "2026-02-01", "text")))
        .isEqualTo("2026-02-01");
    assertThat(evaluate(createCall(Builtin.CONCAT, true, false, " ", DAY.atTime(8, 0))))
        .isEqualTo("10 2026-01-31 08:00:00");
  }

  @Test
  void preservesFractionDigitsOfLargeQuotient() {
    assertThat(
            (BigDecimal)
                evaluate(
                    new Arithmetic(
                        Operator.DIVIDE, createLiteral(new BigDecimal("1e20")), createLiteral(3))))
        .asString()
        .startsWith("33333333333333333333.33");
  }

  @Test
  void reportsTypeErrorsWithHints() {
    Map.of(
            new Negate(createLiteral("a")),
            "use concat",
            new Negate(createLiteral(DAY)),
            "datediff(as_of(), x)",
            new Not(createLiteral("a")),
            "needs a condition",
            createComparison(DAY, Relation.EQUAL, "soon"),
            "Write a date as",
            createComparison(1, Relation.EQUAL, "1"),
            "quote text literals",
            createCall(Builtin.PERCENTILE, "a", 1),
            "needs a number for percentile",
            createCall(Builtin.PERCENTILE, 1, 1, "a"),
            "needs a condition")
        .forEach((invalidExpression, expectedHint) ->
            assertThatThrownBy(() -> evaluate(invalidExpression))
                .isInstanceOf(Mistakes.class)
                .hasMessageContaining(expectedHint));
  }
}
