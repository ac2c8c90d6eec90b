package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.export.UserExport;
import io.retag.application.export.UserExportService;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnalystTagsTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final String SOURCE =
      """
      sources:
        orders: {table: orders, key: user_id, time: at}
      """;

  private static void createOrders(int userCount, String rows) {
    DB.createUsers(userCount);
    DB.execute(
        "CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, user_id BIGINT, at DATETIME, amount DECIMAL(9,2), KEY (user_id))",
        "INSERT INTO orders (user_id, at, amount) " + rows);
  }

  /** Berlin's summer time starts on 2024-03-31, and the column is in UTC. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void appliesWindowsInJobZone(boolean incremental) {
    createOrders(
        1,
        """
        VALUES (1, '2024-01-31 22:59:59', 1), (1, '2024-01-31 23:00:00', 2), (1, '2024-02-29 22:59:59', 4), (1, '2024-02-29 23:00:00', 8),
          (1, '2024-03-31 21:59:59', 16), (1, '2024-03-31 22:00:00', 32), (1, '2024-04-01 22:00:00', 64)\
        """);
    TestJob job =
        DB.createJob(
                SOURCE
                    + """
                    time_zone: Europe/Berlin
                    features:
                      current: {from: orders, value: sum(amount), period: this_month}
                      previous: {from: orders, value: sum(amount), period: last_month}
                      fixed: {from: orders, value: sum(amount), between: [2024-02-29, 2024-04-30]}
                      earlier: {from: orders, value: sum(amount), days: 31, offset_days: 1}
                      middle: {from: orders, value: median(amount)}
                      streak: {from: orders, value: current_streak()}
                    tags: {current: current, previous: previous, fixed: fixed, earlier: earlier, middle: middle, streak: streak, today: day(as_of())}
                    """)
            .set("sources.orders.stored_in", "UTC");
    if (incremental) {
      job.set("sources.orders.incremental.lookback_days", "0");
    }

    job.setAsOf(LocalDate.of(2024, 3, 1)).run();
    job.assertTags(
        "1 {current: 0, previous: 6, fixed: 4, earlier: 3, middle: 2, streak: 1, today: 1}");
    job.setAsOf(LocalDate.of(2024, 4, 2)).runByIndexAndScan();
    job.assertTags(
        "1 {current: 32, previous: 24, fixed: 60, earlier: 24, middle: 6, streak: 2, today: 2}");
  }

  @Test
  void ranksUsersAsSqlDoes() {
    createOrders(
        90,
        "SELECT n + 1, '2025-01-01', CRC32(n) % 40 FROM "
            + TestSchemaExtension.formatSequenceTable(80));
    TestJob job =
        DB.createJob(
            SOURCE
                + """
                features:
                  spend: {from: orders, value: max(amount)}
                tags:
                  third: ntile(spend, 3, spend > 4)
                  top: in_top(spend, 7)
                run: {shard_users: 20}
                """);
    job.run();

    // A value exceeds the percentile i/3 if more than that share of the other ranks lies below it.
    job.assertEqualsSql(
        "third top",
        """
        SELECT user_id,
          IF(amount > 4, 1 + (3 * below > total - 1) + (3 * below > 2 * (total - 1)), NULL), IF(amount IS NULL, NULL, above < 7)
        FROM (SELECT user_id, amount, (SELECT COUNT(*) FROM orders WHERE amount > 4) total,
            (SELECT COUNT(*) FROM orders x WHERE x.amount > 4 AND x.amount < o.amount) below,
            (SELECT COUNT(*) FROM orders x WHERE x.amount > o.amount) above
          FROM user_tag LEFT JOIN orders o USING (user_id)) ranks
        """);
  }

  @Test
  void keepsNewKeywordsUsableAsNames() {
    createOrders(2, "VALUES (1, '2025-01-01', 7), (1, '2025-01-01', 2.5)");
    TestJob job =
        DB.createJob(
            SOURCE
                + """
                features:
                  like: {from: orders, value: count(*)}
                  interval: {from: orders, value: max(amount)}
                  mod: {from: orders, value: "top(amount, 2)"}
                tags:
                  a: {value: "not like like '2' or least(like, interval - 1) mod like = 0", description: any text}
                  b: contains(mod, 2.5)
                """);
    job.run();

    job.assertTags("1 {a: true, b: true}\n2 {a: true}");
    assertThat(job.loadSettings().tagDescriptions()).containsExactly(Map.entry("a", "any text"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          days: 3, period: this_week        | f                             | 4: | Keep one of days, period and between
          offset_days: 3                    | f                             | 4: | Add days
          period: next_month                | f                             | 4: | last_month
          between: [2025-02-01, 2025-01-01] | f                             | 4: | Write [2025-01-01, 2025-02-01]
          between: [2025-02-30, 2025-03-01] | f                             | 4: | not a date
          between: [2025-02-01]             | f                             | 4: | the first and the last day
          days: 3                           | ntile(f, 2.5)                 | 6: | an integer from 2 to 100
          days: 3                           | in_top(f + 1, 5)              | 6: | not a feature
          days: 3                           | year(f)                       | 6: | needs a date
          days: 3                           | contains(f, 1)                | 6: | needs an array
          days: 3                           | date_add(as_of(), 1)          | 6: | interval 7 day
          days: 3                           | {description: x}              | 6: | is missing
          """)
  void reportsLineAndFix(String window, String tag, String line, String advice) {
    TestJob job =
        DB.createJob(
            SOURCE
                + "features:\n  f: {from: orders, value: count(*), %s}\ntags:\n  t: %s\n"
                    .formatted(window, tag));

    assertThat(job.collectValidationErrors())
        .singleElement()
        .asString()
        .contains("retag.yml:" + line, advice);
  }

  @Test
  void exportsChosenColumns() {
    createOrders(2, "VALUES (2, '2025-01-01', 7)");
    DB.execute(
        "ALTER TABLE user_tag ADD phone VARCHAR(20), ADD joined DATE",
        "UPDATE user_tag SET phone = '007', joined = '2020-01-02' WHERE user_id = 2");
    TestJob job =
        DB.createJob(
            SOURCE + "features: {f: {from: orders, value: count(*)}}\ntags: {a: f, b: f + 1}");
    job.run();
    List<String> lines = new ArrayList<>();

    job.applyInContext(context -> {
      UserExportService service = context.getUserExportService();
      UserExport export = service.prepare("true", false);
      service.selectColumns(export, List.of("population.phone", "b", "population.joined")).stream(
          row -> " %s %s %s".formatted(row.get(0), row.get(1), row.get(2)),
          (user, row) -> lines.add(user + row));
      return assertThatThrownBy(() -> service.selectColumns(export, List.of("population.phon")))
          .hasMessageContaining("phone");
    });

    assertThat(lines).containsExactly("1 null 1 null", "2 007 2 2020-01-02");
  }
}
