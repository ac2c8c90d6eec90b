package io.retag.domain.expression;

import io.retag.domain.expression.Expression.And;
import io.retag.domain.expression.Expression.Arithmetic;
import io.retag.domain.expression.Expression.Between;
import io.retag.domain.expression.Expression.Call;
import io.retag.domain.expression.Expression.Case;
import io.retag.domain.expression.Expression.Comparison;
import io.retag.domain.expression.Expression.IsNull;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.expression.Expression.Name;
import io.retag.domain.expression.Expression.Negate;
import io.retag.domain.expression.Expression.Not;
import io.retag.domain.expression.Expression.Operator;
import io.retag.domain.expression.Expression.Or;
import io.retag.domain.expression.Expression.When;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Type-checks an expression and compiles it to evaluators in one traversal. */
final class TagCompiler {
  private static final int MAX_TERM_COUNT = 200;

  private final Map<String, TypedExpression> definitions = new HashMap<>();
  private final Map<String, BigDecimal> thresholds;

  private final LocalDate asOf;

  TagCompiler(Map<String, BigDecimal> thresholds, LocalDate asOf) {
    this.asOf = asOf;
    this.thresholds = thresholds;
  }

  /** The first definition of a name takes precedence, so features are defined before tags. */
  void defineName(String name, ValueType type, Evaluator evaluator, int termCount) {
    definitions.putIfAbsent(name, new TypedExpression(new Name(name), type, evaluator, termCount));
  }

  /** Throws {@link Mistakes} with a message that the caller prefixes with "tag NAME". */
  TypedExpression compile(Expression expression) {
    TypedExpression typed = compileNode(expression);
    if (typed.termCount() > MAX_TERM_COUNT) {
      throw new Mistakes(
          "multiplies or concatenates more than %d values, including those in the tags that it uses. Simplify %s."
              .formatted(MAX_TERM_COUNT, ExpressionFormatter.formatQuoted(expression)));
    }
    return typed;
  }

  private TypedExpression compileNode(Expression expression) {
    return switch (expression) {
      case Literal(var value) -> TypedExpression.ofLiteral(expression, value);
      case Name(String name) -> resolveName(name);
      case Case caseExpression -> compileCase(caseExpression, caseExpression);
      case Call call -> compileCall(call);
      case Negate(var operand) -> {
        TypedExpression value = compile(operand);
        Evaluator evaluator =
            ValueEvaluators.createFunction(
                ValueType.NUMBER, x -> ((BigDecimal) x[0]).negate(), value.toNumber());
        yield new TypedExpression(expression, ValueType.NUMBER, evaluator, value.termCount());
      }
      case Arithmetic arithmetic -> compileArithmetic(arithmetic);
      default ->
          new TypedExpression(
              expression,
              ValueType.BOOLEAN,
              compilePredicate(expression, compileAll(expression.operands())),
              1);
    };
  }

  private TypedExpression resolveName(String name) {
    TypedExpression definition = definitions.get(name);
    if (definition == null) {
      throw new Mistakes("uses \"" + name + "\", which is not a feature or a tag.");
    }
    return definition;
  }

  private TypedExpression compileArithmetic(Arithmetic arithmetic) {
    List<TypedExpression> operands = compileAll(arithmetic.operands());
    Operator operator = arithmetic.operator();
    boolean multiplicative = operator == Operator.MULTIPLY || operator == Operator.DIVIDE;
    Evaluator evaluator =
        ValueEvaluators.createArithmetic(
            operator, operands.get(0).toNumber(), operands.get(1).toNumber());
    return new TypedExpression(
        arithmetic,
        ValueType.NUMBER,
        evaluator,
        multiplicative ? sumTermCounts(operands) : getMaxTermCount(operands));
  }

  private static Evaluator compilePredicate(Expression expression, List<TypedExpression> operands) {
    return switch (expression) {
      case Not _ ->
          PredicateEvaluators.createComparison(
              Expression.Relation.EQUAL,
              operands.get(0).toCondition(),
              new Evaluator.Constant(false));
      case And _ -> PredicateEvaluators.createLogical(toConditions(operands), false);
      case Or _ -> PredicateEvaluators.createLogical(toConditions(operands), true);
      case IsNull _ -> PredicateEvaluators.createIsNull(operands.get(0).evaluator());
      default -> {
        Evaluator[] evaluators = convertAll(operands, findComparisonType(operands));
        yield switch (expression) {
          case Comparison(var relation, _, _) ->
              PredicateEvaluators.createComparison(relation, evaluators[0], evaluators[1]);
          case Between _ ->
              PredicateEvaluators.createBetween(evaluators[0], evaluators[1], evaluators[2]);
          default ->
              PredicateEvaluators.createIn(
                  evaluators[0], Arrays.copyOfRange(evaluators, 1, evaluators.length));
        };
      }
    };
  }

  private TypedExpression compileCase(Expression source, Case caseExpression) {
    List<TypedExpression> tests = new ArrayList<>();
    List<TypedExpression> results = new ArrayList<>();
    for (When branch : caseExpression.branches()) {
      tests.add(compile(branch.test()));
      results.add(compile(branch.result()));
    }
    results.add(compile(Objects.requireNonNullElse(caseExpression.otherwise(), new Literal(null))));
    ValueType type = TypedExpression.findCommonType(results, "has branches of");
    Evaluator evaluator;
    if (caseExpression.subject() == null) {
      evaluator =
          new CaseEvaluator(
              caseExpression, type, null, toConditions(tests), convertAll(results, type));
    } else {
      tests.add(0, compile(caseExpression.subject()));
      Evaluator[] compared = convertAll(tests, findComparisonType(tests));
      Evaluator[] values = Arrays.copyOfRange(compared, 1, compared.length);
      evaluator =
          new CaseEvaluator(caseExpression, type, compared[0], values, convertAll(results, type));
    }
    return new TypedExpression(source, type, evaluator, getMaxTermCount(results));
  }

  private TypedExpression compileCall(Call call) {
    List<Expression> arguments = call.arguments();
    return switch (call.function()) {
      case IF ->
          compileCase(
              call,
              new Case(
                  null, List.of(new When(arguments.get(0), arguments.get(1))), arguments.get(2)));
      case COALESCE -> {
        List<TypedExpression> values = compileAll(arguments);
        ValueType type = TypedExpression.findCommonType(values, "gives coalesce");
        yield new TypedExpression(
            call,
            type,
            ValueEvaluators.createCoalesce(type, convertAll(values, type)),
            getMaxTermCount(values));
      }
      case LEAST -> compileExtremum(call, Values::compare);
      case GREATEST -> compileExtremum(call, Collections.reverseOrder(Values::compare));
      case AS_OF -> TypedExpression.ofLiteral(call, asOf);
      case PERCENTILE, NTILE, IN_TOP -> compileRanking(call);
      default -> new FunctionCompiler(call, compileAll(arguments)).compile();
    };
  }

  private TypedExpression compileRanking(Call call) {
    TypedExpression feature = compile(call.arguments().getFirst());
    if (feature.type() != ValueType.NUMBER && feature.type() != ValueType.UNKNOWN) {
      throw new Mistakes(
          "needs a number for %s, but %s.".formatted(call.function(), feature.describeType()));
    }
    Evaluator condition = compile(RankingCall.getCondition(call)).toCondition();
    List<BigDecimal> bounds =
        new RankingCall(call)
            .listThresholds().keySet().stream()
                .flatMap(key -> Stream.ofNullable(thresholds.get(key)))
                .toList();
    if (call.function() == Expression.Builtin.PERCENTILE) {
      return new TypedExpression(
          call,
          ValueType.NUMBER,
          new Evaluator.Constant(bounds.isEmpty() ? null : bounds.getFirst()),
          1);
    }
    boolean isNtile = call.function() == Expression.Builtin.NTILE;
    ValueType type = isNtile ? ValueType.NUMBER : ValueType.BOOLEAN;
    Function<BigDecimal, Object> ranker =
        isNtile
            ? value -> BigDecimal.valueOf(1 + countLess(bounds, value))
            : value -> bounds.isEmpty() || value.compareTo(bounds.getFirst()) >= 0;
    return new TypedExpression(
        call,
        type,
        ValueEvaluators.createFunction(
            type,
            x -> (Boolean) x[1] ? ranker.apply((BigDecimal) x[0]) : null,
            feature.evaluator(),
            condition),
        1);
  }

  private static int countLess(List<BigDecimal> ascending, BigDecimal value) {
    int count = 0;
    while (count < ascending.size() && ascending.get(count).compareTo(value) < 0) {
      count++;
    }
    return count;
  }

  private TypedExpression compileExtremum(Call call, Comparator<Object> order) {
    List<TypedExpression> values = compileAll(call.arguments());
    ValueType type = findComparisonType(values);
    return new TypedExpression(
        call,
        type,
        ValueEvaluators.createFunction(
            type, x -> Collections.min(Arrays.asList(x), order), convertAll(values, type)),
        getMaxTermCount(values));
  }

  private List<TypedExpression> compileAll(List<Expression> expressions) {
    List<TypedExpression> compiled = new ArrayList<>();
    for (Expression expression : expressions) {
      compiled.add(compile(expression));
    }
    return compiled;
  }

  private static ValueType findComparisonType(List<TypedExpression> values) {
    return TypedExpression.findCommonType(
        values.stream().map(TypedExpression::requireScalar).toList(), "compares");
  }

  private static Evaluator[] convertAll(List<TypedExpression> values, ValueType type) {
    return values.stream().map(value -> value.convertTo(type)).toArray(Evaluator[]::new);
  }

  private static Evaluator[] toConditions(List<TypedExpression> values) {
    return values.stream().map(TypedExpression::toCondition).toArray(Evaluator[]::new);
  }

  private static int getMaxTermCount(List<TypedExpression> values) {
    return values.stream().mapToInt(TypedExpression::termCount).max().orElse(1);
  }

  private static int sumTermCounts(List<TypedExpression> values) {
    return values.stream().mapToInt(TypedExpression::termCount).sum();
  }
}
