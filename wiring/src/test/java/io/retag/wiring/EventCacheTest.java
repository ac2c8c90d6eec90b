package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.run.RunListener;
import io.retag.application.run.RunRequest;
import io.retag.domain.run.ReadCounts;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EventCacheTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private OrderHistory history;
  private TestJob job;

  @BeforeEach
  void createOrders() {
    history = new OrderHistory(DB, 300);
    job = history.createJob();
  }

  private static long countRows(String table) {
    return DB.getDatabase().queryLong("SELECT COUNT(*) FROM " + table);
  }

  private ReadCounts runNextNight(String... statements) {
    history.execute(statements);
    history.advanceDay();
    return history.runAndVerify(job);
  }

  @Test
  void readsOnlyOpenSegmentsAndRewritesNoUnchangedBlock() {
    ReadCounts build = history.runAndVerify(job);
    assertThat(build.sourceRowCount())
        .isEqualTo(countRows("orders WHERE status = 1"))
        .isEqualTo(build.cacheRowCount());
    DB.execute(
        "CREATE TABLE writes (segment_id BIGINT)",
        "CREATE TRIGGER count_writes AFTER INSERT ON retag_block FOR EACH ROW INSERT INTO writes VALUES (NEW.segment_id)");
    try {
      history.runAndVerify(job);
      assertThat(countRows("writes")).as("blocks written when the day is redone").isZero();

      ReadCounts night = runNextNight();
      assertThat(night.sourceRowCount()).isBetween(1L, build.sourceRowCount() / 3);
      assertThat(night.cacheRowCount()).isEqualTo(countRows("orders WHERE status = 1"));
      assertThat(night.staleBlockCount()).isZero();
      assertThat(countRows("writes")).isOne();
    } finally {
      DB.execute("DROP TRIGGER count_writes");
    }
  }

  @Test
  void followsChangesThatTheDeclarationAllows() {
    history.execute(
        "UPDATE orders SET status = 0, at = @today + INTERVAL 2 DAY WHERE id = 500",
        "UPDATE orders SET at = @today + INTERVAL 1 DAY WHERE id = 1000",
        "DELETE FROM orders WHERE id = 2990");
    history.runAndVerify(job);
    history.insertOrders(700, "@today - INTERVAL 200 DAY");
    runNextNight("INSERT INTO orders VALUES (2990, 1, '2024-06-01', 1, 5, 'late')");

    history.advanceDay();
    history.advanceDay();
    ReadCounts night =
        runNextNight(
            "UPDATE orders SET status = 1 WHERE id = 500",
            "UPDATE orders SET amount = amount + 1 WHERE id = 3100",
            "DELETE FROM orders WHERE id = 2995");

    assertThat(night.staleBlockCount()).isZero();
  }

  @Test
  void followsPurgesAndNewTables() {
    history.runAndVerify(job);

    assertThat(
            runNextNight("DELETE FROM orders WHERE at < @today - INTERVAL 250 DAY")
                .staleBlockCount())
        .isZero();
    runNextNight("DELETE FROM orders WHERE note = 'a' AND at < @today - INTERVAL 100 DAY");
    runNextNight(
        "CREATE TABLE orders_2 LIKE orders",
        "INSERT INTO orders_2 SELECT * FROM orders WHERE id % 9 = 0");
    assertThat(countRows("retag_cache")).isEqualTo(2);
    runNextNight("DROP TABLE orders_2");
    assertThat(countRows("retag_cache")).isOne();
  }

  @Test
  void rebuildsAfterTableIsReplacedOrAltered() {
    history.runAndVerify(job);
    String copy =
        "INSERT INTO %s SELECT id, user_id, at, status, amount + (id = 777), note FROM %s";

    runNextNight(
        "CREATE TABLE staging LIKE orders",
        copy.formatted("staging", "orders"),
        "RENAME TABLE orders TO previous, staging TO orders");
    runNextNight("TRUNCATE orders", copy.formatted("orders", "previous").replace("777", "888"));
    runNextNight("TRUNCATE orders", "INSERT INTO orders SELECT * FROM previous WHERE id < 1000");
    runNextNight("ALTER TABLE orders MODIFY amount DECIMAL(12, 0)");
  }

  @Test
  void rebuildsAfterRulesChangeAndForEarlierDate() {
    history.runAndVerify(job);

    history.runAndVerify(job.set("sources.orders.where", "status = 0"));
    history.runAndVerify(job.set("features.spend.value", "sum(amount * 2)"));
    history.runAndVerify(job.set("features.notes.days", "90"));
    assertThat(countRows("retag_cache")).isOne();

    job.setOptions(RunRequest.Option.FORCE, RunRequest.Option.ALLOW_OLDER)
        .setAsOf(history.getAsOf().minusDays(40))
        .run();
    assertThat(job.verify(false).examples()).isEmpty();
    history.runAndVerify(job);
  }

  @Test
  void correctsOldEditOnRepairOrFullRefresh() {
    history.runAndVerify(job);
    history.execute("UPDATE orders SET amount = amount + 1 WHERE id = 1502");
    assertThat(job.verify(true).repairedCount()).isOne();
    assertThat(runNextNight().staleBlockCount()).isOne();

    job.setOptions(RunRequest.Option.FULL_REFRESH);
    ReadCounts refresh = runNextNight("UPDATE orders SET amount = amount + 1 WHERE id = 1502");
    assertThat(refresh.sourceRowCount()).isEqualTo(refresh.cacheRowCount());
  }

  @Test
  void rebuildsDamagedCache() {
    history.runAndVerify(job);

    runNextNight("DELETE FROM retag_block ORDER BY segment_id LIMIT 2");
    runNextNight("DELETE FROM retag_segment ORDER BY id LIMIT 2");
    runNextNight("DELETE FROM retag_cache");
  }

  @Test
  void keepsRefusedLoadOutOfCache() {
    history.runAndVerify(job.enableGuards());
    List<List<String>> blocks = DB.queryRows("SELECT checksum FROM retag_block ORDER BY 1");
    history.execute("DELETE FROM orders WHERE user_id % 2 = 0");

    assertThatThrownBy(job::attemptRun).hasMessageContaining("load guard");
    assertThat(DB.queryRows("SELECT checksum FROM retag_block ORDER BY 1")).isEqualTo(blocks);
  }

  @Test
  void rereadsOpenSegmentsWhenFailedRunIsResumed() {
    DB.execute(
        "CREATE TABLE stats (user_id BIGINT PRIMARY KEY, spend SMALLINT)",
        "INSERT INTO stats (user_id) SELECT user_id FROM user_tag",
        "UPDATE orders SET amount = 99999 WHERE id = 2999");
    TestJob limited =
        DB.createJob(
                OrderHistory.RULES
                    + "target: {table: stats, key: user_id, columns: {spend: spend}}")
            .setAsOf(history.getAsOf());
    assertThat(limited.attemptRun("", new RunListener() {}).summary())
        .contains("1 users were rejected");

    DB.execute("UPDATE orders SET amount = 1 WHERE id = 2999");

    assertThat(limited.attemptRun("", new RunListener() {}).succeeded()).isTrue();
    assertThat(limited.verify(false).examples()).isEmpty();
  }

  @Test
  void freesCacheWhenSettingIsRemoved() {
    history.runAndVerify(job.set("job", "shared"));

    ReadCounts full =
        history.runAndVerify(
            DB.createJob(OrderHistory.RULES.replace(", incremental: {lookback_days: 5}", ""))
                .set("job", "shared"));

    assertThat(full).isEqualTo(new ReadCounts(countRows("orders WHERE status = 1"), 0, 0));
    assertThat(
            Stream.of("retag_cache", "retag_segment", "retag_block").map(EventCacheTest::countRows))
        .containsOnly(0L);
  }

  @Test
  void refusesSourceThatCannotBeIncremental() {
    DB.execute(
        "CREATE VIEW recent AS SELECT * FROM orders", "CREATE TABLE unkeyed SELECT * FROM orders");
    Map.of(
            "table=recent",
            "is a view",
            "table=unkeyed",
            "no integer primary key",
            "join=join (select 1 one) j on true",
            "has a join",
            "where=at < now()",
            "reads the clock",
            "where=user_id in (select user_id from user_tag)",
            "has a subquery")
        .forEach((setting, reason) -> {
          String[] parts = setting.split("=", 2);
          assertThat(
                  history
                      .createJob()
                      .set("sources.orders." + parts[0], parts[1])
                      .collectValidationErrors())
              .singleElement()
              .asString()
              .contains("cannot be incremental", reason);
        });
  }
}
