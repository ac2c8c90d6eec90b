package io.retag.application.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.fake.InMemoryUserStore;
import io.retag.application.fake.ServiceFixture;
import io.retag.application.fake.TestPorts;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.pipeline.MemoryLimit;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.DatabaseUnavailableException;
import io.retag.application.port.DistributedLockStore;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.application.settings.ExecutorId;
import io.retag.domain.key.KeyRange;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Fixed schedules of takeovers, lock renewals and helper thread failures, on a simulated clock. */
class SimulatedRunTest {
  private static final Duration LEASE = Duration.ofSeconds(4);
  private static final Duration STATEMENT_TIME = Duration.ofSeconds(3);
  private static final LocalDate AS_OF = InMemoryUserStore.FIRST_AS_OF;
  private static final MemoryLimit LARGE_HEAP = new MemoryLimit(1L << 30);

  /** A scan takes 60 statements, which is 15 leases for three workers. */
  private final InMemoryUserStore store = new InMemoryUserStore(new Random(1), 3_000, 10, false);

  private final SimulatedScheduler scheduler =
      new SimulatedScheduler(new Random(1), store.runs::advanceTime);
  private final Map<String, SimulatedScheduler.SimulatedProcess> processes = new HashMap<>();
  private final Map<String, Throwable> failures = new HashMap<>();
  private final Map<String, Integer> statementCounts = new HashMap<>();
  private final Map<String, Integer> maxStatementCounts = new HashMap<>();
  private final Set<String> renewalThreadNames = new HashSet<>();
  private final ThreadLocal<String> processName = new InheritableThreadLocal<>();
  private Consumer<String> beforeRenewal = _ -> {};

  SimulatedRunTest() {
    store.indexing = EventSource.Indexing.NONE;
    store.beforeRead =
        _ -> {
          String name = processName.get();
          maxStatementCounts.merge(name, statementCounts.merge(name, 1, Integer::sum), Math::max);
          processes.get(name).sleep(STATEMENT_TIME);
          statementCounts.merge(name, -1, Integer::sum);
        };
  }

  private ServiceFixture startProcess(
      String name, MemoryLimit heap, Consumer<ServiceFixture> main) {
    var process = scheduler.new SimulatedProcess();
    processes.put(name, process);
    Set<String> acquiredNames = new HashSet<>();
    DistributedLockStore locks =
        mock(
            DistributedLockStore.class,
            call -> {
              boolean isAcquire = call.getMethod().getName().equals("tryAcquire");
              String lockName = call.getArgument(1);
              if (!isAcquire) {
                acquiredNames.remove(lockName);
              } else if (acquiredNames.contains(lockName)) {
                renewalThreadNames.add(Thread.currentThread().getName());
                beforeRenewal.accept(lockName);
              }
              Object result = call.getMethod().invoke(store.runs, call.getArguments());
              if (Boolean.TRUE.equals(result)) {
                acquiredNames.add(lockName);
              }
              return result;
            });
    var ports = new TestPorts(store.runs, store.runs, locks, store.createPorts().tableBinder());
    var services =
        new ServiceFixture(
            name,
            store.createJob(),
            InMemoryUserStore.createSettings(100, 100, LEASE, 3),
            ports,
            process,
            process,
            heap);
    process.startThread(
        "main",
        () -> {
          processName.set(name);
          try {
            main.accept(services);
          } catch (RuntimeException e) {
            failures.put(name, e);
          }
        });
    return services;
  }

  private static void runRefresh(ServiceFixture services) {
    try {
      services.refresh.run(new RunRequest(AS_OF, "", 0, 1, Set.of()), new RunListener() {});
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the simulated time that elapsed. */
  private Duration runUntil(BooleanSupplier condition) {
    Instant start = store.runs.getCurrentTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.between(start, store.runs.getCurrentTime()))
          .isLessThan(Duration.ofMinutes(20));
      scheduler.runNextTask();
    }
    return Duration.between(start, store.runs.getCurrentTime());
  }

  private long countShards(String owner) {
    return getRunningShards().stream().filter(shard -> shard.owner().equals(owner)).count();
  }

  private List<Shard> getRunningShards() {
    return store
        .runs
        .findLatest("job")
        .map(run -> store.runs.loadSnapshot(run.number()).getShardsInState(Shard.State.RUNNING))
        .orElse(List.of());
  }

  /**
   * Starts a scan of half the shards in "survivor", and leases the others to "dead", which never
   * renews them.
   */
  private void startScanBesideDeadExecutor(MemoryLimit heap) {
    var tables = store.bindTables(AS_OF);
    JobDefinition job = store.createJob();
    List<KeyRange> ranges =
        ServiceFixture.create(store, InMemoryUserStore.createSettings(100, 100, LEASE, 3))
            .planner
            .plan(store, () -> {})
            .ranges();
    var manifest =
        new RunManifest(
            job.computeFingerprint(),
            job.getOwnedKeys(),
            2,
            Map.of("orders", tables.sources().getFirst().getTables()),
            Map.of(),
            ranges.size(),
            store.tags.size(),
            "",
            List.of(),
            Map.of());
    store.runs.create(new RunId("job", AS_OF, ""), manifest, RunPhase.TAGS, ranges, List.of(), 0);
    long run = store.runs.requireLatest("job").number();
    for (Shard shard : store.runs.loadSnapshot(run).shards()) {
      if (shard.number() % 2 == 1) {
        // The last renewals of a process's leases are not simultaneous.
        store.runs.compareAndSet(
            run,
            shard,
            shard.claim("dead", 3),
            LEASE.minusMillis(shard.number() % 4 == 1 ? 0 : 900));
      }
    }
    store.runs.tryAcquire("job", "scan.0", "dead", LEASE);
    startProcess("survivor", heap, SimulatedRunTest::runRefresh);
  }

  private void assertRunSucceeds() {
    runUntil(() -> !scheduler.hasTasks());
    assertThat(failures).isEmpty();
    assertThat(store.runs.requireLatest("job").state()).isEqualTo(RunState.SUCCEEDED);
    assertThat(store.findMismatchedUsers(AS_OF)).isEmpty();
  }

  @Test
  void scanningProcessTakesOverWithinTwoLeasesWithOneMoreConnection() {
    startScanBesideDeadExecutor(LARGE_HEAP);

    assertThat(runUntil(() -> countShards("dead") == 0 && store.scanCount.get() == 2))
        .isBetween(LEASE, LEASE.multipliedBy(2));
    assertThat(store.writeCount).as("writes of the first scan").hasValue(0);
    // The second scan would take 45 leases if it kept a single worker.
    assertThat(runUntil(() -> !scheduler.hasTasks())).isLessThan(LEASE.multipliedBy(30));
    assertRunSucceeds();
    assertThat(store.scanCount).hasValue(2);
    assertThat(maxStatementCounts).containsEntry("survivor", 4);
  }

  @Test
  void takenOverShardsStayLeasedUntilScanLockIsFree() {
    startScanBesideDeadExecutor(LARGE_HEAP);
    store.runs.tryAcquire("job", "scan.0", "dead", Duration.ofHours(1));

    assertThat(runUntil(() -> countShards("dead") == 0)).isLessThan(LEASE.multipliedBy(2));
    runUntil(() -> store.writeCount.get() > 0);

    assertThat(store.scanCount).as("scans within run.max_scans").hasValue(1);
    assertThat(getRunningShards())
        .noneMatch(shard -> shard.isClaimable(store.runs.getCurrentTime()));
    assertRunSucceeds();
  }

  @Test
  void takeoverWaitsUntilMemoryIsReleased() {
    // The first 460 statements take no time, and fill over 7 MB of the 8 MB budget.
    for (long user : List.copyOf(store.tags.keySet()).subList(0, 2)) {
      store.orders.addAll(
          0,
          LongStream.range(0, 115_000)
              .mapToObj(amount -> new InMemoryUserStore.Order(user, AS_OF.minusDays(1), amount))
              .toList());
    }
    Consumer<KeyRange> slowRead = store.beforeRead;
    AtomicInteger statementCount = new AtomicInteger();
    store.beforeRead =
        range -> {
          if (statementCount.incrementAndGet() > 460) {
            slowRead.accept(range);
          }
        };
    startScanBesideDeadExecutor(new MemoryLimit(48 << 20));
    long deadShardCount = countShards("dead");

    runUntil(() -> statementCount.get() > 500);

    assertThat(countShards("dead")).isEqualTo(deadShardCount);
    assertThat(store.scanCount).hasValue(1);
    assertRunSucceeds();
  }

  @Test
  void scanLockIsRenewedByItsOwnThread() {
    startProcess("only", LARGE_HEAP, SimulatedRunTest::runRefresh);
    Instant end = store.runs.getCurrentTime().plus(LEASE.multipliedBy(5));
    runUntil(() -> store.runs.getCurrentTime().isAfter(end));

    assertThat(store.runs.tryAcquire("job", "scan.0", "other", LEASE)).isFalse();
    assertThat(renewalThreadNames).containsExactly("retag-lock-renewer");
    assertRunSucceeds();
  }

  @Test
  void planLockIsRenewedOnlyAfterProgress() {
    var process = scheduler.new SimulatedProcess();
    var locks =
        new DistributedLocks(
            store.createJob(),
            new ExecutorId("planner"),
            InMemoryUserStore.createSettings(100, 100, LEASE, 3),
            store.runs,
            new TaskScopeFactory(process, process));
    List<Boolean> acquiredByOther = new ArrayList<>();
    process.startThread(
        "main",
        () -> {
          try (var lock = locks.tryAcquirePlanLock().orElseThrow()) {
            for (int step = 0; step < 6; step++) {
              lock.renew();
              process.sleep(LEASE.dividedBy(2));
            }
            acquiredByOther.add(store.runs.tryAcquire("job", "plan", "other", LEASE));
            process.sleep(LEASE);
            acquiredByOther.add(store.runs.tryAcquire("job", "plan", "other", LEASE));
          }
        });

    runUntil(() -> !scheduler.hasTasks());

    assertThat(acquiredByOther).containsExactly(false, true);
  }

  @Test
  void lockRenewerFailureFailsProcess() {
    var error = new IllegalStateException("renewer failed");
    beforeRenewal =
        _ -> {
          throw error;
        };
    startProcess("only", LARGE_HEAP, SimulatedRunTest::runRefresh);

    assertThat(runUntil(() -> !scheduler.hasTasks())).isLessThan(LEASE.multipliedBy(2));
    assertThat(failures).containsEntry("only", error);
  }

  @ParameterizedTest
  @CsvSource({"NONE, false", "NONE, true", "COVERING, false", "COVERING, true"})
  void loadWatcherFailureFailsProcess(EventSource.Indexing indexing, boolean local) {
    store.indexing = indexing;
    ServiceFixture services =
        startProcess(
            "only", LARGE_HEAP, local ? this::runLocalPipeline : SimulatedRunTest::runRefresh);
    runUntil(() -> statementCounts.containsKey("only"));
    services.beforeLoadRead =
        () -> {
          throw new OutOfMemoryError();
        };

    assertThat(runUntil(() -> !scheduler.hasTasks())).isLessThan(Duration.ofSeconds(1));
    assertThat(failures.get("only"))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("ran out of memory");
    assertThat(store.writeCount).hasValue(0);
  }

  private void runLocalPipeline(ServiceFixture services) {
    var selection =
        UserSelection.sample(store, services.planner.plan(store, () -> {}), store.tags.size());
    new LocalPipelineRunner(store.createJob(), services.contexts)
        .computeDiff(store.bindTables(AS_OF), selection, () -> {});
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "COVERING"})
  void nonRetryableFailureUsesNoShardAttempt(EventSource.Indexing indexing) {
    store.indexing = indexing;
    var failure = new DatabaseUnavailableException("unreachable", new IOException());
    store.beforeRead =
        _ -> {
          throw failure;
        };
    startProcess("only", LARGE_HEAP, SimulatedRunTest::runRefresh);

    runUntil(() -> !scheduler.hasTasks());

    assertThat(failures).containsEntry("only", failure);
    assertThat(store.runs.loadSnapshot(store.runs.requireLatest("job").number()).shards())
        .allMatch(shard -> shard.attempts() == 0);
  }
}
