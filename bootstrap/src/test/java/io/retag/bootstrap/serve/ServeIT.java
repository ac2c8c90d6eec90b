package io.retag.bootstrap.serve;

import static io.retag.bootstrap.serve.ExecutorCluster.formatParameter;
import static io.retag.bootstrap.serve.ExecutorCluster.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.retag.bootstrap.RetagProcess.Result;
import io.retag.bootstrap.RetagProcess.Running;
import io.retag.bootstrap.serve.ExecutorCluster.Node;
import io.retag.mysql.ProjectDirectory;
import io.retag.mysql.ReferenceSchemaFixture;
import io.retag.xxljob.FakeAdminServer;
import io.retag.xxljob.FakeAdminServer.Trigger;
import io.retag.xxljob.FakeAdminServer.Version;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two executors against a fake admin. */
class ServeIT {
  private static final String EXPECTED_TOTALS = "3,000 users, 3,000 changed, 0 rejected";

  @TempDir static Path directory;
  @TempDir Path otherDirectory;
  private static FakeAdminServer admin;
  private static ExecutorCluster cluster;
  private static Node first;
  private static Node second;

  @BeforeAll
  static void setUp() {
    admin = new FakeAdminServer(Version.V3_5);
    cluster = new ExecutorCluster(directory, 6, admin.getUrl(), FakeAdminServer.TOKEN, "retag");
    first = cluster.addNode();
    second = cluster.addNode();
  }

  @BeforeEach
  void startBothExecutors() {
    first.startIfStopped();
    second.startIfStopped();
    waitUntil(() ->
        Stream.of(first, second)
            .allMatch(node -> node.process.readStderr().contains("Registered with")));
  }

  @AfterAll
  static void tearDown() {
    cluster.close();
    admin.close();
  }

  @Test
  void broadcastProducesOneRunWithLogsAndMetrics() throws Exception {
    String label = cluster.resetTagsAndCreateLabel();
    List<Trigger> triggers = sendBroadcast(label);

    for (int index = 0; index < 2; index++) {
      assertSucceeded(triggers.get(index));
      assertThat(triggers.get(index).readLog())
          .contains("shardIndex=" + index + ", shardTotal=2", "of about", EXPECTED_TOTALS)
          .containsPattern("Shard \\d+, ids .*: \\d+ users.* ms");
    }
    assertThat(admin.getExecutorUrls()).containsExactlyInAnyOrder(first.address, second.address);
    for (Node node : List.of(first, second)) {
      assertThat(Files.readAllLines(getLogFile(node)))
          .allMatch(line -> line.matches("\\S+ \\w+ +run=\\S+ executor=\\S+:\\d+ shard=\\S+ .*"))
          .anyMatch(line -> line.matches(".* run=\\S+/" + label + " executor=\\S+ shard=\\d.*"))
          .noneMatch(line -> line.contains(FakeAdminServer.TOKEN));
      assertThat(MetricsTest.sendGet(node.metricsPort, "health").body()).isEqualTo("ok\n");
      assertThat(MetricsTest.sendGet(node.metricsPort, "metrics").body())
          .contains(
              "retag_registered 1.0",
              "retag_run_users 3000.0",
              "retag_run_rejected_users 0.0",
              "retag_succeeded_as_of_seconds 1.748736E9");
    }
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("retag.yml", "logs");
  }

  @Test
  void killedAndTimedOutExecutorsRejoinOnlyWhenTriggered() {
    String label = cluster.resetTagsAndCreateLabel();
    Trigger killed = createTrigger(first, label).setShard(0, 2).sendAccepted();
    Trigger timedOut =
        createTrigger(second, label).setShard(1, 2).setField("executorTimeout", 3).sendAccepted();
    waitUntil(() -> cluster.countTaggedUsers() > 0);

    killed.killJob();
    assertThat(killed.awaitCallback().handleCode()).isEqualTo(500);
    assertThat(timedOut.awaitCallback().handleCode()).isEqualTo(502);
    waitUntil(() -> timedOut.readLog().contains("shards are released"));
    waitUntil(() -> killed.readLog().contains("shards are released"));
    assertNoLeases();
    long taggedCount = cluster.countTaggedUsers();
    assertThat(taggedCount).isLessThan(ExecutorCluster.USER_COUNT);
    // Longer than the 3 s interval at which executors poll for unfinished runs.
    await().during(Duration.ofSeconds(4)).until(() -> cluster.countTaggedUsers() == taggedCount);

    assertSucceeded(createTrigger(first, label).sendAccepted());
  }

  @Test
  void restartedExecutorCompletesRunAfterShutdownAndCrash() {
    List<Trigger> triggers = sendBroadcast(cluster.resetTagsAndCreateLabel());
    waitUntil(() -> cluster.countTaggedUsers() > 0);

    first.process.sendSignal("TERM");
    assertThat(first.process.waitFor().stderr()).doesNotContain("\tat ");
    assertThat(admin.getExecutorUrls()).containsExactly(second.address);
    assertThat(triggers.get(0).awaitCallback().handleMsg()).contains("shut down");
    long taggedCount = cluster.countTaggedUsers();
    waitUntil(() -> cluster.countTaggedUsers() > taggedCount);
    second.killProcess();
    assertThat(cluster.countTaggedUsers()).isLessThan(ExecutorCluster.USER_COUNT);

    second.startIfStopped();
    waitUntil(() -> second.process.readStderr().contains("Polled run ended"));
    assertThat(second.process.readStderr()).contains(EXPECTED_TOTALS);
    cluster.assertTagsMatchOracle();
  }

  @Test
  void unwritableLogDirectoryCausesNoFailureOrStackTrace(@TempDir Path backupDirectory)
      throws IOException {
    List<Trigger> triggers = sendBroadcast(cluster.resetTagsAndCreateLabel());
    waitUntil(() -> cluster.countTaggedUsers() > 0);
    // Permissions do not restrict root, so replace the directory with a regular file.
    Path logDirectory = directory.resolve("logs");
    Path backup = backupDirectory.resolve("logs");
    waitUntil(() -> replaceWithFile(logDirectory, backup));
    try {
      triggers.forEach(ServeIT::assertSucceeded);
      assertSucceeded(createTrigger(first, cluster.resetTagsAndCreateLabel()).sendAccepted());

      for (Node node : List.of(first, second)) {
        assertThat(node.process.readStderr())
            .contains("Cannot write the job log", "Cannot spool the result")
            .doesNotContain("\tat ");
      }
    } finally {
      Files.delete(logDirectory);
      Files.move(backup, logDirectory);
    }
  }

  /** Returns false if an executor recreated {@code path} between the two steps. */
  private static boolean replaceWithFile(Path path, Path backup) throws IOException {
    Files.move(path, Files.exists(backup) ? backup.resolveSibling("" + System.nanoTime()) : backup);
    return path.toFile().createNewFile();
  }

  @Test
  void runAndServeShareOneRun() {
    String label = cluster.resetTagsAndCreateLabel();
    try (Running run =
        cluster.retag.start(
            "run",
            "--as-of",
            ReferenceSchemaFixture.FIRST_AS_OF.toString(),
            "--label",
            label,
            "--json")) {
      waitUntil(() -> cluster.countTaggedUsers() > 0);
      Trigger trigger = createTrigger(first, label).sendAccepted();

      assertSucceeded(trigger);
      assertThat(trigger.readLog()).contains(", ids ");
      Result result = run.waitFor();
      assertThat(result.exitCode()).isZero();
      assertThat(result.parseJson().get("changed").getAsInt())
          .isEqualTo(ExecutorCluster.USER_COUNT);
    }
  }

  @Test
  void rejectsGlueAndInvalidToken() throws IOException {
    Trigger glueTrigger =
        createTrigger(first, "")
            .setField("glueType", "GLUE_SHELL")
            .setField("glueSource", "echo hello");

    assertThat(glueTrigger.sendRejected()).contains("does not run GLUE");
    assertThat(createTrigger(first, "").sendRequest(admin.createHeaders("default_token")).msg())
        .contains("token does not match");
    try (var jar = new ZipFile(ProjectDirectory.resolve("bootstrap/target/retag.jar").toFile())) {
      assertThat(jar.stream().map(entry -> entry.getName()))
          .noneMatch(name -> name.startsWith("groovy/") || name.contains("codehaus/groovy"));
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
  void bindsOnlyConfiguredAddress() throws IOException {
    for (int port : new int[] {first.port, first.metricsPort}) {
      try (var socket =
          new ServerSocket(port, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 2}))) {
        assertThat(socket.isBound()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--xxl.job.accessToken=, 127.0.0.1, is empty",
    "--xxl.job.accessToken=default_token, 0.0.0.0, public default_token",
    "--xxl.job.accessToken=default_token, 127.0.0.1, in use"
  })
  void exitsOnUnsafeTokenOrPortInUse(String token, String bind, String message) {
    String port = "--xxl.job.executor.port=" + first.port;
    try (Running process =
        cluster.startServe(
            token, port, "--xxl.job.executor.bind=" + bind, "--xxl.job.executor.ip=127.0.0.1")) {
      Result result = process.waitFor();

      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.stderr()).contains(message).doesNotContain("\tat ");
    }
  }

  private static Trigger createTrigger(Node node, String label) {
    return admin.createTrigger(node.address, formatParameter(label));
  }

  private static List<Trigger> sendBroadcast(String label) {
    return List.of(
        createTrigger(first, label).setShard(0, 2).sendAccepted(),
        createTrigger(second, label).setShard(1, 2).sendAccepted());
  }

  private static Path getLogFile(Node node) {
    return directory.resolve("logs/retag-127.0.0.1-" + node.port + ".log");
  }

  private static void assertSucceeded(Trigger trigger) {
    assertThat(trigger.awaitCallback().handleMsg()).contains("succeeded", EXPECTED_TOTALS);
    assertThat(trigger.awaitCallback().handleCode()).isEqualTo(200);
    cluster.assertTagsMatchOracle();
  }

  private static void assertNoLeases() {
    assertThat(
            cluster.database.queryLong("SELECT COUNT(*) FROM retag_shard WHERE state = 'RUNNING'"))
        .isZero();
  }

  @Test
  void servesSeveralJobsAndReadsTheirFilesAtEachTrigger() throws Exception {
    String yaml =
        """
        job: other
        time_zone: UTC
        databases:
          main: {url: "${RETAG_DB_URL}", user: "${RETAG_DB_USER}", password: "${RETAG_DB_PASSWORD:}"}
        target: {table: other_tag, key: id, column: tags}
        tags: {answer: %s}
        """;
    cluster.database.execute("CREATE TABLE other_tag (id INT PRIMARY KEY, tags JSON) SELECT 1 id");
    Path file = Files.writeString(otherDirectory.resolve("other.yml"), yaml.formatted(1));
    try (Running refused = cluster.startServe("-c", file.toString())) {
      assertThat(refused.waitFor().exitCode()).isEqualTo(2);
      assertThat(refused.readStderr()).contains("two files have xxl.job.handler");
    }
    String withHandler = yaml + "xxl.job.handler: otherJob";
    Files.writeString(file, withHandler.formatted(1));
    int port = FakeAdminServer.findFreePort();
    try (Running process =
        cluster.startServe("-c", file.toString(), "--xxl.job.executor.port=" + port)) {
      process.awaitLog("Serving otherJob, userTagRefreshJob");
      Supplier<String> trigger =
          () ->
              admin
                  .createTrigger("http://127.0.0.1:" + port + "/", "")
                  .setField("executorHandler", "otherJob")
                  .sendAccepted()
                  .awaitCallback()
                  .handleMsg();

      Files.writeString(file, withHandler.formatted("unknown"));
      assertThat(trigger.get()).contains("other.yml:6:");
      Files.writeString(file, withHandler.formatted(42));
      assertThat(trigger.get()).contains("succeeded");
      assertThat(cluster.database.queryLong("SELECT JSON_EXTRACT(tags, '$.answer') FROM other_tag"))
          .isEqualTo(42);
      process.sendSignal("TERM");
      process.waitFor();
    }
  }
}
