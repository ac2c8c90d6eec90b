package io.retag.domain.expression;

import io.retag.domain.mistake.Mistakes;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of a tag. {@code is not null}, {@code not in} and {@code not between} are a
 * {@link Not} around the non-negated node.
 */
public sealed interface Expression {
  /** The canonical text: equal trees give equal text, and different trees different text. */
  default String toText() {
    return ExpressionFormatter.of(this);
  }

  /** The direct child nodes. */
  default List<Expression> operands() {
    return List.of();
  }

  /** A BigDecimal, String, Boolean, LocalDate or LocalDateTime; or null for NULL. */
  record Literal(@Nullable Object value) implements Expression {
    /** Parses {@code text} as a LocalDate or LocalDateTime; null if it is neither. */
    public static @Nullable Object parseTime(String text) {
      try {
        return text.length() <= 10
            ? LocalDate.parse(text)
            : LocalDateTime.parse(text.replace(' ', 'T'));
      } catch (DateTimeParseException _) {
        return null;
      }
    }
  }

  /** Resolves to the feature of this name if one exists, otherwise to the tag. */
  record Name(String name) implements Expression {}

  record Not(Expression operand) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(operand);
    }
  }

  record Negate(Expression operand) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(operand);
    }
  }

  record And(List<Expression> operands) implements Expression {}

  record Or(List<Expression> operands) implements Expression {}

  record Comparison(Relation relation, Expression left, Expression right) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(left, right);
    }
  }

  record Arithmetic(Operator operator, Expression left, Expression right) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(left, right);
    }
  }

  record IsNull(Expression operand) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(operand);
    }
  }

  record In(Expression operand, List<Expression> candidates) implements Expression {
    @Override
    public List<Expression> operands() {
      List<Expression> operands = new ArrayList<>(List.of(operand));
      operands.addAll(candidates);
      return operands;
    }
  }

  record Between(Expression operand, Expression low, Expression high) implements Expression {
    @Override
    public List<Expression> operands() {
      return List.of(operand, low, high);
    }
  }

  /** Each test is a value to compare with {@code subject}, or a condition if that is null. */
  record Case(@Nullable Expression subject, List<When> branches, @Nullable Expression otherwise)
      implements Expression {
    @Override
    public List<Expression> operands() {
      List<Expression> operands = new ArrayList<>();
      if (subject != null) {
        operands.add(subject);
      }
      for (When branch : branches) {
        operands.add(branch.test());
        operands.add(branch.result());
      }
      if (otherwise != null) {
        operands.add(otherwise);
      }
      return operands;
    }
  }

  record When(Expression test, Expression result) {}

  record Call(Builtin function, List<Expression> arguments) implements Expression {
    public Call {
      if (arguments.size() < function.minArgumentCount
          || arguments.size() > function.maxArgumentCount) {
        throw new Mistakes(
            "has the wrong number of arguments for " + function + ". Write " + function.usage);
      }
    }

    @Override
    public List<Expression> operands() {
      return arguments;
    }
  }

  enum Relation {
    EQUAL("="),
    NOT_EQUAL("<>"),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    GREATER(">"),
    GREATER_OR_EQUAL(">=");

    private final String symbol;

    Relation(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }
  }

  enum Operator {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    MODULO("%");

    private final String symbol;

    Operator(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }
  }

  /** The built-in functions. {@code toString()} returns the SQL name. */
  enum Builtin {
    IF(3, 3, "if(condition, then, else)."),
    COALESCE(1, Integer.MAX_VALUE, "coalesce(a, b, ...)."),
    ROUND(1, 2, "round(x) or round(x, digits)."),
    ABS(1, 1, "abs(x)."),
    LEAST(2, Integer.MAX_VALUE, "least(a, b, ...)."),
    GREATEST(2, Integer.MAX_VALUE, "greatest(a, b, ...)."),
    CONCAT(1, Integer.MAX_VALUE, "concat(a, b, ...)."),
    FLOOR(1, 1, "floor(x)."),
    CEIL(1, 1, "ceil(x)."),
    MOD(2, 2, "mod(x, divisor)."),
    LIKE(2, 2, "x like 'pattern'."),
    CONTAINS(2, 2, "contains(array, value)."),
    DATEDIFF(2, 2, "datediff(later, earlier)."),
    DATE_ADD(2, 2, "date_add(date, interval 7 day)."),
    DATE_SUB(2, 2, "date_sub(date, interval 7 day)."),
    YEAR(1, 1, "year(date)."),
    MONTH(1, 1, "month(date)."),
    DAY(1, 1, "day(date)."),
    AS_OF(0, 0, "as_of()."),
    PERCENTILE(2, 3, "percentile(feature, 0.8) or percentile(feature, 0.8, condition)."),
    NTILE(2, 3, "ntile(feature, 5) or ntile(feature, 5, condition)."),
    IN_TOP(2, 3, "in_top(feature, 1000) or in_top(feature, 1000, condition).");

    private final int minArgumentCount;
    private final int maxArgumentCount;
    private final String usage;

    Builtin(int minArgumentCount, int maxArgumentCount, String usage) {
      this.minArgumentCount = minArgumentCount;
      this.maxArgumentCount = maxArgumentCount;
      this.usage = usage;
    }

    /** Whether it compares a feature over all users, which takes a phase of its own. */
    public boolean ranksUsers() {
      return this == PERCENTILE || this == NTILE || this == IN_TOP;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
