package io.retag.config;

import static java.util.Objects.requireNonNull;

import io.retag.domain.mistake.Mistakes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;

/**
 * A tag's text with each name and literal replaced by a numbered placeholder. JSqlParser accepts
 * many dialects; masking prevents it from parsing a feature name as a keyword, unescaping a string
 * differently from MySQL, or backtracking through grammar that tags do not support.
 */
final class MaskedExpression {
  private static final int MAX_DEPTH = 50;
  private static final Set<String> SYNTAX_TOKENS =
      Set.of(
          "and or not in between is null true false case when then else end ( ) , + - * / % = <> != < <= > >="
              .split(" "));
  private static final Pattern OPERAND_END = Pattern.compile("v\\d+|\\)|end|null|true|false");
  private static final Map<String, String> SYNTAX_HINTS =
      Map.of(
          "==", "Write \"=\".",
          "&&", "Write \"and\".",
          "||", "Write \"or\", or concat(a, b) to concatenate text.",
          "!", "Write \"not\".",
          ";", "Remove it.");

  private final List<SqlToken> tokens = new ArrayList<>();
  private final NavigableMap<Integer, Integer> tokenIndexByColumn = new TreeMap<>();
  private final StringBuilder maskedText = new StringBuilder();

  MaskedExpression(String text) {
    for (SqlToken token : SqlToken.tokenize(text)) {
      if (!token.isBlank()) {
        tokens.add(token);
      }
    }
    if (tokens.isEmpty()) {
      throw new Mistakes("is empty. Write an expression, such as orders > 0.");
    }
    int depth = 0;
    int negationCount = 0;
    Set<Integer> openSubjectDepths = new HashSet<>();
    Set<Integer> intervalKeywords = findIntervalKeywords();
    boolean followsOperand = false;
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      depth += token.is("(") || token.is("case") ? 1 : 0;
      depth -= token.is(")") || token.is("end") ? 1 : 0;
      negationCount = token.is("not") ? negationCount + 1 : 0;
      if (depth > MAX_DEPTH || negationCount > 3) {
        throw new Mistakes(
            "nests more than " + MAX_DEPTH + " levels deep. Move a part into a helper tag.");
      }
      if (!startsTimeLiteral(i) && !intervalKeywords.contains(i)) {
        tokenIndexByColumn.put(maskedText.length() + 1, i);
        if (token.is("when") && openSubjectDepths.remove(depth)) {
          maskedText.append(") ");
        }
        // Anywhere else, these two words are names.
        String mask =
            followsOperand && token.is("like")
                ? "like"
                : followsOperand && token.is("mod") ? "%" : maskToken(token, i);
        followsOperand = OPERAND_END.matcher(mask).matches() || (followsOperand && token.is("not"));
        maskedText.append(mask).append(' ');
        if (startsCaseSubject(i)) {
          openSubjectDepths.add(depth);
          maskedText.append("( ");
        }
      }
    }
  }

  /**
   * Returns the indexes of {@code interval} and {@code day} in each call of date_add or date_sub,
   * which the parser does not need.
   */
  private Set<Integer> findIntervalKeywords() {
    Set<Integer> keywords = new HashSet<>();
    for (int start = 0; start + 1 < tokens.size(); start++) {
      if ((tokens.get(start).is("date_add") || tokens.get(start).is("date_sub"))
          && tokens.get(start + 1).is("(")) {
        int comma = -1;
        int end = start + 1;
        for (int depth = 1; depth > 0 && ++end < tokens.size(); ) {
          depth += tokens.get(end).is("(") ? 1 : tokens.get(end).is(")") ? -1 : 0;
          comma = depth == 1 && tokens.get(end).is(",") ? end : comma;
        }
        if (comma < 0
            || end - comma < 4
            || !tokens.get(comma + 1).is("interval")
            || !tokens.get(end - 1).is("day")) {
          throw new Mistakes(
              "has the wrong arguments for %s. Write %1$s(date, interval 7 day); the only unit is day."
                  .formatted(tokens.get(start).text()));
        }
        keywords.addAll(List.of(comma + 1, end - 1));
      }
    }
    return keywords;
  }

  /** Parses on the calling thread, in a single attempt. */
  net.sf.jsqlparser.expression.Expression parse() {
    CCJSqlParser parser = CCJSqlParserUtil.newParser(maskedText.toString());
    try {
      var tree = parser.Expression();
      if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
        throw createSyntaxError(parser.getToken(1));
      }
      return tree;
    } catch (ParseException e) {
      throw createSyntaxError(e.currentToken == null ? parser.getToken(1) : e.currentToken.next);
    }
  }

  SqlToken getToken(String placeholder) {
    return tokens.get(parseTokenIndex(placeholder));
  }

  /**
   * Returns whether {@code placeholder} is the string of {@code date '…'} or {@code timestamp '…'}.
   */
  boolean isTimeLiteral(String placeholder) {
    return parseTokenIndex(placeholder) > 0 && startsTimeLiteral(parseTokenIndex(placeholder) - 1);
  }

  private static int parseTokenIndex(String placeholder) {
    if (!placeholder.startsWith("v")) {
      throw new Mistakes(
          "has \"%s\" where a value is expected. If it is a name, write it in backquotes."
              .formatted(placeholder));
    }
    return Integer.parseInt(placeholder.substring(1));
  }

  // JSqlParser parses the "case" of "case -x when" as a column, unless the subject is in
  // parentheses.
  private boolean startsCaseSubject(int i) {
    return tokens.get(i).is("case") && i + 1 < tokens.size() && !tokens.get(i + 1).is("when");
  }

  private boolean startsTimeLiteral(int i) {
    return (tokens.get(i).is("date") || tokens.get(i).is("timestamp"))
        && i + 1 < tokens.size()
        && tokens.get(i + 1).kind() == SqlToken.Kind.STRING;
  }

  private static String maskToken(SqlToken token, int index) {
    String lowerCaseText = token.text().toLowerCase(Locale.ROOT);
    if (SYNTAX_TOKENS.contains(lowerCaseText)) {
      return lowerCaseText;
    } else if (token.kind() != SqlToken.Kind.SYMBOL) {
      return "v" + index;
    }
    String hint =
        lowerCaseText.charAt(0) < 128
            ? "The operators are + - * / % = <> < <= > >=; a feature's x may use any of MySQL's."
            : "Type quotes, commas, parentheses and operators in ASCII.";
    throw new Mistakes(
        "has \"%s\", which tag expressions do not support. %s"
            .formatted(lowerCaseText, SYNTAX_HINTS.getOrDefault(lowerCaseText, hint)));
  }

  private Mistakes createSyntaxError(Token token) {
    if (token.kind == CCJSqlParserConstants.EOF) {
      return new Mistakes("ends unexpectedly. Check for a missing value, \")\" or \"end\".");
    }
    int tokenIndex = requireNonNull(tokenIndexByColumn.floorEntry(token.beginColumn)).getValue();
    StringJoiner context = new StringJoiner(" ");
    for (SqlToken contextToken :
        tokens.subList(Math.max(0, tokenIndex - 3), Math.min(tokens.size(), tokenIndex + 3))) {
      context.add(NameSuggester.truncate(contextToken.text()));
    }
    return new Mistakes(
        "has a syntax error at \"%s\", in \"%s\". Check for a misspelled keyword, a missing operand, or comparisons that need \"and\" or parentheses."
            .formatted(NameSuggester.truncate(tokens.get(tokenIndex).text()), context));
  }
}
