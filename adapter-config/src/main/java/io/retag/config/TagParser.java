package io.retag.config;

import io.retag.domain.expression.Expression;
import io.retag.domain.expression.Expression.Builtin;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.expression.Expression.Operator;
import io.retag.domain.expression.Expression.Relation;
import io.retag.domain.mistake.Mistakes;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;

/** Converts JSqlParser's tree, whose nodes are typed as Object here, to an {@link Expression}. */
final class TagParser {
  private static final int MAX_TREE_DEPTH = 250;
  private static final int MAX_DIGITS = 65;
  private static final Map<String, Builtin> FUNCTIONS = new LinkedHashMap<>();

  static {
    for (Builtin function : Builtin.values()) {
      FUNCTIONS.put(function.toString(), function);
    }
    FUNCTIONS.remove("like");
    FUNCTIONS.put("ifnull", Builtin.COALESCE);
    FUNCTIONS.put("ceiling", Builtin.CEIL);
  }

  private final MaskedExpression masked;
  private final UnaryOperator<String> nameResolver;
  private int depth;

  private TagParser(MaskedExpression masked, UnaryOperator<String> nameResolver) {
    this.masked = masked;
    this.nameResolver = nameResolver;
  }

  /**
   * Throws {@link Mistakes} with a message that the caller prefixes with the expression's name.
   *
   * @param nameResolver maps a name to its declared spelling
   */
  static Expression parse(String text, UnaryOperator<String> nameResolver) {
    MaskedExpression masked = new MaskedExpression(text);
    return new TagParser(masked, nameResolver).convertExpression(masked.parse());
  }

  private Expression convertExpression(Object node) {
    return switch (node) {
      case AndExpression _, OrExpression _ -> convertLogicalChain((BinaryExpression) node);
      case NotExpression not -> new Expression.Not(convertExpression(not.getExpression()));
      case ComparisonOperator comparison -> convertComparison(comparison);
      case IsNullExpression test ->
          negateIf(test.isNot(), new Expression.IsNull(convertOperand(test.getLeftExpression())));
      case IsBooleanExpression test -> {
        Expression operand = negateIf(!test.isTrue(), convertOperand(test.getLeftExpression()));
        yield new Expression.Call(
            Builtin.IF, List.of(operand, new Literal(!test.isNot()), new Literal(test.isNot())));
      }
      case Between range ->
          negateIf(
              range.isNot(),
              new Expression.Between(
                  convertOperand(range.getLeftExpression()),
                  convertOperand(range.getBetweenExpressionStart()),
                  convertOperand(range.getBetweenExpressionEnd())));
      case LikeExpression like ->
          negateIf(
              like.isNot(),
              new Expression.Call(
                  Builtin.LIKE,
                  List.of(
                      convertOperand(like.getLeftExpression()),
                      convertOperand(like.getRightExpression()))));
      case InExpression in -> {
        if (!(in.getRightExpression() instanceof ParenthesedExpressionList<?> list)
            || list.isEmpty()) {
          throw new Mistakes("needs a list after \"in\". Write it as x in (1, 2).");
        }
        yield negateIf(
            in.isNot(),
            new Expression.In(convertOperand(in.getLeftExpression()), convertAll(list)));
      }
      case null, default -> convertOperand(node);
    };
  }

  private Expression convertComparison(ComparisonOperator comparison) {
    String symbol = comparison.getStringExpression().replace("!=", "<>");
    for (Relation relation : Relation.values()) {
      if (relation.symbol().equals(symbol)) {
        return new Expression.Comparison(
            relation,
            convertOperand(comparison.getLeftExpression()),
            convertOperand(comparison.getRightExpression()));
      }
    }
    throw createOperandError();
  }

  // A chain is a left-deep tree, so it is traversed iteratively to bound the stack depth.
  private Expression convertLogicalChain(BinaryExpression chain) {
    Deque<Object> terms = new ArrayDeque<>();
    Object left = chain;
    while (chain.getClass().isInstance(left)) {
      terms.push(((BinaryExpression) left).getRightExpression());
      left = ((BinaryExpression) left).getLeftExpression();
    }
    terms.push(left);
    return chain instanceof OrExpression
        ? new Expression.Or(convertAll(terms))
        : new Expression.And(convertAll(terms));
  }

  /**
   * Rejects an unparenthesized condition, because JSqlParser and MySQL differ on its precedence.
   */
  private Expression convertOperand(Object node) {
    if (++depth > MAX_TREE_DEPTH) {
      throw new Mistakes(
          "chains more than " + MAX_TREE_DEPTH + " operations. Move a part into a helper tag.");
    }
    Expression value = convertOperandNode(node);
    depth--;
    return value;
  }

  private Expression convertOperandNode(Object node) {
    return switch (node) {
      case Column column -> convertPlaceholder(column.getColumnName());
      case NullValue _ -> new Literal(null);
      case BooleanValue booleanValue -> new Literal(booleanValue.getValue());
      case ParenthesedExpressionList<?> list when list.size() == 1 ->
          convertExpression(list.get(0));
      case SignedExpression signed when signed.getSign() == '+' ->
          convertOperand(signed.getExpression());
      case SignedExpression signed -> {
        Expression operand = convertOperand(signed.getExpression());
        yield operand instanceof Literal(BigDecimal number)
            ? new Literal(number.negate())
            : new Expression.Negate(operand);
      }
      case CaseExpression caseExpression -> convertCase(caseExpression);
      case Function call -> convertCall(call);
      case BinaryExpression binary -> convertArithmetic(binary);
      case null, default -> throw createOperandError();
    };
  }

  private Expression convertArithmetic(BinaryExpression binary) {
    for (Operator operator : Operator.values()) {
      if (operator.symbol().equals(binary.getStringExpression())) {
        return new Expression.Arithmetic(
            operator,
            convertOperand(binary.getLeftExpression()),
            convertOperand(binary.getRightExpression()));
      }
    }
    throw createOperandError();
  }

  private static Mistakes createOperandError() {
    return new Mistakes(
        "has an invalid operand where a single value is expected. Put a condition in parentheses, as in (a > 1) + (b > 1).");
  }

  private Expression convertCase(CaseExpression caseExpression) {
    Object subject = caseExpression.getSwitchExpression();
    Object otherwise = caseExpression.getElseExpression();
    List<Expression.When> branches = new ArrayList<>();
    for (WhenClause when : caseExpression.getWhenClauses()) {
      branches.add(
          new Expression.When(
              convertExpression(when.getWhenExpression()),
              convertExpression(when.getThenExpression())));
    }
    return new Expression.Case(
        subject == null ? null : convertExpression(subject),
        List.copyOf(branches),
        otherwise == null ? null : convertExpression(otherwise));
  }

  private Expression convertCall(Function call) {
    String name = masked.getToken(call.getName()).text().toLowerCase(Locale.ROOT);
    Builtin function = FUNCTIONS.get(name);
    if (function == null) {
      throw new Mistakes(
          "calls \"%s\", which is not a tag function.%s Sums, counts and MySQL's other functions go in a feature."
              .formatted(
                  NameSuggester.truncate(name),
                  NameSuggester.formatSuggestion(name, FUNCTIONS.keySet())));
    } else if (call.getNamedParameters() != null
        || call.getKeywordArguments() != null
        || call.getChainedParameters() != null) {
      throw new Mistakes(
          "has unexpected tokens in " + name + "(...). Put commas between its arguments.");
    }
    return new Expression.Call(
        function, call.getParameters() == null ? List.of() : convertAll(call.getParameters()));
  }

  private Expression convertPlaceholder(String placeholder) {
    SqlToken token = masked.getToken(placeholder);
    return switch (token.kind()) {
      case NUMBER -> new Literal(parseNumber(token.text()));
      case STRING ->
          new Literal(
              masked.isTimeLiteral(placeholder) ? parseTime(token.unquote()) : token.unquote());
      case QUOTED_NAME -> new Expression.Name(nameResolver.apply(token.unquote()));
      default -> new Expression.Name(nameResolver.apply(token.text()));
    };
  }

  private static BigDecimal parseNumber(String text) {
    if (text.length() <= 2 * MAX_DIGITS && !text.matches(".*[eE][-+]?\\d{4,}")) {
      BigDecimal number = new BigDecimal(text);
      if (number.scale() <= MAX_DIGITS && number.precision() - number.scale() <= MAX_DIGITS) {
        return number;
      }
    }
    throw new Mistakes(
        "has a number with more than %d digits before or after the point. Shorten %s"
            .formatted(MAX_DIGITS, NameSuggester.truncate(text)));
  }

  private static Object parseTime(String text) {
    Object time = Literal.parseTime(text);
    if (time == null) {
      throw new Mistakes(
          "has '%s', which is not a date. Write '2026-01-31' or '2026-01-31 08:00:00'."
              .formatted(NameSuggester.truncate(text)));
    }
    return time;
  }

  private List<Expression> convertAll(Collection<?> nodes) {
    List<Expression> expressions = new ArrayList<>();
    for (Object node : nodes) {
      expressions.add(convertExpression(node));
    }
    return List.copyOf(expressions);
  }

  private static Expression negateIf(boolean negated, Expression expression) {
    return negated ? new Expression.Not(expression) : expression;
  }
}
