package io.retag.bootstrap.command;

import static io.retag.bootstrap.command.EdgeCaseFixture.assertSucceeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.retag.bootstrap.RetagProcess;
import io.retag.mysql.ReferenceSchemaFixture;
import io.retag.mysql.TestDatabase;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitAndDemoIT {
  @TempDir Path directory;
  private final TestDatabase database = TestDatabase.create();

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void initProposesTargetAndWritesRunnableConfig() {
    database.execute(
        "CREATE TABLE users (id BIGINT PRIMARY KEY, name VARCHAR(20))",
        "INSERT INTO users VALUES (1, 'a'), (2, 'b')",
        "CREATE TABLE product (id BIGINT PRIMARY KEY, tags JSON)",
        "CREATE TABLE order_0 (id BIGINT PRIMARY KEY, user_id BIGINT, created_at DATETIME, amount DECIMAL(8, 2), extra JSON)",
        "CREATE TABLE order_1 LIKE order_0",
        "INSERT INTO order_1 VALUES (1, 2, NOW() - INTERVAL 3 DAY, 2000, NULL)");
    Path config = directory.resolve("retag.yml");
    RetagProcess retag = new RetagProcess(config, database);
    JsonObject result =
        assertSucceeded(
            retag.run("init", "--json", "--url", database.getUrl(), "--user", database.getUser()));

    database.execute(result.get("create_table").getAsString());
    assertThat(config).content(UTF_8).contains("${RETAG_DB_PASSWORD:}", "\"order_0\", \"order_1\"");
    assertSucceeded(retag.run("check", "--json"));
    assertThat(assertSucceeded(retag.run("run", "--json")).get("users").getAsInt()).isEqualTo(2);
    assertThat(database.queryLong("SELECT user_id FROM user_tag WHERE tag_json LIKE '%recent%'"))
        .isEqualTo(2);
    assertThat(retag.run("init").stderr()).contains("overwrites nothing");
  }

  @Test
  void repeatedDemoPrunesRunsAndPrintsValidCommands() throws Exception {
    RetagProcess retag = new RetagProcess(directory.resolve("retag.yml"), database);
    assertThat(retag.run("demo", "--users", "300").stdout()).contains("value_tier", "300 users");
    JsonObject demo =
        assertSucceeded(retag.run("demo", "--users", "200", "--json", "--set", "run.keep_runs=2"));
    assertThat(demo.get("users").getAsInt()).isEqualTo(200);
    assertThat(
            new ReferenceSchemaFixture(database)
                .findMismatchedUsers(LocalDate.parse(demo.get("as_of").getAsString())))
        .isEmpty();
    assertThat(directory.resolve("retag-demo/report.html"))
        .content(UTF_8)
        .contains("retag_demo", "2 runs");
    // The third is the baseline that a rollback of the other two would restore.
    assertThat(database.queryLong("SELECT COUNT(*) FROM retag_run")).isEqualTo(3);
    assertThat(database.queryLong("SELECT COUNT(DISTINCT run_id) FROM retag_shard")).isEqualTo(3);

    for (JsonElement command : demo.getAsJsonArray("commands")) {
      ProcessBuilder shell =
          new ProcessBuilder("sh", "-c", command.getAsString())
              .directory(directory.toFile())
              .redirectErrorStream(true);
      shell
          .environment()
          .putAll(
              Map.of(
                  "RETAG_DB_URL", database.getUrl(),
                  "RETAG_DB_PASSWORD", database.getPassword(),
                  "JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"));
      Process process = shell.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as("%s%n%s", command, output).isZero();
    }
  }

  @Test
  void demoPreservesExistingTables() {
    database.execute("CREATE TABLE orders (id INT)", "INSERT INTO orders VALUES (1)");
    RetagProcess.Result rejected =
        new RetagProcess(directory.resolve("retag.yml"), database).run("demo");
    assertThat(rejected.exitCode()).isEqualTo(2);
    assertThat(database.queryRows("SHOW TABLES")).containsExactly(List.of("orders"));
    assertThat(database.queryLong("SELECT COUNT(*) FROM orders")).isEqualTo(1);
  }

  @Test
  void printsVersion() {
    assertThat(
            new RetagProcess(directory.resolve("retag.yml"), database)
                .run("status", "--version")
                .stdout())
        .matches("retag \\d+\\.\\d+\\.\\d+\\s*");
  }
}
