package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.local.TargetScanner;
import io.retag.application.port.TableBinder;
import io.retag.application.port.UserTable;
import io.retag.application.run.RunReport;
import io.retag.domain.expression.Expression;
import io.retag.domain.shard.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unusual stored values, and writes that the server refuses for one row. */
class TargetContentTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  /** First, because it may have a foreign key. */
  @AfterEach
  void dropTarget() {
    DB.execute("DROP TABLE IF EXISTS user_tag");
  }

  private static final String YAML =
      """
      sources: {e: {table: e, key: u}}
      features: {x: {from: e, value: max(x)}}
      tags: {x: x}
      """;
  private static final String POPULATION = "population: {table: e, key: u}";

  /** Users from 1 up, whose tag x is their key. {@code storedSql} may use {@code u}, the key. */
  private static void createTables(int userCount, String columnType, String storedSql) {
    DB.execute(
        "CREATE TABLE e (u INT PRIMARY KEY, x DECIMAL(65, 0)) SELECT n + 1 u, n + 1 x FROM "
            + TestSchemaExtension.formatSequenceTable(userCount),
        "CREATE TABLE user_tag (user_id INT PRIMARY KEY, tag_json %s)".formatted(columnType),
        "INSERT INTO user_tag SELECT u, %s FROM e".formatted(storedSql));
  }

  private static boolean isMysql8() {
    return !DB.isMariaDb()
        && !DB.queryRows("SELECT VERSION()").getFirst().getFirst().startsWith("5.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          300  | VARCHAR(99) | IF(u % 2, '3,7', '')
          300  | JSON        | IF(u % 20, '[]', '[3, 7]')
          5000 | TEXT        | IF(u > 4000, 'a:1:{i:0;i:3;}', NULL)
          6    | TEXT        | IF(u % 2, '7', '')
          """)
  void refusesColumnOfAnotherFormat(int userCount, String columnType, String storedSql) {
    createTables(userCount, columnType, storedSql);
    TestJob job = DB.createJob(YAML);
    Map<String, String> before = job.readStoredJson();

    assertThat(job.collectValidationErrors())
        .singleElement()
        .asString()
        .contains("user_tag.tag_json is not JSON");
    assertThat(
            job.applyInContext(context -> context.getCheckService().check(null))
                .errors()
                .toString())
        .contains("is not JSON");
    assertThat(job.readStoredJson()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          30 | IF(u <= 30, '3,7', '{}')
          3  | IF(u <= 3, '3,7', NULL)
          """)
  void rejectsOnlyUsersWithFewInvalidValues(int invalidCount, String storedSql) {
    createTables(300, "TEXT", storedSql);

    assertThat(DB.createJob(YAML).set("run.max_rejected", "30").run())
        .isEqualTo(new Counts(300, 300 - invalidCount, invalidCount));
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "TEXT"})
  void treatsEmptyArrayAsEmptyObject(String columnType) {
    createTables(2, columnType, "ELT(u, '[]', ' [ ] ')");
    TestJob job = DB.createJob(YAML);

    job.run();

    job.assertTags("1 {x: 1}\n2 {x: 2}");
  }

  @ParameterizedTest
  @CsvSource({"gbk, AAA1FEA0815C", "cp932, ED40FA5C8790", "utf8mb4, F09F9880EFBFBD"})
  void preservesBytesThatDoNotSurviveUnicode(String charset, String hex) {
    String bytes = "', X'" + hex + "', '";
    createTables(
        3,
        "TEXT CHARACTER SET " + charset,
        "IF(u = 2, '{}', CONVERT(CONCAT(BINARY '{\"a\":\"%s\", \"b\":1, \"x\":0, \"c\":\"%<s\" }') USING %s))"
            .formatted(bytes, charset));

    assertThat(DB.createJob(YAML).runByIndexAndScan()).isEqualTo(new Counts(3, 3, 0));

    String expected =
        "CONCAT(BINARY '{\"a\":\"%s\", \"b\":1,\"c\":\"%<s\",\"x\":', user_id, '}')"
            .formatted(bytes);
    assertThat(
            DB.getDatabase()
                .queryLong("SELECT COUNT(*) FROM user_tag WHERE BINARY tag_json = " + expected))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "TEXT"})
  void storesWideIntegersExactly(String columnType) {
    createTables(6, columnType, "NULL");
    DB.execute(
        "UPDATE e SET x = ELT(u, '202612181000001000123456', '-9223372036854775809', '3', REPEAT('9', 65), '100000000000000000000000', '18446744073709551615')",
        "DELETE FROM user_tag WHERE user_id > 3");
    TestJob job =
        DB.createJob(
            YAML.replace("max(x)}", "max(x)}, xs: {from: e, value: \"top(x, 2)\"}")
                    .replace("{x: x}", "{x: x, xs: xs}")
                + POPULATION);

    assertThat(job.runByIndexAndScan()).isEqualTo(new Counts(6, 6, 0));

    job.assertEqualsSql("x xs", "SELECT u, x, x FROM e");
    assertThat(job.readStoredJson().get("1").replace(" ", ""))
        .isEqualTo("{\"x\":202612181000001000123456,\"xs\":[202612181000001000123456]}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'45000' SET MYSQL_ERRNO = 1001",
        "'HY000' SET MYSQL_ERRNO = 30001",
        "'U0001' SET MYSQL_ERRNO = 3001"
      })
  void rejectsUserWhomTriggerRefuses(String signal) {
    createTables(5, "JSON", "NULL");
    DB.execute(
        "CREATE TRIGGER guard BEFORE UPDATE ON user_tag FOR EACH ROW IF NEW.user_id = 2 THEN SIGNAL SQLSTATE %s, MESSAGE_TEXT = 'frozen'; END IF"
            .formatted(signal));

    assertRejectsOneUser(DB.createJob(YAML), "user 2: frozen");
  }

  @Test
  void rejectsUserWithoutPartition() {
    createTables(5, "JSON", "NULL");
    DB.execute(
        "TRUNCATE user_tag",
        "ALTER TABLE user_tag PARTITION BY RANGE (user_id) (PARTITION p VALUES LESS THAN (5))");

    assertRejectsOneUser(DB.createJob(YAML + POPULATION), "user 5: Table has no partition");
  }

  /** Servers without functional indexes get the equivalent generated column. */
  @Test
  void rejectsUserWhoseValueDoesNotFitFunctionalIndex() {
    createTables(5, "JSON", "NULL");
    String value = "JSON_UNQUOTE(JSON_EXTRACT(tag_json, '$.x'))";
    DB.execute(
        "UPDATE e SET x = 1000 WHERE u = 3",
        isMysql8()
            ? "CREATE INDEX by_x ON user_tag ((CAST(%s AS CHAR(2))))".formatted(value)
            : "ALTER TABLE user_tag ADD x CHAR(2) AS (%s) STORED".formatted(value));

    assertRejectsOneUser(DB.createJob(YAML), "user 3: Data");
  }

  @Test
  void rejectsExistingUserWhoViolatesForeignKey() {
    createTables(5, "JSON", "NULL");
    DB.execute(
        "TRUNCATE user_tag",
        "CREATE TABLE users (id INT PRIMARY KEY) SELECT u id FROM e WHERE u <> 4",
        "ALTER TABLE user_tag ADD FOREIGN KEY (user_id) REFERENCES users (id)");

    assertRejectsOneUser(
        DB.createJob(YAML + POPULATION), "user 4: Cannot add or update a child row");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          nesting depth       | CONCAT('{"a":', REPEAT('[', 2000), REPEAT(']', 2000), '}')
          Number value length | CONCAT('{"a":', REPEAT('7', 2000), '}')
          Name length         | CONCAT('{"', REPEAT('k', 60000), '":1}')
          """)
  void namesExceededParserLimit(String limit, String storedSql) {
    createTables(5, "TEXT", "IF(u = 1, %s, '{}')".formatted(storedSql));

    assertRejectsOneUser(
        DB.createJob(YAML), "user 1: the stored JSON object exceeds a limit of the parser", limit);
  }

  private static void assertRejectsOneUser(TestJob job, String... reasonParts) {
    RunReport report = job.attemptRun();
    assertThat(report.problem()).contains(reasonParts);
    assertThat(report.counts()).isEqualTo(new Counts(5, 4, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "MEDIUMTEXT"})
  void pagesThroughLargeStoredValues(String columnType) {
    createTables(
        12, columnType, "JSON_OBJECT('x', REPEAT('y', 300000), 'app', REPEAT('z', 100000))");
    TestJob job = DB.createJob(YAML + POPULATION);

    assertThat(job.run()).isEqualTo(new Counts(12, 12, 0));

    job.assertEqualsSql("x app", "SELECT u, x, REPEAT('z', 100000) FROM e");
    assertThat(
            DB.getDatabase().queryLong("SELECT step FROM retag_shard ORDER BY run_id DESC LIMIT 1"))
        .as("the claim and a commit per page")
        .isGreaterThanOrEqualTo(4);
  }

  @Test
  void exportsLargeStoredValuesInBoundedPages() {
    createTables(30, "MEDIUMTEXT", "JSON_OBJECT('x', IF(u <= 10, REPEAT('y', 300000), u))");
    List<List<Boolean>> pages = new ArrayList<>();

    DB.createJob(YAML)
        .applyInContext(context -> {
          UserTable users =
              context.getBean(TableBinder.class).bind(TestJob.DEFAULT_AS_OF, Map.of()).users();
          context
              .getBean(TargetScanner.class)
              .<Boolean>scan(
                  users,
                  new Expression.Literal(true),
                  Map.of(),
                  tags -> tags.get(0) instanceof String,
                  page -> pages.add(page.rows()));
          return pages;
        });

    assertThat(pages).extracting(List::size).containsExactly(4, 4, 4, 8, 10);
  }
}
