package io.retag.domain.expression;

import io.retag.domain.expression.Expression.And;
import io.retag.domain.expression.Expression.Arithmetic;
import io.retag.domain.expression.Expression.Between;
import io.retag.domain.expression.Expression.Call;
import io.retag.domain.expression.Expression.Case;
import io.retag.domain.expression.Expression.Comparison;
import io.retag.domain.expression.Expression.In;
import io.retag.domain.expression.Expression.IsNull;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.expression.Expression.Name;
import io.retag.domain.expression.Expression.Negate;
import io.retag.domain.expression.Expression.Not;
import io.retag.domain.expression.Expression.Operator;
import io.retag.domain.expression.Expression.Or;
import io.retag.domain.expression.Expression.When;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Formats an expression on one line. Fingerprints hash this text, so a format change prevents
 * unfinished runs from resuming.
 */
final class ExpressionFormatter {
  private static final int OR = 0;
  private static final int AND = 1;
  private static final int NOT = 2;
  private static final int PREDICATE = 3;
  private static final int SUM = 4;
  private static final int PRODUCT = 5;
  private static final int SIGN = 6;
  private static final int ATOM = 7;

  private static final Pattern UNQUOTED_NAME =
      Pattern.compile(
          "(?!(?i:and|or|not|in|between|is|null|true|false|case|when|then|else|end)$)"
              + "[\\p{L}_][\\p{L}\\p{N}_]*");

  private final StringBuilder out = new StringBuilder();

  static String of(Expression expression) {
    return new ExpressionFormatter().appendExpression(expression, OR).out.toString();
  }

  /** Returns the text in double quotes, truncated for an error message. */
  static String formatQuoted(Expression expression) {
    String text = of(expression);
    return '"' + (text.length() > 60 ? text.substring(0, 57) + "..." : text) + '"';
  }

  private ExpressionFormatter appendExpression(Expression expression, int minPrecedence) {
    int precedence = getPrecedence(expression);
    if (precedence < minPrecedence) {
      return appendText("(").appendExpression(expression, OR).appendText(")");
    }
    return switch (expression) {
      case Literal(var value) -> appendText(formatLiteral(value));
      case Name(String name) ->
          appendText(
              UNQUOTED_NAME.matcher(name).matches() ? name : '`' + name.replace("`", "``") + '`');
      case Not(var operand) ->
          precedence == NOT
              ? appendText("not ").appendExpression(operand, SUM)
              : appendPredicate(operand, "not ");
      case Negate(var operand) -> appendText("-").appendExpression(operand, ATOM);
      case And(var operands) -> appendList(operands, " and ", precedence + 1);
      case Or(var operands) -> appendList(operands, " or ", precedence + 1);
      case Comparison(var relation, var left, var right) ->
          appendExpression(left, SUM)
              .appendText(" " + relation.symbol() + " ")
              .appendExpression(right, SUM);
      case Arithmetic(var operator, var left, var right) ->
          appendExpression(left, precedence)
              .appendText(" " + operator.symbol() + " ")
              .appendExpression(right, precedence + 1);
      case Case caseExpression -> appendCase(caseExpression);
      case Call(var function, var arguments) ->
          switch (function) {
            case LIKE -> appendList(arguments, " like ", SUM);
            case DATE_ADD, DATE_SUB ->
                appendText(function + "(")
                    .appendList(arguments, ", interval ", OR)
                    .appendText(" day)");
            default -> appendText(function + "(").appendList(arguments, ", ", OR).appendText(")");
          };
      case IsNull _, In _, Between _ -> appendPredicate(expression, "");
    };
  }

  private ExpressionFormatter appendPredicate(Expression expression, String negationPrefix) {
    appendExpression(expression.operands().get(0), SUM);
    return switch (expression) {
      case In(_, var candidates) ->
          appendText(" " + negationPrefix + "in (")
              .appendList(candidates, ", ", OR)
              .appendText(")");
      case Between(_, var low, var high) ->
          appendText(" " + negationPrefix + "between ")
              .appendList(List.of(low, high), " and ", SUM);
      default -> appendText(" is " + negationPrefix + "null");
    };
  }

  private ExpressionFormatter appendCase(Case caseExpression) {
    appendText("case");
    if (caseExpression.subject() != null) {
      appendText(" ").appendExpression(caseExpression.subject(), OR);
    }
    for (When branch : caseExpression.branches()) {
      appendText(" when ")
          .appendExpression(branch.test(), OR)
          .appendText(" then ")
          .appendExpression(branch.result(), OR);
    }
    if (caseExpression.otherwise() != null) {
      appendText(" else ").appendExpression(caseExpression.otherwise(), OR);
    }
    return appendText(" end");
  }

  private ExpressionFormatter appendList(
      List<Expression> items, String separator, int minPrecedence) {
    for (int i = 0; i < items.size(); i++) {
      appendText(i == 0 ? "" : separator).appendExpression(items.get(i), minPrecedence);
    }
    return this;
  }

  private ExpressionFormatter appendText(String text) {
    out.append(text);
    return this;
  }

  private static String formatLiteral(@Nullable Object value) {
    return switch (value) {
      case String text ->
          "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'";
      case BigDecimal number -> number.stripTrailingZeros().toPlainString();
      case LocalDate date -> "date '" + ScalarFunctions.toText(date) + "'";
      case LocalDateTime time -> "timestamp '" + ScalarFunctions.toText(time) + "'";
      case null, default -> String.valueOf(value);
    };
  }

  private static int getPrecedence(Expression expression) {
    return switch (expression) {
      case Or _ -> OR;
      case And _ -> AND;
      case Not(var operand) -> hasNegatedForm(operand) ? PREDICATE : NOT;
      case Comparison _, IsNull _, In _, Between _ -> PREDICATE;
      case Arithmetic(var operator, _, _) ->
          operator == Operator.ADD || operator == Operator.SUBTRACT ? SUM : PRODUCT;
      case Literal(BigDecimal number) when number.signum() < 0 -> SIGN;
      case Negate _ -> SIGN;
      case Call call when call.function() == Expression.Builtin.LIKE -> PREDICATE;
      case Literal _, Name _, Case _, Call _ -> ATOM;
    };
  }

  private static boolean hasNegatedForm(Expression expression) {
    return expression instanceof IsNull
        || expression instanceof In
        || expression instanceof Between;
  }
}
