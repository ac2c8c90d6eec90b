package io.retag.bootstrap;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.config.ConditionParser;
import io.retag.domain.expression.Expression;
import io.retag.domain.expression.TagProgram;
import io.retag.domain.expression.TagRules;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import io.retag.domain.value.VectorType;
import io.retag.mysql.TestDatabase;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Differential test: parses and evaluates random tag expressions, and compares the stored values
 * with MySQL's results.
 */
class ExpressionsAgreeWithMysqlTest {
  private static final List<String> FEATURES = List.of("i", "n", "s", "d", "t");
  private static final Map<String, ValueType> TYPES =
      Map.of(
          "i", ValueType.NUMBER,
          "n", ValueType.NUMBER,
          "s", ValueType.TEXT,
          "d", ValueType.DATE,
          "t", ValueType.DATETIME);
  private static final List<String> TEXTS =
      List.of("a", "A", "b", "", "ab", "a%", "a_b", "it's", "高", "ｚ", "😀");
  private static final List<String> DATES = List.of("2025-12-31", "2026-01-01", "2026-01-02");

  private final Random random = new Random(20_261_220);

  @Test
  void randomExpressionsMatchMysqlResults() {
    List<Object[]> users = Stream.generate(this::generateUser).limit(30).toList();
    List<ColumnVector> features =
        IntStream.range(0, FEATURES.size()).mapToObj(index -> toVector(users, index)).toList();
    try (TestDatabase database = TestDatabase.create()) {
      database.execute(
          "CREATE TABLE f (id SERIAL, i INT, n DECIMAL(6,2), s VARCHAR(9) COLLATE utf8mb4_bin, d DATE, t DATETIME)",
          "INSERT INTO f (i, n, s, d, t) VALUES "
              + users.stream()
                  .map(user ->
                      Stream.of(user).map(this::toSqlLiteral).collect(joining(",", "(", ")")))
                  .collect(joining(",")));
      for (int round = 0; round < Integer.getInteger("retag.rounds", 15); round++) {
        List<String> texts = Stream.generate(this::generateExpression).limit(100).toList();
        List<List<String>> expected =
            database.queryRows(
                "SELECT " + String.join(" AS v, ", texts) + " AS v FROM f ORDER BY id");
        for (int expressionIndex = 0; expressionIndex < texts.size(); expressionIndex++) {
          Expression parsed = ConditionParser.parse(texts.get(expressionIndex));
          assertThat(ConditionParser.parse(parsed.toText()).toText()).isEqualTo(parsed.toText());
          TagProgram program =
              new TagRules(Map.of("tag", parsed), TYPES.keySet())
                  .compile(FEATURES, TYPES, Map.of(), LocalDate.EPOCH);
          ColumnVector tags = program.evaluate(features, users.size()).getFirst();
          for (int userIndex = 0; userIndex < users.size(); userIndex++) {
            assertMatchesMysql(
                texts.get(expressionIndex),
                ValueFormat.JSON.convert(tags.getNullableValue(userIndex)),
                users.get(userIndex),
                expected.get(userIndex).get(expressionIndex));
          }
        }
      }
    }
  }

  /** Numbers are packed, at their own scale. */
  private static ColumnVector toVector(List<Object[]> users, int featureIndex) {
    String feature = FEATURES.get(featureIndex);
    var vector =
        new ColumnVector(
            new VectorType(TYPES.get(feature), feature.equals("n") ? 2 : 0, false), users.size());
    for (int row = 0; row < users.size(); row++) {
      switch (users.get(row)[featureIndex]) {
        case BigDecimal number -> vector.setNumber(row, number);
        case LocalDate date -> vector.setPacked(row, date.toEpochDay());
        case null, default -> vector.setValue(row, users.get(row)[featureIndex]);
      }
    }
    return vector;
  }

  private static void assertMatchesMysql(String text, Object tag, Object[] user, String mysql) {
    Object actual = tag instanceof Boolean truth ? BigDecimal.valueOf(truth ? 1 : 0) : tag;
    Object expected =
        (mysql != null && actual instanceof BigDecimal)
            ? Values.toStoredForm(new BigDecimal(mysql))
            : mysql;
    assertThat(actual).as(() -> text + " for " + Arrays.toString(user)).isEqualTo(expected);
  }

  private Object[] generateUser() {
    Object[] user = {
      BigDecimal.valueOf(random.nextInt(7) - 2),
      BigDecimal.valueOf(25L * (random.nextInt(25) - 8), 2),
      pickRandom(TEXTS),
      LocalDate.parse(pickRandom(DATES)),
      LocalDate.parse(pickRandom(DATES)).atTime(8 * random.nextInt(2), 0)
    };
    Arrays.setAll(user, i -> random.nextInt(5) == 0 ? null : user[i]);
    return user;
  }

  private String toSqlLiteral(Object value) {
    return value == null ? "null" : "'" + value.toString().replace("'", "''") + "'";
  }

  private String generateExpression() {
    return expandProduction(pickRandom(List.of("B", "B", "B", "N", "N", "S")), 4);
  }

  /**
   * Capitals are nonterminals: B condition, P predicate, N number, S text, D time, L pattern.
   * Productions add no parentheses, so both parsers must resolve precedence. MySQL limits a
   * quotient's scale, so only divisors with exact quotients are used.
   */
  private static final Map<Character, List<String>> GRAMMAR =
      Map.of(
          'B',
          splitProductions("P|P|P|B and B|B or B|B and B or B|not P|not not P|(B)|N|not (B)"),
          'P',
          splitProductions(
              "N R N|N R N|S R S|D R D|N Xin (N, N, 1)|S Xin (S, S)|N Xbetween N and N"
                  + "|S Xbetween S and S|d Xbetween '2026-01-01' and D|N is Xnull|S is Xnull"
                  + "|(B) is Xnull|(B) is Xtrue|(B) is Xfalse|(B) R (B)|D R '2026-01-01'"
                  + "|S Xlike L|S Xlike S|d Xlike '%-01-0_'"
                  + "|D R '2026-01-01 08:00:00'|d Xin ('2026-01-01', '2025-12-31')"),
          'N',
          splitProductions(
              "N + N|N - N|N * N|N - N * N|(N)|-(N)|(B)|(n / 4)|(3 - i / 2 * 3)|(N) / 0|abs(N)"
                  + "|round(N)|round(N, 1)|round(N, -1)|least(N, N)|greatest(N, N, N)"
                  + "|floor(N)|ceil(N)|mod(N, N)|N % N|N mod 3|datediff(D, D)|(year(D) + 0.0)|(month(D) + 0.0)|(day(D) + 0.0)"
                  + "|coalesce(N, N)|if(B, N, N)|case when B then N when B then N end"
                  + "|case N when N then N else N end|case S when S then N when S then N end"),
          'S',
          splitProductions(
              "concat(S, S)|concat(S, i, d)|concat(t, S)|coalesce(S, S)|if(B, S, S)|least(S, S)"
                  + "|greatest(S, S)|case when B then S else S end"),
          'D',
          splitProductions(
              "coalesce(D, D)|least(D, D)|if(B, D, D)|date_add(D, interval N day)|date_sub(D, interval i * 40 day)"));

  // A bare NULL would turn MySQL's arithmetic into floating point, which rounds to even.
  private static final Map<Character, List<String>> LEAVES =
      Map.of(
          'B',
          splitProductions("i > 0|n <= 1|true|false|i = null"),
          'P',
          splitProductions("i = 1|n is null"),
          'N',
          splitProductions("i|i|n|n|-i|0|1|2|-1|0.5|2.50|15|if(false, 0, null)"),
          'S',
          splitProductions(
              "s|s|s|ifnull(s, 'b')|if(i = 1, 'A', s)|if(n > 1, 'it''s', s)|if(i < 1, '高', s)"),
          'D',
          splitProductions("d|t|date '2026-01-01'"),
          'R',
          splitProductions("=|<>|!=|<|<=|>|>="),
          'L',
          splitProductions("'a%'|'%b'|'_'|'%'|''|'_%_'|'%a%b%'|'a\\\\%'|'a\\\\_b'|'%😀'|'%''_'"),
          'X',
          List.of("", "not "));

  private static List<String> splitProductions(String alternatives) {
    return List.of(alternatives.split("\\|"));
  }

  private String expandProduction(String production, int depth) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < production.length(); i++) {
      char symbol = production.charAt(i);
      if (!LEAVES.containsKey(symbol)) {
        out.append(symbol);
      } else if (depth > 0 && GRAMMAR.containsKey(symbol) && random.nextInt(4) > 0) {
        out.append(expandProduction(pickRandom(GRAMMAR.get(symbol)), depth - 1));
      } else {
        out.append(pickRandom(LEAVES.get(symbol)));
      }
    }
    return out.toString();
  }

  private String pickRandom(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
