package io.retag.domain.expression;

import static io.retag.domain.expression.ExpressionFactory.createCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.domain.expression.Expression.Arithmetic;
import io.retag.domain.expression.Expression.Builtin;
import io.retag.domain.expression.Expression.Case;
import io.retag.domain.expression.Expression.Comparison;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.expression.Expression.Name;
import io.retag.domain.expression.Expression.Operator;
import io.retag.domain.expression.Expression.Relation;
import io.retag.domain.expression.Expression.When;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagRulesTest {
  private static final List<String> FEATURES = List.of("spend", "orders", "city");
  private static final Map<String, ValueType> TYPES =
      Map.of("spend", ValueType.NUMBER, "orders", ValueType.NUMBER, "city", ValueType.TEXT);

  private final Map<String, Expression> tags = new LinkedHashMap<>();

  @Test
  void storesTagsInFileOrderRegardlessOfDependencies() {
    tags.put(
        "tier", createCall(Builtin.IF, createName("_big"), new Literal("vip"), new Literal(null)));
    tags.put("_big", createGreaterThan("spend", createNumber("100")));
    tags.put("_unused", createName("city"));
    tags.put("spend", createName("spend"));

    assertThat(createRules().getStoredTags()).containsExactly("tier", "spend");
    assertThat(createRules().getUsedFeatures()).containsExactly("spend");
    assertThat(evaluate("100.50")).containsExactly("vip", new BigDecimal("100.5"));
    assertThat(evaluate(null)).containsExactly(null, null);
  }

  @Test
  void explainsEachTagByItsBranch() {
    When big = new When(createGreaterThan("spend", createNumber("500.0")), new Literal("high"));
    tags.put("taken", new Case(null, List.of(big), null));
    tags.put(
        "fallen",
        new Case(createName("city"), List.of(new When(new Literal("x"), createNumber("1"))), null));
    tags.put(
        "nested",
        createCall(
            Builtin.IF,
            createName("_any"),
            new Case(null, List.of(big), null),
            createName("city")));
    tags.put(
        "other",
        createCall(Builtin.IF, createName("orders"), createNumber("1"), createNumber("2")));
    tags.put("_any", createGreaterThan("spend", createNumber("0")));
    TagProgram program = createRules().compile(FEATURES, TYPES, Map.of(), LocalDate.EPOCH);

    assertThat(program.explain(createRow("600", null)))
        .containsExactly(
            new TagExplanation("taken", "high", "when spend > 500"),
            new TagExplanation("fallen", null, "no branch matched"),
            new TagExplanation("nested", "high", "when _any, then when spend > 500"),
            new TagExplanation("other", new BigDecimal("2"), "else"),
            new TagExplanation("_any", true, "spend > 0"));
  }

  @Test
  void samplesOnlyUsersMatchingPercentileCondition() {
    tags.put("_buyer", createGreaterThan("orders", createNumber("0")));
    tags.put("top", createGreaterThan("spend", createPercentile("0.80", createName("_buyer"))));
    tags.put("same", createGreaterThan("spend", createPercentile("0.8", createName("_buyer"))));
    tags.put("half", createGreaterThan("spend", createPercentile("0.5", createName("_buyer"))));

    List<Percentile> percentiles = createRules().getPercentiles();
    assertThat(percentiles)
        .extracting(Percentile::key)
        .containsExactly("percentile(spend, 0.5, _buyer)", "percentile(spend, 0.8, _buyer)");
    assertThat(percentiles).extracting(Percentile::sampleKey).containsOnly("spend where _buyer");
    assertThat(percentiles.get(0).featuresUsed()).containsExactlyInAnyOrder("spend", "orders");

    TagProgram program =
        createRules()
            .compile(
                FEATURES, TYPES, Map.of(percentiles.get(1).key(), BigDecimal.TEN), LocalDate.EPOCH);
    assertThat(evaluateSample(program, percentiles.get(0), createRow("7", "1")))
        .containsExactly(new BigDecimal(7));
    assertThat(evaluateSample(program, percentiles.get(0), createRow("7", "0"))).isEmpty();
    assertThat(evaluateSample(program, percentiles.get(0), createRow("7", null))).isEmpty();
    assertThat(evaluateSample(program, percentiles.get(0), createRow(null, "1"))).isEmpty();
    assertThat(evaluate(program, createRow("11", "1"))).containsExactly(true, true, null);
  }

  @Test
  void rejectsNestedPercentiles() {
    tags.put("_big", createGreaterThan("spend", createPercentile("0.5", new Literal(true))));
    tags.put("top", createPercentile("0.5", createName("_big")));

    assertThat(createRules().check(TYPES))
        .singleElement()
        .asString()
        .contains("tags.top", "one pass");
  }

  @Test
  void reportsCycleOnceWithPath() {
    tags.put("entry", createName("a"));
    tags.put("a", createName("b"));
    tags.put("b", createName("a"));

    assertThat(createRules().check(TYPES))
        .singleElement()
        .asString()
        .contains("tags.a", "a -> b -> a");
  }

  @Test
  void defersTypeCheckUntilFeatureTypeIsKnown() {
    tags.put("far", createGreaterThan("city", createNumber("3")));

    assertThat(createRules().check(Map.of("city", ValueType.UNKNOWN))).isEmpty();
    assertThat(createRules().check(TYPES)).singleElement().asString().contains("\"city\" is text");
    assertThatThrownBy(() -> createRules().compile(FEATURES, TYPES, Map.of(), LocalDate.EPOCH))
        .isInstanceOf(Mistakes.class);
  }

  @Test
  void evaluatesMaximumLengthDependencyChain() {
    for (int i = TagRules.MAX_TAG_COUNT - 1; i > 0; i--) {
      tags.put(
          "t" + i,
          new Arithmetic(Operator.ADD, createName("t" + (i - 1)), createName("t" + (i - 1))));
    }
    tags.put("t0", createName("spend"));

    assertThat(evaluate("1")[TagRules.MAX_TAG_COUNT - 11]).isEqualTo(new BigDecimal("1024"));
  }

  @Test
  void rejectsExponentialValueGrowthThroughHelperTags() {
    tags.put("_n0", createName("spend"));
    tags.put("_s0", createName("city"));
    for (int i = 0; i < 8; i++) {
      tags.put(
          "_n" + (i + 1),
          new Arithmetic(Operator.MULTIPLY, createName("_n" + i), createName("_n" + i)));
      tags.put(
          "_s" + (i + 1), createCall(Builtin.CONCAT, createName("_s" + i), createName("_s" + i)));
    }

    assertThat(createRules().check(TYPES))
        .extracting(Mistake::place)
        .containsExactly("tags._n8", "tags._s8");
  }

  @ParameterizedTest
  @CsvSource({
    "2.5, 0, 3",
    "-2.5, 0, -3",
    "1250, -2, 1300",
    "1.005, 2, 1.01",
    "1.5, 99999999999, 1.5",
    "1.5, -99999999999, 0"
  })
  void roundsHalfAwayFromZero(String value, String digits, BigDecimal expected) {
    tags.put("rounded", createCall(Builtin.ROUND, createName("spend"), createNumber(digits)));

    assertThat(evaluate(value)).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({"2, 3, 0.666666666666667", "18446744073709551614, 2, 9223372036854775807", "1, 0,"})
  void dividesWithoutLosingDigits(String dividend, String divisor, BigDecimal expected) {
    tags.put("ratio", new Arithmetic(Operator.DIVIDE, createName("spend"), createNumber(divisor)));

    assertThat(evaluate(dividend)[0]).isEqualTo(expected);
  }

  @Test
  void concatFormatsNumberInStoredForm() {
    tags.put("label", createCall(Builtin.CONCAT, new Literal("¥"), createName("spend")));

    assertThat(evaluate("10.50")).containsExactly("¥10.5");
    assertThat(evaluate("100.00")).containsExactly("¥100");
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 0", "-0.1, 1", "1.1, 1"})
  void requiresPercentileFractionBetweenZeroAndOne(String p, int expectedMistakeCount) {
    tags.put("cut", createPercentile(p, new Literal(true)));
    assertThat(createRules().check(TYPES)).hasSize(expectedMistakeCount);
  }

  @Test
  void limitsPercentileCount() {
    for (int i = 0; i < TagRules.MAX_PERCENTILE_COUNT; i++) {
      tags.put(
          "cut" + i, createCall(Builtin.PERCENTILE, createName("spend"), BigDecimal.valueOf(i, 3)));
    }
    assertThat(createRules().check(TYPES)).isEmpty();

    tags.put("another", createPercentile("1", new Literal(true)));
    assertThat(createRules().check(TYPES)).singleElement().asString().contains("Use fewer");
  }

  private TagRules createRules() {
    return new TagRules(tags, TYPES.keySet());
  }

  private Object[] evaluate(String spend) {
    return evaluate(
        createRules().compile(FEATURES, TYPES, Map.of(), LocalDate.EPOCH), createRow(spend, null));
  }

  private static Object[] evaluate(TagProgram program, List<ColumnVector> row) {
    return program.evaluate(row, 1).stream()
        .map(tag -> ValueFormat.JSON.convert(tag.getNullableValue(0)))
        .toArray();
  }

  private static List<BigDecimal> evaluateSample(
      TagProgram program, Percentile percentile, List<ColumnVector> row) {
    List<BigDecimal> sample = new ArrayList<>();
    program.evaluateSample(percentile, row, 1, sample::add);
    return sample;
  }

  private static List<ColumnVector> createRow(String spend, String orders) {
    return Stream.of(spend, orders)
        .map(text -> ColumnVector.ofConstant(text == null ? null : new BigDecimal(text)))
        .toList();
  }

  private static Expression createPercentile(String p, Expression condition) {
    return createCall(Builtin.PERCENTILE, createName("spend"), createNumber(p), condition);
  }

  private static Expression createGreaterThan(String name, Expression limit) {
    return new Comparison(Relation.GREATER, createName(name), limit);
  }

  private static Expression createName(String name) {
    return new Name(name);
  }

  private static Expression createNumber(String text) {
    return new Literal(new BigDecimal(text));
  }
}
