package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.run.RunListener;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Random nights, each compared with a full read. */
class EventCachePropertyTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private final Random random = new Random(Long.getLong("retag.seed", 16));

  @Test
  void equalsFullReadForSixtyNights() throws InterruptedException {
    OrderHistory history = new OrderHistory(DB, 200);
    TestJob job = history.createJob().set("run.max_attempts", "5");
    job.migrate();
    for (int night = 0; night < 60; night++) {
      changeOrders(history);
      for (int day = random.nextInt(8) == 0 ? 3 : random.nextInt(10) == 0 ? 0 : 1; day > 0; day--) {
        history.advanceDay();
      }
      if (random.nextInt(10) == 0) {
        job.set("features.notes.days", "" + (30 + random.nextInt(100)))
            .set("sources.orders.where", "status <> " + random.nextInt(3));
      }
      if (random.nextInt(4) == 0) {
        killRun(job.setAsOf(history.getAsOf()), "killed" + night);
      }
      assertThat(history.runAndVerify(job).staleBlockCount()).as("night %d", night).isZero();
    }
  }

  private void changeOrders(OrderHistory history) {
    String recent =
        " WHERE at >= @today - INTERVAL %d DAY AND id %% 7 = %d"
            .formatted(OrderHistory.LOOKBACK_DAYS, random.nextInt(7));
    history.execute(
        "UPDATE orders SET amount = amount + 1, status = %d%s"
            .formatted(random.nextInt(3), recent));
    switch (random.nextInt(8)) {
      case 0 -> history.execute("DELETE FROM orders" + recent);
      case 1 ->
          history.insertOrders(
              1 + random.nextInt(400), "@today - INTERVAL CRC32(n) % 150 + 10 DAY");
      case 2 -> history.insertOrders(1, "@today + INTERVAL %d DAY".formatted(random.nextInt(20)));
      case 3 ->
          history.execute(
              "DELETE FROM orders WHERE at < @today - INTERVAL %d HOUR"
                  .formatted(3_000 + random.nextInt(2_000)));
      default -> {}
    }
  }

  /** Stops a run at one of its first commits, and then resumes or abandons it. */
  private void killRun(TestJob job, String label) throws InterruptedException {
    String commitCount =
        "SELECT COALESCE(SUM(step), 0) FROM retag_shard JOIN retag_run ON id = run_id WHERE label = '"
            + label
            + "'";
    DB.interruptAfter(
        () -> job.attemptRun(label, new RunListener() {}), commitCount, 1 + random.nextInt(6));
    if (random.nextBoolean()) {
      assertThat(job.attemptRun(label, new RunListener() {}).succeeded()).isTrue();
      assertThat(job.verify(false).examples()).isEmpty();
    }
  }
}
