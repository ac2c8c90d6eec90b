package io.retag.benchmarks;

import io.retag.benchmarks.BenchmarkOptions.Scenario;
import java.util.Map;

/**
 * What happens between the two nights, for incremental sources: the last day's events are inserted,
 * and some recent orders are edited. The generated data is the state after that.
 */
final class LastDay {
  private static final String REMOVED_PREFIX = "last_day_";
  private static final String EDITED_TABLE = "unedited_orders";
  private static final Map<String, String> TIME_COLUMNS =
      Map.of("orders", "created_at", "login_log", "login_at", "service_ticket", "created_at");

  /**
   * One in a hundred orders of the last 30 days moves between paid and refunded, or delivered and
   * cancelled.
   */
  private static final String EDITED_ROWS =
      "SELECT id, status FROM orders WHERE id %% 100 = 0 AND created_at >= DATE '%s' - INTERVAL 30 DAY"
          .formatted(Scenario.SECOND.getAsOf());

  private final BenchmarkServer server;

  LastDay(BenchmarkServer server) {
    this.server = server;
  }

  /** Takes the event tables back to the first night. */
  void undo() {
    server
        .getJdbc()
        .execute("CREATE TABLE %s (PRIMARY KEY (id)) %s".formatted(EDITED_TABLE, EDITED_ROWS));
    server
        .getJdbc()
        .execute(
            "UPDATE orders o JOIN %s e USING (id) SET o.status = 5 - e.status"
                .formatted(EDITED_TABLE));
    TIME_COLUMNS.forEach((table, time) -> {
      server
          .getJdbc()
          .execute(
              "CREATE TABLE %s%s (PRIMARY KEY (id)) SELECT * FROM %2$s WHERE %s >= '%s'"
                  .formatted(REMOVED_PREFIX, table, time, Scenario.FIRST.getAsOf()));
      server
          .getJdbc()
          .execute(
              "DELETE e FROM %s%s d STRAIGHT_JOIN %2$s e ON e.id = d.id"
                  .formatted(REMOVED_PREFIX, table));
    });
  }

  /**
   * Restores the generated data, also after an interrupted benchmark. Does nothing if it is intact.
   */
  void redo() {
    for (String removed : server.findTablesLike(REMOVED_PREFIX + "%")) {
      server
          .getJdbc()
          .execute(
              "INSERT IGNORE INTO %s SELECT * FROM %s ORDER BY id"
                  .formatted(removed.substring(REMOVED_PREFIX.length()), removed));
      server.getJdbc().execute("DROP TABLE " + removed);
    }
    if (!server.findTablesLike(EDITED_TABLE).isEmpty()) {
      server
          .getJdbc()
          .execute(
              "UPDATE orders o JOIN %s e USING (id) SET o.status = e.status"
                  .formatted(EDITED_TABLE));
      server.getJdbc().execute("DROP TABLE " + EDITED_TABLE);
    }
  }

  /**
   * Stores the tags of the users whose orders are edited, which differ from the oracle's on the
   * first night.
   */
  void saveEditedUsersTags() {
    server.getJdbc().execute("DROP TABLE IF EXISTS edited_user_tag");
    server
        .getJdbc()
        .execute(
            "CREATE TABLE edited_user_tag SELECT user_id, tag_json FROM user_tag WHERE user_id IN (SELECT o.user_id FROM %s e JOIN orders o USING (id))"
                .formatted(EDITED_TABLE));
  }

  void restoreEditedUsersTags() {
    server
        .getJdbc()
        .execute(
            "UPDATE edited_user_tag e JOIN user_tag t USING (user_id) SET t.tag_json = e.tag_json");
  }
}
