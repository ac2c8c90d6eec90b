package io.retag.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.retag.mysql.ProjectDirectory;
import io.retag.mysql.ReferenceSchemaFixture;
import io.retag.mysql.TestDatabase;
import io.retag.xxljob.FakeAdminServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Triggers the packaged hosts, each on the library versions of its Spring Boot release. */
class SpringBootHostIT {
  @ParameterizedTest
  @CsvSource({"examples/spring-boot, V3_5", "host-tests/spring-boot-3, V2_4"})
  void runsJobInHost(String module, FakeAdminServer.Version version, @TempDir Path directory)
      throws Exception {
    int port = FakeAdminServer.findFreePort();
    String url = "http://127.0.0.1:" + port + "/";
    try (TestDatabase database = TestDatabase.create();
        FakeAdminServer admin = new FakeAdminServer(version)) {
      ReferenceSchemaFixture schema =
          ReferenceSchemaFixture.createWithCoveringIndexes(database, 500);
      Path log = directory.resolve("host.log");
      var builder =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-jar",
                  ProjectDirectory.resolve(module + "/target/executor.jar").toString(),
                  "--retag.config="
                      + Files.writeString(
                          directory.resolve("retag.yml"), ReferenceSchemaFixture.readYaml()),
                  "--spring.main.keep-alive=true",
                  "--spring.datasource.url=" + database.getPlaintextUrl(),
                  "--spring.datasource.username=" + database.getUser(),
                  "--spring.datasource.password=" + database.getPassword(),
                  "--executor.admin-addresses=" + admin.getUrl(),
                  "--executor.access-token=" + FakeAdminServer.TOKEN,
                  "--executor.appname=" + FakeAdminServer.APP_NAME,
                  "--executor.ip=127.0.0.1",
                  "--executor.port=" + port,
                  "--executor.log-path=logs")
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      builder
          .environment()
          .putAll(
              Map.of(
                  "RETAG_DB_URL",
                  database.getPlaintextUrl(),
                  "RETAG_DB_USER",
                  database.getUser(),
                  "RETAG_DB_PASSWORD",
                  database.getPassword()));
      Process host = builder.start();
      try {
        await()
            .atMost(Duration.ofSeconds(60))
            .until(() -> !host.isAlive() || admin.getExecutorUrls().contains(url));
        assertThat(host.isAlive()).as(Files.readString(log)).isTrue();

        FakeAdminServer.Trigger trigger =
            admin.createTrigger(url, "as_of=" + ReferenceSchemaFixture.FIRST_AS_OF).sendAccepted();
        assertThat(trigger.awaitCallback().handleMsg())
            .as(Files.readString(log))
            .contains("succeeded", "500 users, 500 changed");
        assertThat(schema.findMismatchedUsers(ReferenceSchemaFixture.FIRST_AS_OF)).isEmpty();
        assertThat(trigger.readLog()).contains("shardIndex=0", "Joined run");
        if (version == FakeAdminServer.Version.V2_4) {
          assertThat(
                  admin
                      .createTrigger(url, "")
                      .setField("executorHandler", "countTaggedUsers")
                      .sendAccepted()
                      .awaitCallback()
                      .handleMsg())
              .isEqualTo("500 tagged users");
        }
      } finally {
        host.destroyForcibly().waitFor();
      }
    }
  }
}
