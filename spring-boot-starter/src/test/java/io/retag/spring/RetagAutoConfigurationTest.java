package io.retag.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.xxl.job.core.executor.XxlJobExecutor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunRequest;
import io.retag.config.ConfigSource;
import io.retag.mysql.TestDatabase;
import io.retag.wiring.HostedJob;
import io.retag.wiring.HostedJobs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class RetagAutoConfigurationTest {
  private static final LocalDate AS_OF = LocalDate.of(2025, 6, 1);
  private static final String YAML =
      """
      job: %s
      time_zone: UTC
      databases:
        main: {url: "${spring.datasource.url}", user: "${db.user}", password: "${db.password:}"}
      target: {table: user_tag, key: user_id, column: tag_json}
      sources:
        scores: {table: score, key: user_id}
      features:
        points: {from: scores, value: sum(points)}
      tags:
        %1$s: %s
      """;

  @TempDir Path directory;
  private final TestDatabase database = TestDatabase.create();
  private ApplicationContextRunner runner;

  @BeforeEach
  void createHost() throws IOException {
    database.execute(
        "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tag_json JSON)",
        "CREATE TABLE score (user_id BIGINT PRIMARY KEY, points INT)",
        "INSERT INTO user_tag (user_id) VALUES (1), (2), (3)",
        "INSERT INTO score VALUES (1, 5)");
    runner =
        new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(RetagAutoConfiguration.class))
            .withPropertyValues(
                "spring.datasource.url=" + database.getPlaintextUrl(),
                "db.user=" + database.getUser(),
                "db.password=" + database.getPassword(),
                "retag.config=" + writeJob("a", "points"));
  }

  @AfterEach
  void dropSchema() {
    database.close();
  }

  private Path writeJob(String name, String expression) throws IOException {
    return Files.writeString(directory.resolve(name + ".yml"), YAML.formatted(name, expression));
  }

  private long readTag(String name) {
    return database.queryLong(
        "SELECT JSON_EXTRACT(tag_json, '$.%s') FROM user_tag WHERE user_id = 1".formatted(name));
  }

  @Test
  void readsFileAgainForEachLaunchWithoutOptionalLibraries() {
    runner
        .withClassLoader(new FilteredClassLoader("com.xxl", "io.micrometer.core"))
        .run(context -> {
          RetagJobLauncher launcher = context.getBean(RetagJobLauncher.class);
          launcher.runJob("a", AS_OF);
          assertThat(readTag("a")).isEqualTo(5);

          writeJob("a", "pionts");
          assertThatThrownBy(() -> launcher.runJob("a"))
              .isInstanceOf(RetagJobException.class)
              .hasMessageContaining("a.yml:11:");
          writeJob("a", "points + 1");
          launcher.runJob("a");
          assertThat(readTag("a")).isEqualTo(6);
          assertThatThrownBy(() -> launcher.runJob("b")).hasMessageContaining("Its jobs are [a]");
        });
  }

  @Test
  void publishesMetricsOfEachJob() throws IOException {
    runner
        .withBean(SimpleMeterRegistry.class)
        .withPropertyValues(
            "retag.config=%s, %s".formatted(writeJob("a", "points"), writeJob("b", "points")))
        .run(context -> {
          context.getBean(RetagJobLauncher.class).runJob("b", AS_OF);

          MeterRegistry registry = context.getBean(MeterRegistry.class);
          assertThat(registry.get("retag.run.users").tag("retag_job", "b").gauge().value())
              .isEqualTo(3);
          assertThat(registry.get("retag.run.users").tag("retag_job", "a").gauge().value())
              .isZero();
        });
  }

  @Test
  void refusesInvalidFileAndSharedHandler() throws IOException {
    runner
        .withPropertyValues("retag.config=" + writeJob("b", "pionts"))
        .run(context ->
            assertThat(context).getFailure().rootCause().hasMessageContaining("b.yml:11:"));
    runner
        .withPropertyValues("spring.datasource.url=jdbc:mysql://${UNSET_HOST}/shop?password=secret")
        .run(context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .hasMessageContaining("spring.datasource.url")
                .hasMessageNotContaining("secret"));
    runner
        .withBean(XxlJobExecutor.class)
        .withPropertyValues(
            "retag.config=%s,%s".formatted(writeJob("a", "points"), writeJob("b", "points")))
        .run(context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .hasMessageContaining("two files have xxl.job.handler"));
  }

  @Test
  void startsWhileDatabaseIsDown() throws IOException {
    int closedPort;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = socket.getLocalPort();
    }
    runner
        .withBean(XxlJobExecutor.class)
        .withPropertyValues(
            "spring.datasource.url=jdbc:mysql://127.0.0.1:%d/shop".formatted(closedPort))
        .run(context -> {
          assertThat(context.getBean(XxlJobExecutor.class).loadJobHandler("userTagRefreshJob"))
              .isNotNull();
          assertThatThrownBy(() -> context.getBean(RetagJobLauncher.class).runJob("a"))
              .isInstanceOf(RetagJobException.class);
        });
  }

  @Test
  void releasesLeasesThreadsAndConnectionsOnClose() throws IOException {
    Files.writeString(
        directory.resolve("a.yml"),
        YAML.formatted("a", "points") + "run: {max_writes_per_second: 1}\n");
    database.execute(
        "INSERT INTO user_tag (user_id) SELECT ORDINAL_POSITION + 10 FROM information_schema.COLUMNS GROUP BY 1");
    String leaseCount = "SELECT COUNT(*) FROM retag_shard WHERE state = 'RUNNING'";
    AtomicReference<CompletableFuture<Void>> launch = new AtomicReference<>();

    runner
        .withBean(XxlJobExecutor.class)
        .run(context -> {
          RetagJobLauncher launcher = context.getBean(RetagJobLauncher.class);
          launch.set(
              CompletableFuture.runAsync(() -> launcher.runJob("a"), Thread::startVirtualThread));
          await().ignoreExceptions().until(() -> database.queryLong(leaseCount) > 0);
        });

    assertThatThrownBy(launch.get()::join).hasMessageContaining("was interrupted");
    assertThat(database.queryLong(leaseCount)).isZero();
    await()
        .untilAsserted(() -> {
          assertThat(Thread.getAllStackTraces().keySet())
              .noneMatch(thread -> thread.getName().startsWith("retag"));
          assertThat(
                  database.queryLong(
                      "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE DB = DATABASE()"))
              .isOne();
        });
  }

  @Test
  void keepsRulesOfPausedRunAfterEdit() throws Exception {
    ConfigSource source =
        ConfigSource.ofFile(
            directory.resolve("a.yml"),
            Map.of(),
            Map.of(
                "spring.datasource.url",
                database.getPlaintextUrl(),
                "db.user",
                database.getUser(),
                "db.password",
                database.getPassword()));
    RunRequest request = new RunRequest(AS_OF, "", 0, 1, Set.of());
    try (HostedJobs jobs = HostedJobs.load(List.of(source), 1L << 28)) {
      HostedJob job = jobs.jobs().getFirst();
      job.run(request, new RunListener() {});
      database.execute(
          "UPDATE retag_run SET state = 'PAUSED'",
          "UPDATE retag_shard SET state = 'PENDING', users = 0, held_until = '1970-01-01'",
          "DELETE FROM retag_part WHERE kind LIKE 'run.%'");
      writeJob("a", "points + 1");

      assertThat(job.unfinished()).isEmpty();
      database.execute("UPDATE retag_run SET state = 'RUNNING'");
      assertThat(job.unfinished()).isPresent();
      assertThat(job.run(request, new RunListener() {}).succeeded()).isTrue();
      assertThat(readTag("a")).isEqualTo(5);
    }
  }
}
