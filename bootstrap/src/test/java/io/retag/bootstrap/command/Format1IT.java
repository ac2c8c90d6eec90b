package io.retag.bootstrap.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.retag.bootstrap.RetagProcess;
import io.retag.mysql.TestDatabase;
import java.nio.file.Path;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens retag's own tables as release 0.1.0 left them. Each expected value is what 0.1.0 gives. */
class Format1IT {
  @TempDir Path directory;
  private final TestDatabase database = TestDatabase.create();
  private RetagProcess retag;

  private static String readFixture(String name) {
    return Assertions.contentOf(RetagProcess.class.getResource("format1/" + name), UTF_8);
  }

  @BeforeEach
  void restoreTables() {
    database.execute(readFixture("tables.sql").strip().split("(?m);$"));
    // The dump's leases expire by the clock of the day it was taken.
    database.execute("UPDATE retag_shard SET held_until = '1970-01-01'");
    retag = RetagProcess.createWithConfig(directory, readFixture("retag.yml"), database);
  }

  @AfterEach
  void dropSchema() {
    database.close();
  }

  @Test
  void showsFinishedRunAndCompletesKilledRun() {
    JsonObject status = retag.run("status", "--json").parseJson();
    assertThat(status.get("users").getAsInt()).isEqualTo(45);
    assertThat(status.get("planned_users").getAsInt()).isEqualTo(80);
    assertThat(status.get("rejected_users").toString()).contains("\"user\":1,");
    assertThat(status.get("slowest_shards").toString()).contains("\"from\":103,\"before\":163");
    assertThat(status.get("earlier_runs").toString())
        .contains("2026-12-19", "succeeded", "\"users\":80,\"changed\":79,\"rejected\":1");

    RetagProcess.Result resumed = retag.run("run", "--as-of=2026-12-20");
    assertThat(resumed.stdout())
        .as(resumed.stderr())
        .contains("succeeded", "80 users, 55 changed, 1 rejected");
    assertThat(database.queryLong("SELECT COUNT(*) FROM retag_run")).isEqualTo(2);
    assertThat(retag.run("verify", "--json").parseJson().get("differing").getAsInt()).isZero();
    assertThat(
            database.queryLong(
                "SELECT COUNT(*) FROM user_tag WHERE JSON_EXTRACT(tag_json, '$.other') = 1"))
        .isEqualTo(8);

    assertThat(retag.run("report", "--as-of=2026-12-19", "--out=report.html").exitCode()).isZero();
    assertThat(directory.resolve("report.html"))
        .content(UTF_8)
        .containsSubsequence("等级", "low", ">48<", "none", ">24<", "vip", ">8<");

    RetagProcess.Result refused = retag.run("rollback");
    assertThat(refused.exitCode()).isOne();
    assertThat(refused.stderr()).contains("retag 0.1.0 began it");

    RetagProcess.Result next = retag.run("run", "--as-of=2026-12-21");
    assertThat(next.stdout()).as(next.stderr()).contains("succeeded", "80 users");
  }

  @Test
  void printedMigrationUpgradesTablesAndCanBeRepeated() {
    String[] statements =
        retag.run("migrate", "--print").stdout().replaceAll("(?m)^--.*", "").strip().split(";");
    database.execute(statements);
    database.execute(statements);

    assertThat(database.queryLong("SELECT MAX(version) FROM retag_format")).isEqualTo(4);
    RetagProcess.Result resumed = retag.run("run", "--as-of=2026-12-20");
    assertThat(resumed.stdout())
        .as(resumed.stderr())
        .contains("succeeded", "80 users, 55 changed, 1 rejected");
  }
}
