package io.retag.mysql.fragment;

import io.retag.mysql.catalog.Column;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tokens of a user-supplied SQL expression, and the columns that they name. It is not parsed
 * with a grammar, because the available parsers reject some valid MySQL.
 */
public final class SqlFragment {
  static final Set<String> ARITHMETIC_OPERATORS = Set.of("+", "-", "*", "/");

  private static final String IDENTIFIER = "`(?:[^`]++|``)++`|[\\w$\\P{ASCII}]++";
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<comment>/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+)",
              "(?<string>'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\")",
              "(?<number>(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?+(?![\\w$\\P{ASCII}]))",
              "(?<qualifier>(?:(?:%s)\\.)*+)(?<name>%1$s)".formatted(IDENTIFIER),
              "<=>|<=|>=|<>|!=|<<|>>|->>|->|&&|\\|\\||\\S"),
          Pattern.DOTALL);

  /** Replaces the tokens from the current one up to {@code endIndex}, exclusive. */
  record Replacement(int endIndex, String sql) {}

  /** A table, view or function that the fragment may refer to. */
  public record Reference(String schema, String name, boolean isFunction, boolean isQuoted) {}

  private final String text;
  private final boolean ansiQuotes;
  private final ColumnResolver resolver;
  private final List<Token> tokens = new ArrayList<>();

  /** For a parenthesis, the index of its counterpart; for any other token, its own index. */
  private final int[] counterparts;

  private final BitSet subqueryIndexes = new BitSet();

  /** For SQL that the server generated, or whose columns do not matter. */
  public SqlFragment(String text) {
    this(text, false, (_, _) -> Optional.empty());
  }

  /** With {@code ansiQuotes}, double quotes enclose a name instead of a string. */
  public SqlFragment(String text, boolean ansiQuotes, ColumnResolver resolver) {
    this.text = text;
    this.ansiQuotes = ansiQuotes;
    this.resolver = resolver;
    for (Matcher matcher = TOKEN.matcher(text); matcher.find(); ) {
      if (matcher.group("comment") == null) {
        tokens.add(createToken(matcher, ansiQuotes));
      }
    }
    counterparts = IntStream.range(0, tokens.size()).toArray();
    Deque<Integer> openIndexes = new ArrayDeque<>();
    for (int index = 0; index < tokens.size(); index++) {
      if (tokens.get(index).is("(")) {
        openIndexes.push(index);
      } else if (tokens.get(index).is(")") && !openIndexes.isEmpty()) {
        int openIndex = openIndexes.pop();
        counterparts[openIndex] = index;
        counterparts[index] = openIndex;
        if (tokens.get(openIndex + 1).isAnyOf(Set.of("select", "with"))) {
          subqueryIndexes.set(openIndex, index);
        }
      }
    }
  }

  private static Token createToken(Matcher matcher, boolean ansiQuotes) {
    String qualifier = matcher.group("name") == null ? "" : matcher.group("qualifier");
    String value = matcher.group().substring(qualifier.length());
    String quote = value.substring(0, 1);
    Token.Kind kind;
    if (matcher.group("string") != null) {
      kind = ansiQuotes && quote.equals("\"") ? Token.Kind.NAME : Token.Kind.STRING;
    } else if (matcher.group("name") != null) {
      kind = qualifier.isEmpty() && !quote.equals("`") ? Token.Kind.WORD : Token.Kind.NAME;
    } else {
      kind = matcher.group("number") != null ? Token.Kind.NUMBER : Token.Kind.SYMBOL;
    }
    if (kind != Token.Kind.SYMBOL && "'\"`".contains(quote)) {
      value = value.substring(1, value.length() - 1).replace(quote + quote, quote);
    }
    return new Token(kind, value, qualifier, matcher.start(), matcher.end());
  }

  public String getText() {
    return text;
  }

  /** The newline terminates a trailing line comment. */
  public String toSql() {
    return "(" + text + "\n)";
  }

  /** Returns the last part of a {@code qualifier} such as {@code shop.o.}; empty if it is "". */
  public static Optional<String> findLastName(String qualifier) {
    return new SqlFragment(qualifier.replaceFirst("\\.$", "")).streamNames().findFirst();
  }

  /** Streams a column per reference. May include one that a subquery's name only coincides with. */
  public Stream<Column> streamColumns() {
    return streamIndexes().mapToObj(this::findColumn).flatMap(Optional::stream);
  }

  /** Streams every identifier and keyword, without its qualifier. */
  public Stream<String> streamNames() {
    return tokens.stream().filter(Token::isName).map(Token::value);
  }

  public boolean containsName(String name) {
    return streamNames().anyMatch(name::equalsIgnoreCase);
  }

  /** Streams the names that precede a parenthesis, in lower case. */
  public Stream<String> streamFunctionNames() {
    return streamIndexes()
        .filter(this::isCall)
        .mapToObj(index -> getToken(index).value().toLowerCase(Locale.ROOT))
        .distinct();
  }

  /** Streams the called functions, built-in ones included, and the tables of FROM clauses. */
  public Stream<Reference> streamReferences(String defaultSchema) {
    BitSet tableIndexes = new BitSet();
    streamIndexes()
        .filter(index -> getToken(index).is("select"))
        .forEach(index -> markTables(index + 1, false, tableIndexes));
    return streamIndexes()
        .filter(index -> isCall(index) || tableIndexes.get(index))
        .mapToObj(index -> {
          Token token = getToken(index);
          String schema = findLastName(token.qualifier()).orElse(defaultSchema);
          return new Reference(
              schema, token.value(), isCall(index), token.kind() == Token.Kind.NAME);
        })
        .distinct();
  }

  /** Marks the table names from {@code fromIndex} to the end of its parentheses. */
  private void markTables(int fromIndex, boolean startsInFromClause, BitSet tableIndexes) {
    boolean inFromClause = startsInFromClause;
    for (int index = fromIndex;
        index < tokens.size() && !getToken(index).isAnyOf(Set.of(")", "select", ";"));
        index = getCounterpart(index) + 1) {
      Token token = getToken(index);
      boolean startsTable =
          inFromClause
              && getToken(index - 1).isAnyOf(Set.of("from", "join", "straight_join", ",", "("))
              && !getToken(index - 2).is("for");
      if (startsTable && token.is("(")) {
        markTables(index + 1, true, tableIndexes);
      } else if (startsTable && token.isName()) {
        tableIndexes.set(index);
      }
      inFromClause =
          token.is("from")
              || (inFromClause && !token.isAnyOf(Set.of("where", "group", "order", "limit")));
    }
  }

  public Stream<String> streamStrings() {
    return tokens.stream().filter(token -> token.kind() == Token.Kind.STRING).map(Token::value);
  }

  /** Whether it is a single column or literal, which MySQL returns without conversion. */
  public boolean isSingleToken() {
    return tokens.size() == 1;
  }

  public boolean hasArithmetic() {
    return tokens.stream().anyMatch(token -> token.isAnyOf(ARITHMETIC_OPERATORS));
  }

  int getTokenCount() {
    return tokens.size();
  }

  IntStream streamIndexes() {
    return IntStream.range(0, tokens.size());
  }

  Token getToken(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : Token.NONE;
  }

  /** Returns the text of the tokens from {@code fromIndex} up to {@code toIndex}, exclusive. */
  String getText(int fromIndex, int toIndex) {
    return fromIndex < toIndex
        ? text.substring(getToken(fromIndex).start(), getToken(toIndex - 1).end())
        : "";
  }

  int getCounterpart(int index) {
    return index >= 0 && index < counterparts.length ? counterparts[index] : index;
  }

  boolean isCall(int index) {
    return getToken(index).isName() && getToken(index + 1).is("(");
  }

  /** Whether the token is the first of the arguments of {@code function}. */
  boolean isFirstArgumentOf(int index, String function) {
    return getToken(index - 1).is("(") && getToken(index - 2).is(function);
  }

  /** Excludes a function, a variable, a cast's type, and a literal's prefix as in {@code b'1'}. */
  Optional<Column> findColumn(int index) {
    Token token = getToken(index);
    return !token.isName()
            || isCall(index)
            || getToken(index - 1).isAnyOf(Set.of("@", "as"))
            || getToken(index + 1).kind() == Token.Kind.STRING
        ? Optional.empty()
        : resolver.resolveColumn(token.qualifier(), token.value());
  }

  /** Like {@link #findColumn}, but empty in a subquery, where the name may be another table's. */
  Optional<Column> findOuterColumn(int index) {
    return findColumn(index).filter(_ -> !subqueryIndexes.get(index));
  }

  /** Applies {@code replacer} to each token index that no earlier replacement covers. */
  SqlFragment replaceTokens(IntFunction<Optional<Replacement>> replacer) {
    StringBuilder result = new StringBuilder();
    int offset = 0;
    int index = 0;
    while (index < tokens.size()) {
      Replacement replacement = replacer.apply(index).orElse(null);
      if (replacement == null) {
        index++;
      } else {
        result.append(text, offset, getToken(index).start()).append(replacement.sql());
        index = replacement.endIndex();
        offset = getToken(index - 1).end();
      }
    }
    return offset == 0
        ? this
        : new SqlFragment(result + text.substring(offset), ansiQuotes, resolver);
  }

  public boolean hasSubquery() {
    return streamIndexes()
        .anyMatch(index -> getToken(index).is("select") || getToken(index).is("table"));
  }
}
