package io.retag.bootstrap.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.retag.bootstrap.RetagProcess;
import io.retag.mysql.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryIT {
  private static final String YAML =
      """
      job: scores
      time_zone: UTC
      databases:
        main: {url: "${RETAG_DB_URL}", user: "${RETAG_DB_USER}", password: "${RETAG_DB_PASSWORD:}"}
      target: {table: user_tag, key: user_id, column: tag_json}
      sources:
        scores: {table: score, key: user_id}
      features:
        points: {from: scores, value: sum(points)}
      tags:
        tier: case when points > 1 then 'vip' end
      """;

  @Test
  void showsAndRollsBackWrongRule(@TempDir Path directory) {
    try (TestDatabase database = TestDatabase.create()) {
      database.execute(
          "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tag_json JSON)",
          "CREATE TABLE score (user_id BIGINT PRIMARY KEY, points INT)",
          "INSERT INTO user_tag (user_id) VALUES (1), (2)",
          "INSERT INTO score VALUES (1, 1), (2, 2)");
      RetagProcess retag = RetagProcess.createWithConfig(directory, YAML, database);
      retag.run("run", "--as-of=2025-06-01");
      retag.run(
          "run", "--as-of=2025-06-02", "--set=tags.tier=case when points = 1 then '=vip' end");

      assertThat(
              retag
                  .run("history", "2", "--json")
                  .parseJson()
                  .get("changes")
                  .toString()
                  .replace("\"", ""))
          .isEqualTo(
              "[{as_of:2025-06-02,label:,tag:tier,old_value:vip,new_value:null},{as_of:2025-06-01,label:,tag:tier,old_value:null,new_value:vip}]");
      assertThat(retag.run("export", "--changes").stdout())
          .isEqualTo("user_id,tag,old_value,new_value\n1,tier,,'=vip\n2,tier,vip,\n");
      assertThat(retag.run("export", "--exited=tier = 'vip'").stdout())
          .isEqualTo("user_id,tier\n2,\n");
      assertThat(retag.run("explain", "2", "--json").parseJson().get("last_changed").toString())
          .contains("2025-06-02");

      JsonObject rollback =
          retag.run("rollback", "--json", "--set=tags.tier=not valid (").parseJson();
      assertThat(rollback.get("state").getAsString()).isEqualTo("rolled_back");
      assertThat(rollback.get("restored_count").getAsInt()).isEqualTo(2);
      assertThat(retag.run("export", "--entered=tier = 'vip'").stdout())
          .isEqualTo("user_id,tier\n2,vip\n");
      assertThat(retag.run("status", "--json").parseJson().get("as_of").getAsString())
          .isEqualTo("2025-06-01");
    }
  }
}
