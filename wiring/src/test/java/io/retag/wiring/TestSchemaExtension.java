package io.retag.wiring;

import static java.util.stream.Collectors.joining;

import io.retag.mysql.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One schema per test class. Drops all but the retag_* tables after each test. */
final class TestSchemaExtension implements AfterEachCallback, AfterAllCallback {
  private final Supplier<TestDatabase> databaseFactory;
  private TestDatabase database;

  TestSchemaExtension() {
    this(TestDatabase::create);
  }

  TestSchemaExtension(Supplier<TestDatabase> databaseFactory) {
    this.databaseFactory = databaseFactory;
  }

  /** A table of the numbers 0 to {@code count - 1}, as column {@code n}, up to ten million. */
  static String formatSequenceTable(int count) {
    String digits =
        IntStream.range(0, 10).mapToObj(d -> "SELECT " + d + " d").collect(joining(" UNION ALL "));
    int width = Integer.toString(count - 1).length();
    int maxLeadingDigit = (count - 1) / (int) Math.pow(10, width - 1);
    String sum = "0";
    StringJoiner from = new StringJoiner(", ");
    for (int digitIndex = 0; digitIndex < width; digitIndex++) {
      sum = "(%s) * 10 + p%d.d".formatted(sum, digitIndex);
      from.add(
          "(SELECT d FROM (%s) ten WHERE d <= %d) p%d"
              .formatted(digits, digitIndex == 0 ? maxLeadingDigit : 9, digitIndex));
    }
    return "(SELECT %s AS n FROM %s WHERE %1$s < %d) numbers".formatted(sum, from, count);
  }

  TestDatabase getDatabase() {
    if (database == null) {
      database = databaseFactory.get();
    }
    return database;
  }

  void execute(String... sql) {
    getDatabase().execute(sql);
  }

  List<List<String>> queryRows(String sql) {
    return getDatabase().queryRows(sql);
  }

  boolean isMariaDb() {
    return queryRows("SELECT VERSION()").get(0).get(0).contains("MariaDB");
  }

  /** Creates the default target, with users 1 to {@code count}. */
  void createUsers(int count) {
    execute(
        "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tag_json JSON)",
        "INSERT INTO user_tag (user_id) SELECT n + 1 FROM " + formatSequenceTable(count));
  }

  TestJob createJob(String yaml) {
    return new TestJob(getDatabase(), yaml);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (database != null) {
      if (!database.queryRows("SHOW TABLES LIKE 'retag_job'").isEmpty()) {
        database.execute(
            "DELETE FROM retag_job",
            "DELETE FROM retag_run",
            "DELETE FROM retag_shard",
            "DELETE FROM retag_part",
            "DELETE FROM retag_rejection",
            "DELETE FROM retag_stint",
            "DELETE FROM retag_cache",
            "DELETE FROM retag_segment",
            "DELETE FROM retag_block",
            "DELETE FROM retag_change");
      }
      database.execute(
          database.queryRows("SHOW FULL TABLES").stream()
              .filter(table -> !table.get(0).startsWith("retag_"))
              .map(table ->
                  "DROP %s `%s`".formatted(table.get(1).replace("BASE ", ""), table.get(0)))
              .toArray(String[]::new));
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (database != null) {
      database.close();
      database = null;
    }
  }

  /**
   * Starts {@code task}, and interrupts it once the number that {@code query} selects has grown by
   * {@code increase}.
   */
  void interruptAfter(Runnable task, String query, int increase) throws InterruptedException {
    long limit = getDatabase().queryLong(query) + increase;
    Thread thread = Thread.ofPlatform().uncaughtExceptionHandler((_, _) -> {}).start(task);
    while (!thread.join(Duration.ofMillis(5)) && getDatabase().queryLong(query) < limit) {
      // The join paces the polling.
    }
    thread.interrupt();
    thread.join();
  }
}
