package io.retag.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.mysql.LocalMysqlServer;
import io.retag.mysql.ProjectDirectory;
import io.retag.mysql.TestDatabase;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** The harness throws when a subject's tags differ from the oracle's. */
class BenchmarkIT {
  private static LocalMysqlServer server;
  private static TestDatabase database;

  @BeforeAll
  static void startServer() {
    server = LocalMysqlServer.ofFlavour("8.4");
    database = server.createDatabase();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"EVEN", "UUID", "BINARY"})
  void allSubjectsMatchOracleAndOnlyUpsertBaselinesRewriteEveryRow(String keys) throws Exception {
    Map<String, String> written =
        measureRowsWritten(
            "--keys=" + keys,
            "--contenders=retag,recipe:300,recipe-modulo:300,spring-batch:100,sql-chunked:300,sql-scan,floor");

    assertThat(written)
        .containsEntry("recipe:300", "2,000")
        .containsEntry("recipe-modulo:300", "2,000")
        .containsEntry("floor", "0");
    assertThat(written.get("sql-scan"))
        .matches("\\d\\d")
        .isEqualTo(written.get("retag"))
        .isEqualTo(written.get("sql-chunked:300"))
        .isEqualTo(written.get("spring-batch:100"));
  }

  @Test
  void allSubjectsWriteSameRowsAfterLastDayOfIncrementalSource() throws Exception {
    Map<String, String> written =
        measureRowsWritten(
            "--contenders=retag,sql-scan", "--set=sources.orders.incremental.lookback_days=30");
    assertThat(written.get("retag")).matches("\\d\\d").isEqualTo(written.get("sql-scan"));
  }

  @Test
  void retagMatchesOracleOnWideRules() throws Exception {
    assertThat(measureRowsWritten("--contenders=retag:2", "--rules=WIDE", "--night=FIRST"))
        .containsEntry("retag:2", "2,000");
    assertThat(WideRules.toYaml().lines().filter(line -> line.contains("{from:"))).hasSize(50);
  }

  private static Map<String, String> measureRowsWritten(String... arguments) throws Exception {
    BenchmarkOptions options = CommandLine.populateCommand(new BenchmarkOptions(), arguments);
    options.userCount = 2_000;
    options.runCount = 1;
    options.jar = ProjectDirectory.resolve("bootstrap/target/retag.jar");
    return new Benchmark(options, database.getUrl())
        .run()
        .lines()
        .filter(line -> line.startsWith("| "))
        .map(line -> line.split("\\|"))
        .collect(Collectors.toMap(cells -> cells[1].strip(), cells -> cells[7].strip()));
  }
}
