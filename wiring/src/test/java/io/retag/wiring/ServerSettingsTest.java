package io.retag.wiring;

import static io.retag.wiring.ConnectionFixture.assertExpectedTags;
import static io.retag.wiring.ConnectionFixture.createAccount;
import static io.retag.wiring.ConnectionFixture.createExecutors;
import static io.retag.wiring.ConnectionFixture.getHostPort;
import static io.retag.wiring.ConnectionFixture.queryText;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.retag.application.port.DatabaseUnavailableException;
import io.retag.mysql.LocalMysqlServer;
import io.retag.mysql.MysqlAdapter;
import io.retag.mysql.TestDatabase;
import io.retag.mysql.connection.SqlExecutor;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Global settings and states, on a private server. retag's account has no global privileges. */
class ServerSettingsTest {
  private static final LocalMysqlServer SERVER =
      LocalMysqlServer.create("--loose-secure-timestamp=SUPER");

  @RegisterExtension
  static final TestSchemaExtension DB = new TestSchemaExtension(SERVER::createDatabase);

  private final List<String> changedVariables = new ArrayList<>();
  private Connection admin;
  private TestJob job;
  private String user;

  @BeforeEach
  void createJobAndAccount() throws SQLException {
    admin = DB.getDatabase().connect();
    user = createAccount(DB.getDatabase(), DB.getDatabase().getName());
    job = ConnectionFixture.createJob(DB).set("databases.main.user", user);
  }

  @AfterEach
  void restoreServer() throws SQLException {
    resetGlobals();
    admin.close();
    DB.execute("DROP USER " + user);
  }

  private void setGlobals(String... assignments) throws SQLException {
    try (Statement statement = admin.createStatement()) {
      for (String assignment : assignments) {
        statement.execute("SET GLOBAL " + assignment);
        changedVariables.add(assignment.split("=", 2)[0]);
      }
    }
  }

  private void resetGlobals() throws SQLException {
    try (Statement statement = admin.createStatement()) {
      for (String name : changedVariables) {
        statement.execute("SET GLOBAL " + name + "=DEFAULT");
      }
    }
  }

  /** MariaDB's secure_timestamp lets only such an account pin the clock. */
  private void allowPinningClock() {
    if (DB.isMariaDb()) {
      DB.execute("GRANT BINLOG REPLAY ON *.* TO " + user);
    }
  }

  @Test
  void globalSettingsDoNotChangeTags() throws SQLException {
    allowPinningClock();
    DB.execute("CREATE TABLE slow (uid INT PRIMARY KEY) SELECT 1 uid");
    job.set("sources.slow.table", "slow")
        .set("sources.slow.key", "uid")
        .set("sources.slow.where", "sleep(0.25) = 0")
        .set("features.slow_count.from", "slow")
        .set("features.slow_count.value", "count(*)")
        .set("tags.slow_count", "slow_count");
    setGlobals(
        DB.isMariaDb() ? "max_statement_time=0.2" : "max_execution_time=200",
        "max_join_size=5",
        "max_error_count=0",
        "max_prepared_stmt_count=0",
        "max_allowed_packet=16384",
        "completion_type=CHAIN",
        "sql_safe_updates=1",
        "sql_select_limit=1",
        "sql_auto_is_null=1",
        "autocommit=0",
        "div_precision_increment=0",
        "sql_mode='PAD_CHAR_TO_FULL_LENGTH'",
        "init_connect='SET NAMES latin1, autocommit=0, completion_type=2, sql_select_limit=0'");
    job.runByIndexAndScan();
    resetGlobals();
    assertExpectedTags(job);
    job.assertEqualsSql("slow_count", "SELECT user_id, user_id = 1 FROM user_tag");
  }

  @Test
  void readsRowLargerThanMaxAllowedPacketAfterInvalidation() throws SQLException {
    DB.execute("CREATE TABLE wide (body TEXT) SELECT REPEAT('x', 50000) body");
    try (var executors = createExecutors(job)) {
      SqlExecutor main = executors.getMain();
      assertThat(queryText(main, "SELECT body FROM wide")).hasSize(50_000);
      setGlobals("max_allowed_packet=16384");
      executors.invalidateMetadata();
      assertThat(main.getMetadata().maxAllowedPacket()).isEqualTo(16384);
      assertThat(queryText(main, "SELECT body FROM wide")).hasSize(50_000);
      List<Integer> lengths = new ArrayList<>();
      main.execute(session -> {
        session.stream("SELECT body FROM wide", row -> lengths.add(row.getBytes(0).length));
        return true;
      });
      assertThat(lengths).containsExactly(50_000);
      assertThatThrownBy(() -> queryText(main, "SELECT '" + "x".repeat(50_000) + "'"))
          .hasMessageContaining("max_allowed_packet");
    }
  }

  @Test
  void refusesFloatThatTextProtocolWouldRound() throws SQLException {
    allowPinningClock();
    DB.execute("ALTER TABLE ev ADD amount FLOAT DEFAULT 1234567");
    setGlobals("max_prepared_stmt_count=0");
    assertThatThrownBy(job.set("features.third.value", "sum(amount)")::run)
        .hasMessageContaining("Raise max_prepared_stmt_count");
  }

  @Test
  void onlyPinnedClockDependsOnSecureTimestamp() {
    try (var executors = createExecutors(job)) {
      SqlExecutor main = executors.getMain();
      assertThat(queryText(main, "SELECT 1")).isEqualTo("1");
      Throwable error = catchThrowable(() -> main.execute("timestamp=1", () -> true, _ -> true));
      assertThat(String.valueOf(error))
          .contains(DB.isMariaDb() ? "secure_timestamp=SUPER" : "null");
    }
  }

  @Test
  void failsOverFromDemotedPrimaryAndDoesNotFailBack() throws SQLException {
    try (TestDatabase promoted = TestDatabase.create()) {
      createAccount(promoted, user);
      try {
        String table = "CREATE TABLE %s.t (id INT)".formatted(promoted.getName());
        promoted.execute(table);
        DB.execute("CREATE DATABASE " + promoted.getName(), table);
        String hosts = getHostPort(DB.getDatabase()) + "," + getHostPort(promoted);
        job.set("databases.main.url", "jdbc:mysql://" + hosts + "/" + promoted.getName());
        try (var executors = createExecutors(job)) {
          SqlExecutor main = executors.getMain();
          Runnable insert =
              () ->
                  main.runTransactionWithLockRetries(
                      s -> s.update("INSERT INTO t VALUES (1)", List.of()));
          insert.run();
          String firstInstanceId = main.getMetadata().instanceId();
          setGlobals("read_only=1");
          insert.run();
          resetGlobals();
          executors.invalidateMetadata();
          insert.run();
          assertThat(promoted.queryLong("SELECT COUNT(*) FROM t")).isEqualTo(2);
          assertThat(main.getMetadata().instanceId()).isNotEqualTo(firstInstanceId);
          try (var direct = createExecutors(new TestJob(promoted, ConnectionFixture.YAML))) {
            assertThat(direct.getMain().getMetadata().instanceId())
                .isEqualTo(main.getMetadata().instanceId());
          }
        }
      } finally {
        promoted.execute("DROP USER " + user);
      }
    }
  }

  @Test
  void namesPasswordThatChangedDuringRun() {
    try (var executors = createExecutors(job)) {
      executors.getMain().getMetadata();
      DB.execute("ALTER USER " + user + " IDENTIFIED BY 'rotated'");
      assertThatThrownBy(() -> queryText(executors.getMain(), "SELECT 1"))
          .isInstanceOf(DatabaseUnavailableException.class)
          .hasMessageContainingAll("no longer accepts the login", "password was changed");
    }
  }

  @Test
  void readsLagOfNamedReplicationChannel() {
    boolean mariaDb = DB.isMariaDb();
    job.set("databases.main.user", "root").set("databases.main.max_lag_seconds", "5");
    try (var executors = createExecutors(job);
        var adapter = new MysqlAdapter(job.loadSettings())) {
      boolean legacy = executors.getMain().getMetadata().version() < 80023;
      // The channel is never started. MySQL 5.7 keeps named channels only in tables.
      DB.execute(
          mariaDb
              ? "CHANGE MASTER 'named' TO MASTER_HOST='127.0.0.1'"
              : legacy
                  ? "CHANGE MASTER TO MASTER_HOST='127.0.0.1'"
                  : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1' FOR CHANNEL 'named'");
      var load = adapter.createMonitor().readLoad().getFirst();
      assertThat(load.maxLagSeconds()).isEqualTo(5);
      assertThat(load.lagSeconds()).isNull();
    }
  }

  /** MariaDB has no offline_mode, so it is tested with the account's connection limit only. */
  @Test
  void namesSettingThatRefusesConnections() throws SQLException {
    DB.execute("ALTER USER " + user + " WITH MAX_USER_CONNECTIONS 1");
    try (var _ = DriverManager.getConnection(DB.getDatabase().getUrl(), user, "")) {
      assertThatThrownBy(job::attemptRun)
          .hasMessageContainingAll("max_user_connections", "Raise that limit");
    }
    if (!DB.isMariaDb()) {
      setGlobals("offline_mode=1");
      assertThatThrownBy(job::attemptRun).hasMessageContaining("SET GLOBAL offline_mode = OFF");
    }
  }

  /** MySQL 5.7 and MariaDB have no caching_sha2_password, and need no public key. */
  @Test
  void namesMissingPublicKey() {
    DB.execute("ALTER USER " + user + " IDENTIFIED BY 'sesame'");
    String plugin =
        DB.queryRows("SELECT plugin FROM mysql.user WHERE user = '" + user + "'")
            .getFirst()
            .getFirst();
    job.setDatabase("main", DB.getDatabase().getUrl() + "?useSSL=false", user, "sesame");
    try (var executors = createExecutors(job)) {
      assertThat(String.valueOf(catchThrowable(executors.getMain()::getMetadata)))
          .contains(
              plugin.equals("caching_sha2_password") ? "allowPublicKeyRetrieval=true" : "null");
    }
  }
}
