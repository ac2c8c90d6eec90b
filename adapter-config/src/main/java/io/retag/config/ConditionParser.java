package io.retag.config;

import io.retag.domain.expression.Expression;
import io.retag.domain.mistake.Mistakes;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/** Parses a condition on stored tags, in the tag expression language. */
public final class ConditionParser {
  private ConditionParser() {}

  /** Does not resolve names: the caller validates them against its tags. */
  public static Expression parse(String text) {
    return parse(text, name -> name);
  }

  /** Each name must match one of {@code tags}, case-insensitively unless that is ambiguous. */
  public static Expression parseWithTags(Collection<String> tags, String text) {
    Expression condition = parse(text, name -> resolveTagName(name, tags));
    try {
      return TagLinter.check(text, condition);
    } catch (Mistakes e) {
      throw new Mistakes("the condition " + e.getMessage());
    }
  }

  private static String resolveTagName(String name, Collection<String> tags) {
    List<String> matchingTags = tags.stream().filter(name::equalsIgnoreCase).toList();
    if (matchingTags.size() != 1 && !matchingTags.contains(name)) {
      throw new Mistakes(
          "uses \"%s\", which is not a stored tag.%s Enclose a text literal in single quotes."
              .formatted(NameSuggester.truncate(name), NameSuggester.formatSuggestion(name, tags)));
    }
    return matchingTags.size() == 1 ? matchingTags.get(0) : name;
  }

  private static Expression parse(String text, UnaryOperator<String> nameResolver) {
    try {
      Expression condition = TagParser.parse(text, nameResolver);
      rejectPercentile(condition);
      return condition;
    } catch (Mistakes e) {
      throw new Mistakes("the condition " + e.getMessage());
    }
  }

  private static void rejectPercentile(Expression expression) {
    if (expression instanceof Expression.Call call && call.function().ranksUsers()) {
      throw new Mistakes(
          "uses "
              + call.function()
              + ", which is allowed only in a tag. Define a tag with it, and use that tag in the condition.");
    }
    expression.operands().forEach(ConditionParser::rejectPercentile);
  }
}
