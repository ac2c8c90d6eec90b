package io.retag.benchmarks;

import io.retag.benchmarks.BenchmarkOptions.Scenario;
import io.retag.mysql.sample.KeyType;
import io.retag.mysql.sample.ReferenceResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Times each command and each feature function once, as whole processes, on one data set. */
final class CommandBenchmark {
  private static final String AS_OF = "--as-of=" + Scenario.SECOND.getAsOf();
  private static final int TABLE_COUNT = 64;
  private static final List<String> FUNCTIONS =
      List.of(
          "count(*)",
          "count(amount)",
          "count(distinct amount)",
          "sum(amount)",
          "avg(amount)",
          "median(amount)",
          "min(amount)",
          "max(category)",
          "first(category)",
          "last(amount)",
          "most_frequent(category)",
          "most_frequent(amount)",
          "most_frequent(category, amount)",
          "top(category, 3)",
          "top(category, 3, amount)",
          "active_days()",
          "longest_streak()",
          "current_streak()",
          "days_since_first()",
          "days_since_last()");

  private final BenchmarkServer server;
  private final BenchmarkSubject retag;
  private final KeyType keyType;
  private final Path outputDirectory;

  private final CommandTimer timer;

  CommandBenchmark(
      BenchmarkServer server, BenchmarkSubject retag, KeyType keyType, Path outputDirectory) {
    this.server = server;
    this.retag = retag;
    this.keyType = keyType;
    this.outputDirectory = outputDirectory;
    this.timer = new CommandTimer(server, retag, outputDirectory);
  }

  /** Requires the tags and the metadata of {@code Scenario.FIRST}. */
  String run() throws IOException, InterruptedException {
    measureCommands();
    measurePercentiles();
    adoptRules(buildFeatureRules("orders", "count(*)"), "features");
    for (String function : FUNCTIONS) {
      measureFeature("`" + function + "`", buildFeatureRules("orders", function));
    }
    createOrderPartitions();
    String rules = buildFeatureRules("part_{0.." + (TABLE_COUNT - 1) + "}", "sum(amount)");
    adoptRules(rules, "partitions");
    measureFeature("`sum(amount)` over " + TABLE_COUNT + " tables", rules);
    return timer.formatTable();
  }

  private void measureCommands() throws IOException, InterruptedException {
    String rules = ReferenceResources.readYaml();
    timer.measureCommand("`run`, second night", rules, "run", AS_OF);
    timer.measureCommand("`history`", rules, "history", keyType.formatText(42));
    timer.measureCommand("`export --changes`", rules, "export", "--changes");
    timer.measureCommand("`export --entered`", rules, "export", "--entered=churn_risk");
    timer.measureCommand("`rollback` of that night", rules, "rollback");
    timer.measureCommand("`run` after it", rules, "run", AS_OF, "--label=again");
    timer.measureCommand("`verify`", rules, "verify");
    timer.measureCommand("`check`", rules, "check", AS_OF);
    timer.measureCommand("`preview`", rules, "preview", AS_OF);
    timer.measureCommand("`explain`", rules, "explain", keyType.formatText(42), AS_OF);
    timer.measureCommand(
        "`report`", rules, "report", "--out=" + outputDirectory.resolve("report.html"));
    for (String tier : List.of("vip", "low")) {
      timer.measureCommand(
          "`export` of the " + tier + " tier",
          rules,
          "export",
          "--where=value_tier = '" + tier + "'");
      exportWithClient(tier);
    }
    long shardSize = server.queryLong("SELECT CEIL(COUNT(*) / 10000) FROM user_tag");
    timer.measureCommand(
        "`run` in 10,000 shards",
        rules,
        "run",
        AS_OF,
        "--label=many",
        "--set=run.shard_users=" + shardSize);
    timer.measureCommand("`status` with 10,000 shards", rules, "status");
  }

  private void exportWithClient(String tier) throws IOException, InterruptedException {
    Path client = Path.of(server.queryString("SELECT @@basedir"), "bin", "mysql");
    if (Files.exists(client)) {
      String query =
          "SELECT user_id, tag_json FROM user_tag WHERE tag_json->>'$.value_tier' = '"
              + tier
              + "' ORDER BY user_id";
      timer.measureCommand(
          "The same with the `mysql` client",
          List.of(
              client.toString(),
              "--no-defaults",
              "--quick",
              "-uroot",
              "--socket=" + server.queryString("SELECT @@socket"),
              "-e",
              query,
              server.queryString("SELECT DATABASE()")));
    }
  }

  /** Neither run writes a row, so the two differ only in the first phase. */
  private void measurePercentiles() throws IOException, InterruptedException {
    String tags =
        """
          _r: days_since_order <= percentile(days_since_order, 0.5, orders_ever > 0)
          _f: orders_ever >= percentile(orders_ever, 0.5, orders_ever > 0)
          _m: spend_365d >= percentile(spend_365d, 0.5, orders_ever > 0)
          unstored: case when _r + _f + _m > 3 then 1 end
        """;
    timer.measureCommand(
        "`run` with nothing changed", ReferenceResources.readYaml(), "run", AS_OF, "--label=plain");
    adoptRules(ReferenceResources.readYaml() + tags, "percentiles");
    timer.measureCommand(
        "The same with three percentiles",
        ReferenceResources.readYaml() + tags,
        "run",
        AS_OF,
        "--label=percentiles");
    String scores =
        """
          _r: ntile(days_since_order, 5, orders_ever > 0)
          _f: ntile(orders_ever, 5, orders_ever > 0)
          _m: ntile(spend_365d, 5, orders_ever > 0)
          unstored: case when _r + _f + _m > 15 then 1 end
        """;
    timer.measureCommand(
        "The same with three `ntile` scores",
        ReferenceResources.readYaml() + scores,
        "run",
        AS_OF,
        "--label=ntile");
  }

  /** Keeps the one-time ownership scan and sample selection for new rules out of the timed runs. */
  private void adoptRules(String rules, String label) throws IOException, InterruptedException {
    retag.forceRun(rules, AS_OF, "--label=adopt-" + label);
  }

  private void measureFeature(String name, String rules) throws IOException, InterruptedException {
    timer.measureCommand(name, rules, "run", AS_OF, "--label=" + name);
  }

  /** Its tag is always NULL, so nothing is written. */
  private static String buildFeatureRules(String tables, String function) {
    return ReferenceResources.readYaml()
            .substring(0, ReferenceResources.readYaml().indexOf("sources:"))
        + """
        sources:
          orders: {table: "%s", key: user_id, time: created_at}
        features:
          f: {from: orders, value: "%s"}
        tags:
          unstored: case when f is null and f is not null then 1 end
        """
            .formatted(tables, function);
  }

  private void createOrderPartitions() {
    long rowsPerTable = server.queryLong("SELECT MAX(id) FROM orders") / TABLE_COUNT + 1;
    for (int tableIndex = server.findTablesLike("part\\_%").size();
        tableIndex < TABLE_COUNT;
        tableIndex++) {
      server.getJdbc().execute("CREATE TABLE next_part LIKE orders");
      server
          .getJdbc()
          .execute(
              "INSERT INTO next_part SELECT * FROM orders WHERE id BETWEEN %d AND %d"
                  .formatted(tableIndex * rowsPerTable, (tableIndex + 1) * rowsPerTable - 1));
      server.getJdbc().execute("RENAME TABLE next_part TO part_" + tableIndex);
    }
  }
}
