package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.run.RunReport;
import io.retag.domain.run.ReadCounts;
import java.time.LocalDate;
import java.util.stream.Stream;

/**
 * 100 users with 10 orders a day, in the order of their times, and rules that show every change to
 * them.
 */
final class OrderHistory {
  static final int USER_COUNT = 100;
  static final int LOOKBACK_DAYS = 5;
  static final String RULES =
      """
      sources:
        orders: {table: "orders*", key: user_id, time: at, where: status = 1, incremental: {lookback_days: 5}}
      features:
        order_count: {from: orders, value: count(*)}
        spend: {from: orders, value: sum(amount)}
        spend_100d: {from: orders, value: sum(amount), days: 100}
        large_count: {from: orders, value: count(*), where: amount > 50, days: 200}
        last_note: {from: orders, value: last(note)}
        notes: {from: orders, value: "top(note, 2)", days: 60}
        age: {from: orders, value: days_since_first()}
      tags: {a: order_count, b: spend, c: spend_100d, d: large_count, e: last_note, f: notes, g: age}
      """;

  private final TestSchemaExtension schema;
  private LocalDate asOf = LocalDate.of(2025, 1, 1);

  /** The last of {@code dayCount} days is the one before the as-of date. */
  OrderHistory(TestSchemaExtension schema, int dayCount) {
    this.schema = schema;
    schema.createUsers(USER_COUNT);
    schema.execute(
        "CREATE TABLE orders (id BIGINT AUTO_INCREMENT PRIMARY KEY, user_id BIGINT, at DATETIME, status INT, amount DECIMAL(12, 2), note VARCHAR(9), KEY (user_id))");
    insertOrders(
        10 * dayCount, "@today - INTERVAL %d DAY + INTERVAL n * 8640 SECOND".formatted(dayCount));
  }

  LocalDate getAsOf() {
    return asOf;
  }

  /** Executes statements in which {@code @today} is the as-of date. */
  void execute(String... statements) {
    schema.execute(
        Stream.of(statements)
            .map(sql -> sql.replace("@today", "DATE '" + asOf + "'"))
            .toArray(String[]::new));
  }

  /** {@code time} may use the row number {@code n}. */
  void insertOrders(int count, String time) {
    execute(
        "INSERT INTO orders (user_id, at, status, amount, note) SELECT 1 + CRC32(CONCAT(n, @today)) %% %d, %s, IF(n %% 7 = 0, 0, 1), CRC32(n) %% 10000 / 100, ELT(1 + CRC32(n + 1) %% 4, 'a', '书', '') FROM %s ORDER BY n"
            .formatted(USER_COUNT, time, TestSchemaExtension.formatSequenceTable(count)));
  }

  /** Adds the orders of the as-of date, and moves it to the next day. */
  void advanceDay() {
    insertOrders(10, "@today + INTERVAL n * 8640 SECOND");
    asOf = asOf.plusDays(1);
  }

  TestJob createJob() {
    return schema.createJob(RULES).set("run.workers", "2").set("run.shard_users", "1000");
  }

  /** Runs {@code job}, and asserts that its tags are those of a full read. */
  ReadCounts runAndVerify(TestJob job) {
    RunReport report = job.setAsOf(asOf).attemptRun();
    assertThat(report.succeeded()).as(report.summary()).isTrue();
    assertThat(job.verify(false).examples())
        .as("users who differ from a full read on %s", asOf)
        .isEmpty();
    return report.readCounts();
  }
}
