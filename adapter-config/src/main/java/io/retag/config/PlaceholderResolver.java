package io.retag.config;

import io.retag.application.settings.Secrets;
import io.retag.domain.mistake.Mistakes;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces <code>${NAME}</code> and <code>${NAME:default}</code>; <code>$${NAME}</code> escapes.
 */
final class PlaceholderResolver {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$(\\$?)\\{([A-Za-z_][\\w.-]{0,200}+)(?::([^}]{0,2000}+))?}");
  private static final Pattern UPPER_CASE_NAME = Pattern.compile("[A-Z_][A-Z0-9_]*");
  private static final Pattern UPPER_CASE_PLACEHOLDER =
      Pattern.compile("\\$\\$?\\{" + UPPER_CASE_NAME + "(?::[^}]{0,2000}+)?}");

  /** Also matches the shell's {@code $NAME}. */
  private static final Pattern VARIABLE_REFERENCE =
      Pattern.compile("\\$(?:\\{\\s*+([A-Za-z_][\\w.-]*+)|([A-Za-z]\\w*+))");

  private final Function<String, @Nullable String> variables;

  PlaceholderResolver(Function<String, @Nullable String> variables) {
    this.variables = variables;
  }

  /** {@code key} is the setting's path, which determines whether an error may name a variable. */
  String resolveInText(String key, String text) {
    return replacePlaceholders(
        text,
        match -> {
          // Part of a literal password may resemble a placeholder.
          boolean isPrintable =
              UPPER_CASE_PLACEHOLDER.matcher(text.strip()).matches()
                  || Secrets.redact(key + "=" + text).contains(match.group());
          return resolvePlaceholder(match, isPrintable, UnaryOperator.identity());
        });
  }

  /**
   * Data in a string literal may resemble a placeholder, so only upper-case names are resolved
   * there, and their values are escaped. What counts as a placeholder depends on the file only,
   * never on the environment.
   */
  String resolveInSql(String sql) {
    if (!sql.contains("$")) {
      return sql;
    }
    StringBuilder out = new StringBuilder();
    StringBuilder unquoted = new StringBuilder();
    for (SqlToken token : SqlToken.tokenize(sql)) {
      if (token.kind() == SqlToken.Kind.STRING || token.kind() == SqlToken.Kind.COMMENT) {
        out.append(resolveInUnquotedSql(unquoted.toString()));
        unquoted.setLength(0);
        out.append(token.isBlank() ? token.text() : resolveInSqlString(token.text()));
      } else {
        unquoted.append(token.text());
      }
    }
    return out.append(resolveInUnquotedSql(unquoted.toString())).toString();
  }

  /** Returns whether {@code text} resolves to blank text, other than by <code>${NAME:}</code>. */
  boolean isImplicitlyEmpty(String text) {
    List<MatchResult> placeholders = PLACEHOLDER.matcher(text).results().toList();
    return PLACEHOLDER.matcher(text).replaceAll("").isBlank()
        && placeholders.stream().allMatch(this::resolvesToBlank)
        && (placeholders.isEmpty()
            || !placeholders.stream().allMatch(PlaceholderResolver::hasBlankDefault));
  }

  private boolean resolvesToBlank(MatchResult placeholder) {
    String value = variables.apply(placeholder.group(2));
    return placeholder.group(1).isEmpty()
        && (value == null ? hasBlankDefault(placeholder) : value.isBlank());
  }

  private static boolean hasBlankDefault(MatchResult placeholder) {
    return placeholder.group(3) != null && placeholder.group(3).isBlank();
  }

  private String resolveInUnquotedSql(String sql) {
    return replacePlaceholders(
        sql, match -> resolvePlaceholder(match, true, PlaceholderResolver::endComment));
  }

  /** A comment at the end of a variable's value must not extend over the SQL that follows it. */
  private static String endComment(String sql) {
    boolean endsInComment =
        (sql.contains("--") || sql.contains("#"))
            && SqlToken.tokenize(sql).getLast().kind() == SqlToken.Kind.COMMENT
            && !sql.endsWith("*/");
    return endsInComment ? sql + "\n" : sql;
  }

  private String resolveInSqlString(String literal) {
    String quote = literal.substring(0, 1);
    String content = literal.substring(1, literal.length() - 1);
    rejectUnresolvedVariables(content);
    if (UPPER_CASE_PLACEHOLDER.matcher(content).matches() && isImplicitlyEmpty(content)) {
      throw new Mistakes(
          "reads %s, which is empty. Set it, or write ${NAME:} if it may be empty."
              .formatted(content));
    }
    return replacePlaceholders(
        literal,
        match -> {
          String name = match.group(2);
          if (!UPPER_CASE_NAME.matcher(name).matches()) {
            return match.group();
          } else if (match.group(1).isEmpty()
              && variables.apply(name) == null
              && match.group().matches("[^:]*:-\\p{L}.*")) {
            throw new Mistakes(
                "has %s, whose default would start with \"-\". Write a default as ${%s:default}."
                    .formatted(match.group(), name));
          }
          return resolvePlaceholder(match, true, value -> escapeSqlString(name, value, quote));
        });
  }

  private static String escapeSqlString(String name, String value, String quote) {
    if (value.endsWith("\r") || value.endsWith("\n")) {
      throw new Mistakes(
          "reads the environment variable %s, which ends with a line break. Remove it; a file with CRLF line endings adds one."
              .formatted(name));
    }
    return value.replace("\\", "\\\\").replace(quote, quote + quote);
  }

  private void rejectUnresolvedVariables(String sqlString) {
    String text = UPPER_CASE_PLACEHOLDER.matcher(sqlString).replaceAll(" ");
    for (MatchResult reference : VARIABLE_REFERENCE.matcher(text).results().toList()) {
      String name = reference.group(reference.group(1) == null ? 2 : 1);
      if (variables.apply(name) != null) {
        throw new Mistakes(
            "names the environment variable %s inside a SQL string, where only ${NAME} in capitals is replaced. Set and write ${%s}; for the text itself, split it after the $, as in concat('$', '{%s}')."
                .formatted(name, name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_"), name));
      }
    }
  }

  private static String replacePlaceholders(String text, Function<MatchResult, String> resolver) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(resolver.apply(match)));
  }

  /** {@code escaper} applies to the variable's value, and not to the default. */
  private String resolvePlaceholder(
      MatchResult match, boolean isPrintable, UnaryOperator<String> escaper) {
    String value = variables.apply(match.group(2));
    String defaultValue = match.group(3);
    String name = isPrintable ? match.group(2) : "NAME";
    String subject =
        isPrintable
            ? "reads the environment variable " + name
            : "has a ${NAME} that reads an environment variable";
    if (!match.group(1).isEmpty()) {
      return match.group().substring(1);
    } else if (defaultValue != null && defaultValue.contains("${")) {
      throw new Mistakes(subject + ", with another variable in its default. Use one variable.");
    } else if (value != null && value.indexOf('\uFFFD') >= 0) {
      // The JVM decodes the environment with the locale's charset, which is ASCII under cron.
      throw new Mistakes(
          subject
              + ", which has characters that this locale cannot decode. Set it in UTF-8, and set LC_ALL=C.UTF-8.");
    } else if (value != null) {
      return escaper.apply(value);
    } else if (defaultValue != null) {
      return defaultValue;
    }
    throw new Mistakes(
        "%s, which is not set. Set it, or give a default as ${%s:default}. For the text itself, write $${%s}."
            .formatted(subject, name, name));
  }
}
