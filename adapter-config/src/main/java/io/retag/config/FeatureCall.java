package io.retag.config;

import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.mistake.Mistakes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A feature's {@code value}, such as {@code top(category, 3, amount)}. */
record FeatureCall(
    AggregateFunction aggregate, @Nullable String argument, int topCount, @Nullable String weight) {
  private static final int MAX_TOP_COUNT = 100;
  private static final Map<String, AggregateFunction> FUNCTIONS = new LinkedHashMap<>();

  static {
    for (AggregateFunction aggregate : AggregateFunction.values()) {
      if (aggregate != AggregateFunction.COUNT_DISTINCT) {
        FUNCTIONS.put(aggregate.name().toLowerCase(Locale.ROOT), aggregate);
      }
    }
  }

  static FeatureCall parse(String text) {
    List<SqlToken> tokens = SqlToken.tokenize(SqlFragmentValidator.validateExpression(text));
    int openIndex = tokens.size() > 1 && tokens.get(1).isBlank() ? 2 : 1;
    if (tokens.size() <= openIndex || !tokens.get(openIndex).is("(")) {
      throw new Mistakes(
          "must be a function, such as count(*) or sum(amount). For a profile's column, write max(column).");
    }
    String name = tokens.get(0).text().toLowerCase(Locale.ROOT);
    AggregateFunction aggregate = FUNCTIONS.get(name);
    if (aggregate == null) {
      throw new Mistakes(
          "calls \"%s\", which is not a feature function.%s"
              .formatted(
                  NameSuggester.truncate(name),
                  NameSuggester.formatSuggestion(name, FUNCTIONS.keySet())));
    } else if (findClosingParenthesis(tokens, openIndex) != tokens.size() - 1) {
      throw new Mistakes(
          "has trailing text after %s(...). A feature is one function call: compute the rest in a tag."
              .formatted(name));
    }
    List<SqlToken> argumentTokens =
        new ArrayList<>(tokens.subList(openIndex + 1, tokens.size() - 1));
    if (!argumentTokens.isEmpty() && argumentTokens.get(0).isBlank()) {
      argumentTokens.remove(0);
    }
    if (!argumentTokens.isEmpty() && argumentTokens.get(0).is("distinct")) {
      if (aggregate != AggregateFunction.COUNT) {
        throw new Mistakes("uses distinct, which only count accepts. Remove it.");
      }
      argumentTokens.remove(0);
      aggregate = AggregateFunction.COUNT_DISTINCT;
    }
    return fromArguments(name, aggregate, SqlFragmentValidator.splitAtCommas(argumentTokens));
  }

  private static FeatureCall fromArguments(
      String name, AggregateFunction aggregate, List<String> arguments) {
    boolean allExpressions = !arguments.contains("") && !arguments.contains("*");
    return switch (aggregate) {
      case ACTIVE_DAYS, LONGEST_STREAK, CURRENT_STREAK, DAYS_SINCE_FIRST, DAYS_SINCE_LAST -> {
        requireArguments(arguments.equals(List.of("")), name + "(), which uses the source's time");
        yield new FeatureCall(aggregate, null, 0, null);
      }
      case MOST_FREQUENT -> {
        requireArguments(
            allExpressions && arguments.size() <= 2,
            "most_frequent(x) or most_frequent(x, weight)");
        yield new FeatureCall(
            aggregate, arguments.getFirst(), 0, arguments.size() > 1 ? arguments.get(1) : null);
      }
      case TOP -> {
        String usage = "top(x, n) or top(x, n, weight), with n from 1 to " + MAX_TOP_COUNT;
        requireArguments(allExpressions && (arguments.size() == 2 || arguments.size() == 3), usage);
        int count = arguments.get(1).matches("\\d{1,9}") ? Integer.parseInt(arguments.get(1)) : 0;
        requireArguments(count >= 1 && count <= MAX_TOP_COUNT, usage);
        yield new FeatureCall(
            aggregate, arguments.get(0), count, arguments.size() > 2 ? arguments.get(2) : null);
      }
      default -> {
        boolean countsRows = aggregate == AggregateFunction.COUNT && arguments.equals(List.of("*"));
        requireArguments(
            countsRows || (allExpressions && arguments.size() == 1),
            name.equals("count") ? "count(*), count(x) or count(distinct x)" : name + "(x)");
        yield new FeatureCall(aggregate, countsRows ? null : arguments.get(0), 0, null);
      }
    };
  }

  private static void requireArguments(boolean valid, String usage) {
    if (!valid) {
      throw new Mistakes("has the wrong arguments. Write " + usage + ".");
    }
  }

  private static int findClosingParenthesis(List<SqlToken> balancedTokens, int openIndex) {
    int index = openIndex;
    int depth = 1;
    while (depth > 0) {
      SqlToken token = balancedTokens.get(++index);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
    return index;
  }
}
