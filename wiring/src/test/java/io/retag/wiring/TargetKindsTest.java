package io.retag.wiring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.shard.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The columns, rows and list targets. Users 1 to 4 have spent 0, 10.555, 200 and 3000. */
class TargetKindsTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final String RULES =
"""
population: {table: member, key: id, where: active}
sources: {orders: {table: orders, key: member_id}}
features: {spend: {from: orders, value: sum(amount)}, last_paid: {from: orders, value: max(paid_at)}, amounts: {from: orders, value: "top(amount, 2)"}}
tags: {tier: "case when spend >= 1000 then 'vip' when spend > 0 then 'buyer' end"}
target:
""";
  private static final String IDS = "ids: {11: tier = 'vip', 12: spend > 0}";
  private static final String ALL_KINDS =
"""
- {table: user_tag, key: user_id, column: tag_json}
- {table: stats, key: member_id, columns: {total: spend, level: tier}}
- {table: relation, key: member_id, rows: {column: tag_id, %s}}
- {table: member, key: id, list: {column: tag_ids, %1$s}}
"""
          .formatted(IDS);

  @BeforeEach
  void createTables() {
    DB.execute(
        "CREATE TABLE member (id BIGINT PRIMARY KEY, name CHAR(1) NOT NULL, active BOOL DEFAULT 1, tag_ids VARCHAR(30))",
        "INSERT INTO member (id, name) VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')",
        "CREATE TABLE orders (member_id BIGINT, amount DECIMAL(9, 3), paid_at DATETIME(3), KEY (member_id))",
        "INSERT INTO orders VALUES (2, 10.555, '2025-01-02 03:04:05.6'), (3, 200, NULL), (4, 3000, '2025-05-05')",
        "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tag_json JSON)",
        "CREATE TABLE stats (id INT AUTO_INCREMENT PRIMARY KEY, member_id INT, total DECIMAL(8, 2), level VARCHAR(5) NOT NULL DEFAULT 'new', note CHAR(1), KEY (member_id))",
        "CREATE TABLE relation (id INT AUTO_INCREMENT PRIMARY KEY, member_id BIGINT UNSIGNED, tag_id INT, tenant_id INT NOT NULL DEFAULT 0, KEY (member_id))");
  }

  private static TestJob createJob(String targets) {
    return DB.createJob(RULES + targets.indent(2));
  }

  /** Rows are separated by semicolons, and their values by spaces. */
  private static String query(String sql) {
    return DB.queryRows(sql).stream().map(row -> String.join(" ", row)).collect(joining("; "));
  }

  private static String readRelation() {
    return query("SELECT member_id, tag_id FROM relation ORDER BY 1, 2");
  }

  private static String readStats() {
    return query("SELECT member_id, total, level, note FROM stats ORDER BY 1, id");
  }

  private static String readLists() {
    return query("SELECT tag_ids FROM member ORDER BY id");
  }

  @Test
  void writesEveryKindAndKeepsForeignValues() {
    DB.execute(
        "INSERT INTO stats (member_id, total, level, note) VALUES (2, 1, 'x', 'p'), (2, 10.56, 'buyer', 'q'), (9, 5, 'old', 'r')",
        "INSERT INTO relation (member_id, tag_id) VALUES (1, 11), (1, 11), (1, 3), (4, 12), (9, 12), (9, 3)",
        "UPDATE member SET tag_ids = ELT(id, '11', '3, 11,111', ',7,', '12,5')");
    TestJob job = createJob(ALL_KINDS);

    assertThat(job.runByIndexAndScan()).isEqualTo(new Counts(4, 5, 0));

    job.assertTags("1 {}\n2 {tier: buyer}\n3 {tier: buyer}\n4 {tier: vip}");
    assertThat(readStats())
        .isEqualTo(
            "1 0.00 new null; 2 10.56 buyer p; 2 10.56 buyer q; 3 200.00 buyer null; 4 3000.00 vip null; 9 5.00 old r");
    assertThat(readRelation()).isEqualTo("1 3; 2 12; 3 12; 4 11; 4 12; 9 3");
    assertThat(readLists()).isEqualTo("; 3,111,12; ,7,12,; 12,5,11");

    DB.execute("UPDATE member SET active = 0 WHERE id = 4");
    assertThat(job.run()).isEqualTo(new Counts(3, 1, 0));
    assertThat(readStats()).contains("4 3000.00 vip");
    assertThat(readRelation()).isEqualTo("1 3; 2 12; 3 12; 9 3");
    assertThat(readLists()).endsWith("; 5");
  }

  @Test
  void rejectsUserInEveryTargetIfOneValueDoesNotFit() {
    DB.execute(
        "ALTER TABLE stats MODIFY total DECIMAL(5, 2)",
        "UPDATE member SET tag_ids = REPEAT('9', 29) WHERE id = 3");
    TestJob job = createJob(ALL_KINDS).set("run.max_rejected", "2");

    assertThat(job.run()).isEqualTo(new Counts(4, 2, 2));

    job.assertTags("1 {}\n2 {tier: buyer}");
    assertThat(readStats()).isEqualTo("1 0.00 new null; 2 10.56 buyer null");
    assertThat(readRelation()).isEqualTo("2 12");
    assertThat(query("SELECT reason FROM retag_rejection"))
        .contains("stats.total is 3000, which does not fit decimal(5,2)", "too long");
  }

  @Test
  void namesValuesInEveryCommand() {
    TestJob job = createJob(ALL_KINDS);
    job.run();
    DB.execute(
        "DELETE FROM relation WHERE tag_id = 11", "UPDATE stats SET total = 1 WHERE member_id = 3");

    job.applyInContext(context -> {
      assertThat(context.getCheckService().check(TestJob.DEFAULT_AS_OF).errors()).isEmpty();
      assertThat(context.getPreviewService().previewAll(TestJob.DEFAULT_AS_OF).diff().keys())
          .map(key -> key.name() + "=" + key.changedCount())
          .containsExactly(
              "tier=0",
              "stats.total=1",
              "stats.level=0",
              "relation.11=1",
              "relation.12=0",
              "member.11=0",
              "member.12=0");
      assertThat(context.getExplainService().explain(TestJob.DEFAULT_AS_OF, "2").tags())
          .map(tag -> tag.tag() + "=" + tag.value())
          .contains("stats.total=10.56", "relation.11=false");
      assertThat(context.getVerifyService().verify(null, null, true).repairedCount()).isEqualTo(2);
      List<String> users = new ArrayList<>();
      context
          .getUserExportService()
          .prepare("`relation.12` and not `member.11` and `stats.total` > 100", false)
          .stream(tags -> tags, (user, _) -> users.add(user.toString()));
      return assertThat(users).containsExactly("3");
    });
    assertThat(readRelation()).isEqualTo("2 12; 3 12; 4 11; 4 12");
  }

  @Test
  void touchesOnlyItsOwnTenantAndLeavesCollidingRows() {
    DB.execute(
        "ALTER TABLE relation ADD deleted BIT NOT NULL DEFAULT 0, ADD UNIQUE (tenant_id, member_id, tag_id)",
        "INSERT INTO relation (member_id, tag_id, tenant_id, deleted) VALUES (1, 11, 1, 0), (1, 11, 2, 0), (2, 12, 2, 0), (3, 12, 1, 1)");
    String target =
        "{table: relation, key: member_id, where: deleted = 0, insert: {tenant_id: %d}, rows: {column: tag_id, "
            + IDS
            + "}}";
    TestJob job = createJob(target.formatted(1)).enableGuards();

    job.runByIndexAndScan();

    assertThat(
            query(
                "SELECT tenant_id, member_id, tag_id, deleted + 0 FROM relation ORDER BY 1, 2, 3"))
        .isEqualTo("1 2 12 0; 1 3 12 1; 1 4 11 0; 1 4 12 0; 2 1 11 0; 2 2 12 0");
    assertThat(
            job.<Boolean>applyInContext(
                context -> context.getVerifyService().verify(null, null, false).isClean()))
        .isTrue();
    assertThat(createJob(target.formatted(2)).enableGuards().run().changed()).isEqualTo(3);
    assertThat(createJob(target.formatted(2)).enableGuards().collectValidationErrors().getFirst())
        .contains("owns \"11\"");
  }

  @Test
  void writesKeyValueTableThroughTargetPerKey() {
    DB.execute(
        "CREATE TABLE meta (id INT AUTO_INCREMENT PRIMARY KEY, u BIGINT, name VARCHAR(9), content TEXT, KEY (u))",
        "INSERT INTO meta (u, name, content) VALUES (4, 'city', 'x'), (4, 'tier', 'old')");
    TestJob job =
        createJob(
            "- {table: meta, key: u, insert: {name: tier}, columns: {content: tier}}\n- {table: meta, key: u, insert: {name: spend}, columns: {content: spend}}");

    job.runByIndexAndScan();

    assertThat(job.loadSettings().job().getOwnedKeys())
        .containsExactly("meta.content", "meta.content.2");
    assertThat(query("SELECT name, content FROM meta WHERE u = 4 ORDER BY 1"))
        .isEqualTo("city x; spend 3000; tier vip");
  }

  @Test
  void releasesIdOnlyAfterRemovingIt() {

    Function<String, TestJob> factory =
        ids ->
            createJob(
                    "{table: relation, key: member_id, rows: {column: tag_id, ids: {" + ids + "}}}")
                .set("job", "ids")
                .enableGuards();
    factory.apply("11: 'true', 12: 'true', 13: spend = 0").run();

    assertThat(factory.apply("13: spend = 0").collectValidationErrors())
        .hasSize(2)
        .allMatch(error -> error.contains("map an id to false"));
    factory.apply("11: false, 13: spend = 0").set("retire", "relation.12").run();
    factory.apply("13: spend = 0").run();
    assertThat(readRelation()).isEqualTo("1 13");
  }

  @Test
  void takesUsersFromFirstTargetWithinItsWhere() {
    DB.execute(
        "UPDATE member SET active = id < 4, tag_ids = '11'",
        "INSERT INTO relation (member_id, tag_id) VALUES (4, 11)");
    String yaml =
        RULES.replaceFirst("population.*", "")
            + "  - {table: member, key: id, where: active, list: {column: tag_ids, "
            + IDS
            + "}}\n";

    assertThat(DB.createJob(yaml).runByIndexAndScan()).isEqualTo(new Counts(3, 3, 0));
    DB.createJob(
            yaml + "  - {table: relation, key: member_id, rows: {column: tag_id, " + IDS + "}}")
        .runByIndexAndScan();

    assertThat(readLists()).isEqualTo("; 12; 12; 11");
    assertThat(readRelation()).isEqualTo("2 12; 3 12");
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "TEXT"})
  void mergesEachRowOfUserSeparately(String type) {
    DB.execute(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, u BIGINT, doc %s, ids %1$s, KEY (u))"
            .formatted(type),
        "INSERT INTO t (u, doc, ids) VALUES (1, NULL, '[\"11\"]'), (4, '{\"a\": 1}', '[3, {\"k\": [11]}]'), (4, '{\"b\": 2}', NULL), (3, NULL, '{\"x\": 1}')",
        "INSERT INTO t (u) SELECT 2 FROM " + TestSchemaExtension.formatSequenceTable(30));

    Counts counts =
        createJob(
                "- {table: t, key: u, column: doc}\n- {table: t, key: u, list: {column: ids, format: json, ids: {11: tier = 'vip', hot: spend > 0}}}")
            .set("run.batch_users", "1")
            .set("run.max_rejected", "1")
            .runByIndexAndScan();

    assertThat(counts).isEqualTo(new Counts(4, 3, 1));
    assertThat(
            query(
                "SELECT DISTINCT u, REPLACE(doc, ' ', ''), REPLACE(ids, ' ', '') FROM t ORDER BY 1, 2"))
        .isEqualTo(
"""
1 null []; 2 {"tier":"buyer"} ["hot"]; 3 null {"x":1}; 4 {"a":1,"tier":"vip"} [3,{"k":[11]},11,"hot"]; 4 {"b":2,"tier":"vip"} [11,"hot"]\
""");
  }

  @Test
  void storesEveryColumnTypeSoThatRepeatWritesNothing() {
    // Type | expression | SELECT expression | values of users 1 and 2
    List<String[]> cases =
"""
TINYINT(1) | spend > 0 | @ | 0; 1
BIT(1) NOT NULL DEFAULT 1 | if(spend > 0, false, null) | @ + 0 | 1; 0
BIGINT UNSIGNED | 18446744073709550000 + spend / 100 | @ | 18446744073709550000; 18446744073709550000
INT NOT NULL DEFAULT -1 | if(spend > 0, spend, null) | @ | -1; 11
DECIMAL(30, 18) | spend + 0.000000000000000001 | CONCAT(@) | 0.000000000000000001; 10.555000000000000001
FLOAT | spend / 7 | CONCAT(ROUND(@ * 1000)) | 0; 1508
DOUBLE | spend / 7 | CONCAT(ROUND(@ * 1000)) | 0; 1508
DOUBLE(8, 2) | spend | CONCAT(@) | 0.00; 10.56
CHAR(8) | concat(tier, ' ') | @ | null; buyer
VARCHAR(20) | spend | @ | 0; 10.555
TEXT | amounts | @ | null; [10.555]
ENUM('none', 'VIP', 'Buyer') NOT NULL | tier | @ | none; Buyer
SET('z', 'buyer', 'vip') | concat(tier, ',z') | @ | null; z,buyer
JSON | amounts | @ | null; [10.555]
DATE | date '2025-02-03' | @ | 2025-02-03; 2025-02-03
DATETIME NOT NULL DEFAULT '0000-00-00' | last_paid | CONCAT(@) | 0000-00-00 00:00:00; 2025-01-02 03:04:06
DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP | last_paid | YEAR(@) > 2025 | 1; 0
TIMESTAMP(3) NULL | last_paid | UNIX_TIMESTAMP(@) | null; 1735758245.600
"""
            .lines()
            .map(line -> line.split(" \\| "))
            .toList();
    DB.execute(
        "SET sql_mode = ''",
        IntStream.range(0, cases.size())
            .mapToObj(index -> "c" + index + " " + cases.get(index)[0])
            .collect(joining(", ", "CREATE TABLE t (u INT PRIMARY KEY, ", ")")),
        "INSERT INTO t (u) VALUES (2), (3)");

    createJob(
            IntStream.range(0, cases.size())
                .mapToObj(index -> "c%d: \"%s\"".formatted(index, cases.get(index)[1]))
                .collect(joining(", ", "{table: t, key: u, columns: {", "}}")))
        .runByIndexAndScan();

    for (int index = 0; index < cases.size(); index++) {
      assertThat(
              query(
                  "SELECT %s FROM t WHERE u <= 2 ORDER BY u"
                      .formatted(cases.get(index)[2].replace("@", "c" + index))))
          .as(cases.get(index)[0])
          .isEqualTo(cases.get(index)[3]);
    }
  }

  @Test
  void writesTextIdsForTextKeys() {
    DB.execute(
        "CREATE TABLE people (id VARCHAR(9) PRIMARY KEY, level VARCHAR(9))",
        "INSERT INTO people (id) VALUES ('2'), ('4'), ('b')",
        "CREATE TABLE labels (who VARCHAR(9), label VARCHAR(9), PRIMARY KEY (who, label))",
        "INSERT INTO labels VALUES ('B', 'VIP'), ('3', 'vip'), ('4', 'Vip'), ('4', 'own')");

    createJob(
            "- {table: people, key: id, columns: {level: tier}}\n- {table: labels, key: who, rows: {column: label, ids: {vip: tier = 'vip', \"it's.new\": spend < 100}}}")
        .set("population.table", "people")
        .set("population.where", "")
        .runByIndexAndScan();

    assertThat(query("SELECT who, label FROM labels ORDER BY 1, 2"))
        .isEqualTo("2 it's.new; 4 own; 4 Vip; b it's.new");
    assertThat(query("SELECT level FROM people ORDER BY id")).isEqualTo("buyer; vip; null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
"""
{table: stats, key: member_id, columns: {totl: spend}} | has no column "totl"
{table: stats, key: member_id, columns: {total: tier}} | stats.total is text, which a column of type decimal(8,2) cannot hold
{table: stats, key: member_id, columns: {id: spend}} | AUTO_INCREMENT
{table: stats, key: total, columns: {level: tier}} | must be an integer
{table: stats, key: member_id, where: total > 0, columns: {total: spend}} | names column total, which this job writes
{table: stats, key: member_id, where: note = 'a', columns: {total: spend}} | would fail the target's where
{table: stats, key: member_id, where: member_id > 2, columns: {total: spend}} | differs among new rows
{table: stats, key: member_id, insert: {note: abc}, columns: {total: spend}} | is not a value of stats.note
{table: stats, key: member_id, column: note, columns: {total: spend}} | has column and columns
{table: stats, key: member_id, columns: {total: spnd}} | Did you mean "spend"
[{table: stats, key: member_id, columns: {total: spend}}, {table: stats, key: member_id, columns: {TOTAL: '1'}}] | twice
{table: relation, key: tenant_id, rows: {column: tag_id, ids: {1: 'true'}}} | CREATE INDEX retag_by_user ON `relation` (`tenant_id`, `tag_id`);
{table: relation, key: member_id, rows: {column: tag_id, ids: {vip: 'true'}}} | is not a value of relation.tag_id
{table: relation, key: member_id, rows: {column: tag_id, ids: {1: 'true', '01': 'true'}}} | two of the ids are equal
{table: relation, key: member_id, rows: {column: tag_id, ids: {1: tier}}} | relation.1 needs a condition
{table: member, key: id, rows: {column: active, ids: {1: 'true'}}} | Add insert: {name: VALUE}
{table: member, key: id, list: {column: tag_ids, ids: {'a,b': 'true'}}} | comma-separated
{table: member, key: id, list: {column: name, format: json, ids: {1: 'true'}}} | is not a JSON array
""")
  void refusesTargetBeforeAnyWrite(String target, String expectedMessage) {
    assertThat(createJob(target).collectValidationErrors())
        .singleElement()
        .asString()
        .containsPattern("^retag.yml:[56]: ")
        .contains(expectedMessage);
    assertThat(readStats() + readRelation()).isEmpty();
  }
}
