package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.port.Failure;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.target.StoredTags;
import io.retag.mysql.TestDatabase;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The load guard on MySQL. Each test starts from a good night of 300 users with 30 events each over
 * 90 days.
 */
class LoadGuardTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final LocalDate AS_OF = LocalDate.of(2025, 6, 1);
  private static final String RULES =
      """
      population: {table: users, key: id}
      sources:
        ev: {table: "ev*", key: uid, time: at, where: "status in (1, 2)"}
      features:
        n: {from: ev, value: count(*), days: 7}
      tags: {n: n}
      """;
  private static final String COLUMNS =
      "(id INT AUTO_INCREMENT PRIMARY KEY, uid INT, at DATETIME, status INT, KEY (uid))";

  private TestJob job;

  @BeforeEach
  void createTables() {
    DB.createUsers(300);
    DB.execute(
        "CREATE TABLE users (id INT PRIMARY KEY) SELECT user_id AS id FROM user_tag",
        "CREATE TABLE ev " + COLUMNS,
        "INSERT INTO ev (uid, at, status) SELECT 1 + n * 7 % 299, '2025-03-03' + INTERVAL n * 864 SECOND, 1 + n % 3 FROM "
            + TestSchemaExtension.formatSequenceTable(9_000)
            + " ORDER BY n");
    job = DB.createJob(RULES).enableGuards().setAsOf(AS_OF);
  }

  private void runGoodNightAndLoadNextDay() {
    job.run();
    DB.execute(
        "INSERT INTO ev (uid, at, status) SELECT uid, at + INTERVAL 1 DAY, status FROM ev WHERE at >= '2025-05-31'");
    job.setAsOf(AS_OF.plusDays(1));
  }

  private void assertRefused(ThrowableAssert.ThrowingCallable command, String... words) {
    var tags = job.readStoredJson();
    assertThatThrownBy(command).isInstanceOf(Failure.class).hasMessageContainingAll(words);
    assertThat(job.readStoredJson()).isEqualTo(tags);
  }

  private void assertTagsAreRight(String date) {
    job.assertEqualsSql(
        "n",
        "SELECT id, (SELECT COUNT(*) FROM ev WHERE uid = users.id AND status IN (1, 2) AND at >= '%s' - INTERVAL 7 DAY AND at < '%1$s') FROM users"
            .formatted(date));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TRUNCATE ev | 9,000 rows as of 2025-06-01, and 0
          DELETE FROM ev WHERE uid > 200 | lost rows
          DELETE FROM ev WHERE at < '2025-04-17' | lost rows
          DELETE FROM ev WHERE at > '2025-04-17' | lost rows
          INSERT INTO ev (uid, at, status) SELECT uid, at, status FROM ev | 18,000
          CREATE TABLE ev_bak SELECT * FROM ev WHERE at >= '2025-05-22' | Table ev_bak
          UPDATE ev SET status = status + 10 | status in (1, 2)
          UPDATE ev SET at = at - INTERVAL 10 DAY | last 7 days
          UPDATE ev SET at = NULL | lost rows
          DELETE FROM ev WHERE at >= '2025-06-01' | stopped loading
          TRUNCATE users | population has lost rows: 300
          DELETE FROM users WHERE id % 2 = 0 | and 150
          """)
  void refusesBadLoad(String damage, String message) {
    runGoodNightAndLoadNextDay();
    DB.execute(damage);

    assertRefused(job::run, message, "--force");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO ev (uid, at, status) SELECT uid, '2025-06-01 09:00', status FROM ev LIMIT 1000",
        "DELETE FROM ev WHERE at < '2025-04-03 12:00'",
        "UPDATE ev SET id = id + 100000",
        "UPDATE ev SET status = 3 WHERE at < '2025-06-01'",
        "INSERT INTO users SELECT id + 300 FROM users"
      })
  void acceptsOrdinaryChange(String change) {
    runGoodNightAndLoadNextDay();
    DB.execute(change);

    job.run();

    assertTagsAreRight("2025-06-02");
  }

  @Test
  void acceptsDroppedOldestTableAndArchivedRowsButNotEmptiedTable() {
    DB.execute(
        "CREATE TABLE ev_march " + COLUMNS,
        "CREATE TABLE ev_april " + COLUMNS,
        "INSERT INTO ev_march SELECT * FROM ev WHERE at < '2025-04-01'",
        "DELETE FROM ev WHERE at < '2025-04-01'");
    runGoodNightAndLoadNextDay();
    DB.execute(
        "DROP TABLE ev_march",
        "INSERT INTO ev_april SELECT * FROM ev WHERE at BETWEEN '2025-04-20' AND '2025-05-01'",
        "DELETE FROM ev WHERE at BETWEEN '2025-04-20' AND '2025-05-01'");
    job.run();

    DB.execute("TRUNCATE ev_april");
    assertRefused(job::run, "Table ev_april", "lost rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "UPDATE ev SET uid = uid + 1000 | users' table",
        "UPDATE ev SET at = NULL | every row"
      })
  void refusesUnusableColumnOnFirstRun(String damage, String message) {
    DB.execute(damage);

    assertRefused(job::run, message);
  }

  @Test
  void forcedRunBecomesBaseline() {
    runGoodNightAndLoadNextDay();
    DB.execute("DELETE FROM ev WHERE uid > 150");
    assertRefused(job::run, "lost rows");

    assertThat(job.attemptForcedRun().succeeded()).isTrue();
    job.run();

    assertTagsAreRight("2025-06-02");
  }

  @Test
  void baselineSurvivesEditedRulesAndAnotherTarget() {
    runGoodNightAndLoadNextDay();
    DB.execute("CREATE TABLE other_tag LIKE user_tag");
    job.set("target.table", "other_tag").set("sources.ev.where", "status = 1").run();
    DB.execute("DELETE FROM ev WHERE uid > 150");

    assertRefused(job.set("target.table", "user_tag")::run, "lost rows");
  }

  @Test
  void acceptsEmptiedSourceWithoutGuard() {
    job.set("sources.ev.guard", "false");
    runGoodNightAndLoadNextDay();
    DB.execute("TRUNCATE ev");

    job.run();

    assertTagsAreRight("2025-06-02");
  }

  @Test
  void refusesRepairFromHalfLoadedView() {
    DB.execute("CREATE VIEW recent AS SELECT * FROM ev");
    job.set("sources.ev.table", "recent").run();
    DB.execute("DELETE FROM ev WHERE uid > 150");

    assertRefused(
        () -> job.applyInContext(context -> context.getVerifyService().verify(null, null, true)),
        "lost rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"KEY (uid)", "KEY (status)"})
  void samplesLargeTable(String index) {
    DB.execute(
        "INSERT INTO users SELECT n + 301 FROM " + TestSchemaExtension.formatSequenceTable(9_700),
        "CREATE TABLE big (id INT PRIMARY KEY, uid INT, at DATETIME, status INT, %s) SELECT n AS id, 1 + n * 7 %% 9973 AS uid, '2025-03-03' + INTERVAL n * 155 SECOND AS at, 1 AS status FROM %s"
            .formatted(index, TestSchemaExtension.formatSequenceTable(50_000)));
    job.set("sources.ev.table", "big").run();
    job.run();
    DB.execute("DELETE FROM big WHERE uid > 6000");

    assertRefused(job::run, "lost rows", "sampled rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          index | TRUNCATE ev | emptied
          scan  | TRUNCATE ev; INSERT INTO ev SELECT * FROM backup WHERE id < 8000 | reloaded
          scan  | UPDATE backup SET id = id + 20000; RENAME TABLE ev TO former, backup TO ev | replaced
          index | ALTER TABLE ev MODIFY status VARCHAR(8) | column status was INT
          index | DELETE FROM users WHERE id > 150 | Table users
          """)
  void failsRunWhoseTableChangesAfterItStarted(String readStrategy, String damage, String message) {
    runGoodNightAndLoadNextDay();
    DB.execute("CREATE TABLE backup LIKE ev", "INSERT INTO backup SELECT * FROM ev");
    var tags = job.readStoredJson();

    RunReport report =
        job.setReadStrategy(readStrategy)
            .attemptRun(
                "damaged",
                new RunListener() {
                  @Override
                  public void joined(RunId run) {
                    DB.execute(damage.split(";"));
                  }
                });

    assertThat(report.state()).isEqualTo(RunState.FAILED);
    assertThat(report.problem()).contains(message);
    assertThat(job.readStoredJson()).isEqualTo(tags);
  }

  @Test
  void refusesProcessWithOtherDataAndAcceptsIdenticalCopy() {
    try (TestDatabase copy = TestDatabase.create()) {
      copy.execute(
          "CREATE TABLE ev " + COLUMNS,
          "INSERT INTO ev SELECT * FROM " + DB.getDatabase().getName() + ".ev",
          "UPDATE ev SET uid = uid + 1");
      TestDatabase original = DB.getDatabase();
      job.set("sources.ev.database", "events")
          .setDatabase("events", original.getUrl(), original.getUser(), original.getPassword());
      assertThatThrownBy(() ->
              job.attemptRun(
                  "shared",
                  new RunListener() {
                    @Override
                    public void joined(RunId run) {
                      throw new Failure("crashed");
                    }
                  }))
          .hasMessage("crashed");
      job.setDatabase("events", copy.getUrl(), copy.getUser(), copy.getPassword());

      assertRefused(() -> job.attemptRun("shared", new RunListener() {}), "other data", "url");

      copy.execute("UPDATE ev SET uid = uid - 1");
      assertThat(job.attemptRun("shared", new RunListener() {}).succeeded()).isTrue();
      assertTagsAreRight("2025-06-01");
    }
  }

  @Test
  void refusesRepeatOfRunWhoseTagsWereReplaced() {
    job.attemptRun("", new RunListener() {});
    job.set("tags.n", "n + 1").run();

    assertRefused(
        () -> job.set("tags.n", "n").attemptRun("", new RunListener() {}),
        "a later run",
        "new label");
  }

  @Test
  void refusesExportOfHalfWrittenRunUnlessForced() {
    job.run();
    DB.execute(
        "UPDATE retag_run SET state = 'CANCELLED'",
        "UPDATE retag_shard SET state = 'STOPPED' WHERE shard = 1");

    assertRefused(
        () -> job.applyInContext(context -> context.getUserExportService().prepare("true", false)),
        "2 of 3 shards",
        "--force");
    List<StoredTags> rows = new ArrayList<>();
    job.applyInContext(context -> {
      context.getUserExportService().prepare("true", true).stream(
          tags -> tags, (_, row) -> rows.add(row));
      return true;
    });
    assertThat(rows).hasSize(300);
  }
}
