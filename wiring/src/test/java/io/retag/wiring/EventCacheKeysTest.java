package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cache's blocks of users, for each kind of key. */
class EventCacheKeysTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final String RULES =
      """
      sources:
        events: {table: events, key: user_id, time: at, incremental: {lookback_days: 1}}
      features:
        total: {from: events, value: sum(amount)}
      tags:
        total: total
        high: total > percentile(total, 0.99)
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT UNSIGNED                                  | 18446744073700000000 + n * 3 | @
          VARCHAR(20) COLLATE utf8mb4_general_ci           | CONCAT('é', LPAD(n, 6, '0')) | CONCAT(REPLACE(@, 'é', 'E'), ' ')
          BINARY(16)                                       | UNHEX(MD5(n))                | @
          """)
  void matchesEventsToUsersAcrossBlocks(String type, String userKey, String eventKey) {
    DB.execute(
        "CREATE TABLE user_tag (user_id %s PRIMARY KEY, tag_json JSON)".formatted(type),
        "CREATE TABLE events (id BIGINT UNSIGNED PRIMARY KEY, user_id %s, at DATE, amount DECIMAL(30, 2))"
            .formatted(type),
        "INSERT INTO user_tag SELECT %s, '{\"total\": 0, \"high\": false}' FROM %s"
            .formatted(userKey, TestSchemaExtension.formatSequenceTable(17_000)),
        "INSERT INTO events SELECT 18446744073700000000 + n, %s, '2025-01-01', IF(n = 0, 1e25, n) FROM %s WHERE n %% 29 = 0"
            .formatted(
                eventKey.replace("@", userKey), TestSchemaExtension.formatSequenceTable(17_000)));
    TestJob job = DB.createJob(RULES);

    assertThat(job.run().changed()).isEqualTo(587);
    assertThat(DB.getDatabase().queryLong("SELECT COUNT(DISTINCT block) FROM retag_block"))
        .isEqualTo(2);
    assertThat(job.run().changed()).as("a second process, on the stored fingerprints").isZero();
    assertThat(job.verify(false).examples()).isEmpty();
  }

  @Test
  void splitsBlockThatNewUsersHaveOutgrown() {
    DB.createUsers(10);
    DB.execute(
        "CREATE TABLE events (id INT PRIMARY KEY, user_id BIGINT, at DATE, amount INT)",
        "INSERT INTO events SELECT n, 100 * n + 1, '2025-01-01', 1 FROM "
            + TestSchemaExtension.formatSequenceTable(900));
    TestJob job = DB.createJob(RULES.replaceAll("  high:.*", ""));
    job.run();
    DB.execute(
        "INSERT INTO user_tag SELECT n + 11, '{\"total\": 0}' FROM "
            + TestSchemaExtension.formatSequenceTable(90_000));

    assertThat(job.run().changed()).isEqualTo(899);
    assertThat(DB.getDatabase().queryLong("SELECT COUNT(DISTINCT block) FROM retag_block"))
        .isEqualTo(6);
  }
}
