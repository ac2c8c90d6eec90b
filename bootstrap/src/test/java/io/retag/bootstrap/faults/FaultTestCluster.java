package io.retag.bootstrap.faults;

import static io.retag.bootstrap.RetagProcess.POLLING;
import static io.retag.mysql.ReferenceSchemaFixture.FIRST_AS_OF;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.retag.application.concurrent.SystemScheduler;
import io.retag.bootstrap.RetagProcess;
import io.retag.mysql.LocalMysqlServer;
import io.retag.mysql.ReferenceSchemaFixture;
import io.retag.mysql.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** Three processes on one schema, each behind its own proxy. Verifies the results of their runs. */
final class FaultTestCluster implements AutoCloseable {
  static final int WORKER_COUNT = 2;
  private static final int USER_COUNT = 5_000;
  private static final Duration BATCH_DELAY = Duration.ofMillis(400);

  /** How the processes read the sources. */
  enum ReadMode {
    INDEX,
    SCAN,
    CACHE
  }

  /** A restartable process and its proxy. */
  final class Member {
    final FaultInjectingProxy proxy = new FaultInjectingProxy(server.getPort());
    RetagProcess.Running process;

    Member() throws IOException {}

    void start() {
      startCommand("run", "--allow-older", "--as-of=" + asOf, "--label=" + runNumber);
    }

    void startCommand(String... arguments) {
      kill();
      List<String> command = new ArrayList<>(List.of(arguments));
      command.addAll(
          List.of(
              "--json",
              "--set=run.workers=" + WORKER_COUNT,
              "--set=run.lease_seconds=" + lease.toSeconds(),
              "--set=run.shard_users=40",
              "--set=run.batch_users=20"));
      process =
          new RetagProcess(config, database)
              .setEnv("RETAG_DB_URL", proxy.getUrl(database))
              .addJvmOptions("-Dretag.log=debug")
              .start(command.toArray(String[]::new));
    }

    String readLog() {
      return process == null ? "" : process.readStderr().replaceAll("(?m)^.* DEBUG .*\n", "");
    }

    void kill() {
      if (process != null) {
        process.close();
        process = null;
      }
    }
  }

  final LocalMysqlServer server;
  final TestDatabase database;
  final MetadataQueries metadata;
  final ConcurrentWriter concurrentWriter;
  final Duration lease;
  final List<Member> members = new ArrayList<>();
  final FaultTestResults results;
  private final ReadMode readMode;
  private final OtherTargets otherTargets;
  private final ReferenceSchemaFixture schema;
  private final Path config;
  private LocalDate asOf = FIRST_AS_OF;
  private int runNumber;
  private long expectedChangedCount;
  private List<List<String>> initialChecksums;

  FaultTestCluster(
      LocalMysqlServer server,
      ReadMode readMode,
      Duration lease,
      Path directory,
      FaultTestResults results)
      throws IOException {
    this.server = server;
    this.readMode = readMode;
    this.lease = lease;
    this.config =
        Files.writeString(
            directory.resolve(readMode + ".yml"),
            ReferenceSchemaFixture.readYaml()
                .replaceFirst("target:.*", OtherTargets.YAML)
                .replace(
                    "key: user_id, time:",
                    readMode == ReadMode.CACHE
                        ? "incremental: {lookback_days: 30}, key: user_id, time:"
                        : "key: user_id, time:"));
    this.results = results;
    database = server.createDatabase();
    schema =
        readMode != ReadMode.INDEX
            ? ReferenceSchemaFixture.createWithUserIndexes(database, USER_COUNT)
            : ReferenceSchemaFixture.createWithCoveringIndexes(database, USER_COUNT);
    metadata = MetadataQueries.createTables(database);
    concurrentWriter = new ConcurrentWriter(database);
    otherTargets = new OtherTargets(database, USER_COUNT);
    database.execute(
        "CREATE TABLE batches (n INT AUTO_INCREMENT PRIMARY KEY)",
        "CREATE TRIGGER count_batches AFTER UPDATE ON retag_shard FOR EACH ROW"
            + " IF NEW.users > OLD.users OR NEW.state = 'DONE' THEN INSERT INTO batches VALUES (); END IF");
    for (int i = 0; i < 3; i++) {
      members.add(new Member());
    }
  }

  /** Executes one run, injecting queued {@code faults} until 75% of the users are processed. */
  void runWithFaults(Deque<Fault> faults) throws Exception {
    concurrentWriter.reset();
    otherTargets.startWriter();
    prepareRun(FIRST_AS_OF);
    members.forEach(member -> member.proxy.setBatchDelay(BATCH_DELAY));
    if (!injectNextFault(faults, Fault::targetsPlanner)) {
      startAll();
    }
    boolean more = true;
    while (more && metadata.countUsers() < USER_COUNT * 0.75) {
      more = injectNextFault(faults, fault -> !fault.targetsPlanner());
    }
    finishRun();
    results.tagMismatchCount +=
        schema.findMismatchedUsers(asOf).size()
            + concurrentWriter.countLostUpdates()
            + otherTargets.stopWriterAndCountErrors();
    results.runCount++;
  }

  /** Completes the next day's run, regardless of the current run's state. */
  void runNextDate() {
    // An in-flight commit must complete before the expected changes are counted.
    new SystemScheduler().sleep(BATCH_DELAY);
    prepareRun(asOf.plusDays(1));
    members.forEach(Member::start);
    finishRun();
  }

  /**
   * Applies {@code statements} to the orders until every process has exited, then restores the
   * orders and the processes. A process that has already read the orders may succeed.
   */
  void runOnBadLoad(String... statements) {
    database.execute(
        "CREATE TABLE orders_copy LIKE orders", "INSERT INTO orders_copy SELECT * FROM orders");
    database.execute(statements);
    members.forEach(member -> member.proxy.setBatchDelay(Duration.ZERO));
    members.stream().filter(member -> member.process == null).forEach(Member::start);
    for (Member member : members) {
      RetagProcess.Result result = member.process.waitFor();
      if (result.exitCode() != 0) {
        assertThat(result.exitCode()).as(result.stderr()).isOne();
        assertThat(result.stderr() + result.stdout()).contains("orders");
      }
    }
    database.execute("DROP TABLE orders", "RENAME TABLE orders_copy TO orders");
    members.forEach(member -> member.proxy.setBatchDelay(BATCH_DELAY));
    startAll();
  }

  /**
   * Rolls back the run under the other processes. The first attempt is killed inside a transaction,
   * and the second loses a commit's reply. Then starts a new run.
   */
  void rollBackWithFaults() {
    POLLING
        .await("the run has written")
        .until(() -> metadata.sumShardColumn("changed", "TRUE") > 0);
    Member member = members.getFirst();
    member.kill();
    Future<?> killed =
        member.proxy.interceptNext(
            "INSERT INTO retag_change",
            () -> {
              member.process.sendSignal("KILL");
              return FaultInjectingProxy.Disposition.FORWARD;
            });
    member.startCommand("rollback");
    POLLING.await("the rollback writes").until(killed::isDone);
    var _ =
        member.proxy.interceptNext(
            "INSERT INTO retag_change",
            () -> {
              var _ =
                  member.proxy.interceptNext(
                      FaultInjectingProxy.COMMIT,
                      () -> FaultInjectingProxy.Disposition.DROP_RESPONSE);
              return FaultInjectingProxy.Disposition.FORWARD;
            });
    member.startCommand("rollback");
    RetagProcess.Result result = member.process.waitFor();
    assertThat(result.exitCode()).as(result.stderr()).isZero();
    JsonObject report = result.parseJson();
    assertThat(report.get("restored_count")).isEqualTo(report.get("changed"));
    assertThat(report.get("skipped_count").getAsLong()).isZero();
    assertThat(readChecksums()).isEqualTo(initialChecksums);
    prepareRun(asOf);
    startAll();
  }

  /** Covers the owned values of every target. */
  private List<List<String>> readChecksums() {
    return database.queryRows(
        """
        SELECT (SELECT SUM(CRC32(CONCAT(user_id, JSON_REMOVE(tag_json, '$.theirs')))) FROM user_tag),
          (SELECT SUM(CRC32(CONCAT(user_id, tier))) FROM user_stats),
          (SELECT SUM(CRC32(CONCAT(id, user_id, tag_id))) FROM user_label WHERE tag_id < 9),
          (SELECT COALESCE(SUM(user_id * ((FIND_IN_SET(1, ids) > 0) + 2 * (FIND_IN_SET(2, ids) > 0))), 0) FROM user_list)
        """);
  }

  private void finishRun() {
    members.forEach(member -> member.proxy.setBatchDelay(Duration.ZERO));
    members.forEach(this::verifyCounts);
  }

  /** Later processes start a new run. */
  private void prepareRun(LocalDate date) {
    asOf = date;
    runNumber++;
    initialChecksums = readChecksums();
    expectedChangedCount = schema.findMismatchedUsers(asOf).size();
  }

  /** Injects the first fault that matches {@code filter}. Returns false if none does. */
  private boolean injectNextFault(Deque<Fault> faults, Predicate<Fault> filter) throws Exception {
    Optional<Fault> next = faults.stream().filter(filter).findFirst();
    if (next.isPresent()) {
      faults.remove(next.get());
      injectFault(next.get());
    }
    return next.isPresent();
  }

  private void injectFault(Fault fault) throws Exception {
    System.out.printf("%tT %s (%s)%n", LocalTime.now(ZoneOffset.UTC), fault, readMode);
    try {
      fault.injectFault(this);
    } catch (AssertionError | ConditionTimeoutException e) {
      throw new AssertionError(members.stream().map(Member::readLog).collect(joining("\n")), e);
    }
    results.faults.merge(fault, 1, Integer::sum);
  }

  private void verifyCounts(Member member) {
    RetagProcess.Result result = member.process.waitFor();
    assertThat(result.exitCode()).as(result.stderr()).isZero();
    JsonObject run = result.parseJson();
    if (run.get("users").getAsLong() != USER_COUNT
        || run.get("changed").getAsLong() != expectedChangedCount) {
      System.out.printf("Expected %d changed, but got %s%n", expectedChangedCount, run);
      results.reportMismatchCount++;
    }
  }

  void startAll() {
    members.forEach(Member::start);
    awaitAllJoined();
  }

  void awaitAllJoined() {
    members.forEach(member -> member.process.awaitLog("Joined run"));
  }

  /**
   * Applies {@code action} to the first process that sends a statement containing {@code text},
   * before it is forwarded.
   */
  Member interceptNext(String text, Function<Member, FaultInjectingProxy.Disposition> action)
      throws Exception {
    AtomicBoolean triggered = new AtomicBoolean();
    CompletableFuture<Member> target = new CompletableFuture<>();
    for (Member member : members) {
      var _ =
          member.proxy.interceptNext(
              text,
              () -> {
                if (triggered.getAndSet(true)) {
                  return FaultInjectingProxy.Disposition.FORWARD;
                }
                FaultInjectingProxy.Disposition disposition = action.apply(member);
                target.complete(member);
                return disposition;
              });
    }
    POLLING.await("a process sends " + text).until(target::isDone);
    members.forEach(member -> member.proxy.clearInterceptors());
    return target.get();
  }

  /**
   * Waits until the killed or suspended {@code target} owns no shards, and records the takeover
   * time.
   */
  void awaitTakeover(Member target) {
    long start = System.nanoTime();
    POLLING
        .await("the takeover")
        .until(
            () -> metadata.countShards(MetadataQueries.buildOwnerCondition(target.process)) == 0);
    results.takeovers.add(Duration.ofNanos(System.nanoTime() - start));
  }

  /** Counts batches that were read but not committed. Exact only while no process is running. */
  long countRepeatedBatches() {
    return members.stream().mapToLong(member -> member.proxy.getReadBatchCount()).sum()
        - database.queryLong("SELECT COUNT(*) FROM batches");
  }

  @Override
  public void close() throws IOException {
    for (Member member : members) {
      member.kill();
      member.proxy.close();
    }
    database.close();
  }
}
