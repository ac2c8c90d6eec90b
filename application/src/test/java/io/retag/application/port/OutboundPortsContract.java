package io.retag.application.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.commit.CommitFence;
import io.retag.application.commit.LatestRunFence;
import io.retag.application.commit.ShardFence;
import io.retag.application.commit.WriteSet;
import io.retag.application.fake.TestPorts;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The contract of the outbound ports, tested in memory and on MySQL. */
public abstract class OutboundPortsContract {
  private static final Duration LONG_LEASE = Duration.ofHours(1);
  private static final KeyRange LOW_RANGE = KeyRange.ALL.endingBefore(UserKey.of(10));

  private TestPorts ports;
  private RunRepository runs;
  private BoundTables tables;

  /** Ports on a job named "job" with two tags, whose target has these users and no tags yet. */
  protected abstract TestPorts createPorts(long... users);

  protected abstract void deleteUser(long user);

  protected abstract void storeJsonArray(long user);

  @BeforeEach
  void setUp() {
    ports = createPorts(-5, 0, 1, 9, 10, 11);
    runs = ports.runs();
    assertThat(runs.findLatest("job")).isEmpty();
    runs.migrateSchema();
    tables = ports.tableBinder().bind(LocalDate.of(2026, 1, 1), Map.of());
  }

  private boolean createRun(String label, RunPhase phase, long latestSeen) {
    RunManifest manifest =
        new RunManifest(
            "rules",
            List.of("a", "标签"),
            2,
            Map.of("orders", List.of("t")),
            Map.of(),
            2,
            6,
            "",
            List.of(),
            Map.of());
    return runs.create(
        new RunId("job", LocalDate.of(2026, 1, 1), label),
        manifest,
        phase,
        List.of(LOW_RANGE, KeyRange.ALL.startingAt(UserKey.of(10))),
        List.of(),
        latestSeen);
  }

  private Run startRun(String label, RunPhase phase) {
    assertThat(createRun(label, phase, runs.findLatest("job").map(Run::number).orElse(0L)))
        .isTrue();
    return getLatestRun();
  }

  private Run getLatestRun() {
    return runs.findLatest("job").orElseThrow();
  }

  private Shard loadShard(Run run, int shard) {
    return runs.loadSnapshot(run.number()).shards().get(shard);
  }

  private Shard claimShard(Run run, int shard, String owner, Duration lease) {
    Shard seen = loadShard(run, shard);
    Shard claimed = seen.claim(owner, 9);
    assertThat(ports.leases().compareAndSet(run.number(), seen, claimed, lease)).isTrue();
    return claimed;
  }

  private List<Integer> findClaimableShards(Run run) {
    return runs
        .loadSnapshot(run.number())
        .findClaimableShards(getLatestRun().phase(), 0, 1)
        .stream()
        .map(Shard::number)
        .toList();
  }

  private static List<Patch> createPatches(String value, long... users) {
    return LongStream.of(users)
        .mapToObj(
            user -> new Patch(UserKey.of(user), StoredTags.EMPTY, new Object[] {value, null}, true))
        .toList();
  }

  private Optional<Shard> commit(Run run, Shard held, UserKey resumeAt, List<Patch> patches) {
    List<StatisticsChunk> parts =
        List.of(
            new StatisticsChunk(StatisticsChunk.VALUES, new byte[] {0, '\\'}),
            new StatisticsChunk(StatisticsChunk.CHANGES, new byte[] {-1}));
    return execute(
        new ShardFence(run.number(), held, LONG_LEASE),
        new WriteSet(
            patches,
            resumeAt,
            result ->
                new WriteSet.Summary(
                    new Counts(patches.size(), result.applied().size(), result.rejected().size()),
                    parts,
                    result.rejected())));
  }

  private Optional<TagStore.WriteResult> repair(Run run, List<Patch> patches) {
    return execute(new LatestRunFence(run, _ -> {}), new WriteSet(patches, null, null));
  }

  private <R> Optional<R> execute(CommitFence<R> fence, WriteSet writeSet) {
    return tables
        .tags()
        .runTransaction(transaction ->
            fence.execute(transaction, writeSet, () -> transaction.write(writeSet.patches())));
  }

  private List<Object> readFirstTags() {
    return tables.users().readPage(KeyRange.ALL, 99).stored().stream()
        .map(tags -> tags.get(0))
        .filter(Objects::nonNull)
        .toList();
  }

  private List<byte[]> readChunks(Run run, String kind) {
    List<byte[]> parts = new ArrayList<>();
    runs.readStatistics(run.number(), kind, parts::add);
    return parts;
  }

  @Test
  void pagesReportResumeKey() {
    UserTable users = tables.users();

    assertThat(users.readPage(LOW_RANGE, 2).resumeKey()).isEqualTo(UserKey.of(1));
    assertThat(users.readKeys(LOW_RANGE.startingAt(UserKey.of(1)), 2).users().getKeyRange())
        .hasToString("[1, 10)");
    assertThat(users.readPage(LOW_RANGE, 4).resumeKey()).isNull();
    assertThat(users.readPage(KeyRange.ALL, 7).resumeKey()).isNull();
    assertThat(users.findKeyAt(KeyRange.ALL, 4)).contains(UserKey.of(10));
    assertThat(users.findKeyAt(LOW_RANGE, 4)).isEmpty();
    assertThat(users.findMaxKey()).contains(UserKey.of(11));
    assertThat(List.of(users.count(LOW_RANGE, 3), users.count(LOW_RANGE, 9)))
        .containsExactly(3L, 4L);
  }

  @Test
  void onlyOneOfTwoPlannersCreatesRun() {
    Run run = startRun("Fix", RunPhase.TAGS);

    assertThat(createRun("Fix", RunPhase.TAGS, 0)).isFalse();
    assertThat(runs.find(run.id())).contains(run);
    assertThat(runs.find(new RunId("job", run.id().asOf(), "fix"))).isEmpty();
    assertThat(run.manifest().ownedKeys()).containsExactly("a", "标签");
    assertThat(findClaimableShards(run)).containsExactly(0, 1);
  }

  @Test
  void onlyCurrentEpochRenewsOrReleasesLease() {
    Run run = startRun("", RunPhase.TAGS);
    Shard seen = loadShard(run, 0);
    Shard held = claimShard(run, 0, "a", Duration.ZERO);
    List<Shard> others = List.of(seen.claim("b", 9), loadShard(run, 1).claim("b", 9));
    List<Shard> own = List.of(held, loadShard(run, 1).claim("a", 9));
    assertThat(ports.leases().compareAndSet(run.number(), seen, seen.claim("b", 9), LONG_LEASE))
        .isFalse();
    ports.leases().renew(run.number(), others, LONG_LEASE);
    assertThat(findClaimableShards(run)).containsExactly(0, 1);
    ports.leases().renew(run.number(), own, LONG_LEASE);
    ports.leases().release(run.number(), others);
    ports.leases().release(run.number(), List.of(held.claim("a", 9)));
    assertThat(findClaimableShards(run)).containsExactly(1);
    ports.leases().release(run.number(), own);
    assertThat(findClaimableShards(run)).containsExactly(0, 1);
  }

  @Test
  void staleEpochWritesNothing() {
    Run run = startRun("", RunPhase.TAGS);
    Shard stale = claimShard(run, 0, "a", Duration.ZERO);
    Shard fresh = claimShard(run, 0, "b", LONG_LEASE);

    assertThat(commit(run, stale, null, createPatches("stale", 0))).isEmpty();
    assertThat(commit(run, fresh, null, createPatches("fresh", 1))).isPresent();
    assertThat(commit(run, stale, null, createPatches("stale", 0))).isEmpty();
    assertThat(readFirstTags()).containsExactly("fresh");
    assertThat(runs.findEarlierClaims(run.number()))
        .extracting(ShardClaim::owner)
        .containsExactly("a");
  }

  @Test
  void repeatedCommitIsIdempotent() {
    Run run = startRun("", RunPhase.TAGS);
    Shard held = claimShard(run, 0, "a", LONG_LEASE);

    commit(run, held, UserKey.of(1), createPatches("x", -5, 0));
    Optional<Shard> again = commit(run, held, UserKey.of(1), createPatches("x", -5, 0));

    assertThat(again.map(Shard::cursor)).contains(UserKey.of(1));
    assertThat(runs.loadCounts(run.number())).isEqualTo(new Counts(2, 2, 0));
    assertThat(readChunks(run, StatisticsChunk.VALUES)).containsExactly(new byte[] {0, '\\'});
  }

  @Test
  void repeatedPartialCommitCountsChangesOnceAndKeepsCursor() {
    Run run = startRun("", RunPhase.TAGS);
    Shard held = claimShard(run, 0, "a", LONG_LEASE);
    List<StatisticsChunk> chunks =
        List.of(
            new StatisticsChunk(StatisticsChunk.VALUES, new byte[] {1}),
            new StatisticsChunk(StatisticsChunk.CHANGES, new byte[] {2}));
    WriteSet partial =
        new WriteSet(
            createPatches("x", -5, 0),
            null,
            result ->
                new WriteSet.Summary(new Counts(4, result.applied().size(), 0), chunks, List.of()),
            true,
            null,
            null);

    execute(new ShardFence(run.number(), held, LONG_LEASE), partial);
    Optional<Shard> again = execute(new ShardFence(run.number(), held, LONG_LEASE), partial);

    assertThat(again.map(Shard::getRemainingRange)).contains(LOW_RANGE);
    assertThat(runs.loadCounts(run.number())).isEqualTo(new Counts(0, 2, 0));
    assertThat(readChunks(run, StatisticsChunk.VALUES)).isEmpty();
    assertThat(readChunks(run, StatisticsChunk.CHANGES)).containsExactly(new byte[] {2});
  }

  @Test
  void aSupersededOrCancelledRunCanCommitNothing() {
    Run first = startRun("first", RunPhase.TAGS);
    Shard old = claimShard(first, 0, "a", LONG_LEASE);
    Run second = startRun("second", RunPhase.TAGS);
    Shard held = claimShard(second, 0, "a", LONG_LEASE);
    assertThat(runs.cancel(second)).isTrue();

    assertThat(commit(first, old, null, createPatches("old", 0))).isEmpty();
    assertThat(commit(second, held, null, createPatches("old", 0))).isEmpty();
    assertThat(repair(first, createPatches("old", 0))).isEmpty();
    assertThat(readFirstTags()).isEmpty();
    assertThat(findClaimableShards(first)).isEmpty();
    assertThat(runs.findRecent("job", 9))
        .extracting(Run::state)
        .containsExactly(RunState.CANCELLED, RunState.SUPERSEDED);
    assertThat(runs.markSucceeded(first, List.of())).isFalse();
    assertThat(repair(second, createPatches("new", 0)).orElseThrow().applied()).hasSize(1);
  }

  @Test
  void aRetryRestartsShardsWithRejectionsAndResumesFailedOnes() {
    Run run = startRun("", RunPhase.TAGS);
    deleteUser(0);
    storeJsonArray(1);
    commit(run, claimShard(run, 0, "a", LONG_LEASE), null, createPatches("x", -5, 0, 1));
    Shard half =
        commit(run, claimShard(run, 1, "a", LONG_LEASE), UserKey.of(11), createPatches("x", 10))
            .orElseThrow();
    ports.leases().compareAndSet(run.number(), half, half.recordFailure("boom", 1), LONG_LEASE);
    assertThat(runs.findRejections(run.number(), 9))
        .containsExactly(
            new Rejection(UserKey.of(1), StoredTags.NOT_AN_OBJECT.getRejectionReason()));
    assertThat(runs.markFailed(run, "why")).isTrue();
    assertThat(getLatestRun().problem()).isEqualTo("why");

    assertThat(runs.reopen(run)).isFalse();
    assertThat(runs.reopen(getLatestRun())).isTrue();

    assertThat(findClaimableShards(run)).containsExactly(0, 1);
    assertThat(
            List.of(loadShard(run, 0).getRemainingRange(), loadShard(run, 1).getRemainingRange()))
        .hasToString("[[min, 10), [11, max]]");
    assertThat(runs.loadCounts(run.number())).isEqualTo(new Counts(1, 2, 0));
    assertThat(runs.findRejections(run.number(), 9)).isEmpty();
    assertThat(
            List.of(
                readChunks(run, StatisticsChunk.VALUES).size(),
                readChunks(run, StatisticsChunk.CHANGES).size()))
        .containsExactly(1, 2);
  }

  @Test
  void tagPhaseResetsEveryShard() {
    Run run = startRun("", RunPhase.PERCENTILES);
    Shard half =
        commit(run, claimShard(run, 0, "a", LONG_LEASE), UserKey.of(1), List.of()).orElseThrow();
    commit(run, half, null, List.of());
    Map<String, BigDecimal> thresholds = Map.of("p", new BigDecimal("0.12345678901234567890123"));

    assertThat(runs.startTagging(run, thresholds)).isTrue();

    assertThat(runs.startTagging(run, Map.of())).isFalse();
    assertThat(getLatestRun().thresholds()).isEqualTo(thresholds);
    assertThat(findClaimableShards(run)).containsExactly(0, 1);
    assertThat(commit(run, half, null, List.of())).isEmpty();
  }

  @Test
  void pruningKeepsTheLatestRunsAndTheirMergedCounts() {
    startRun("first", RunPhase.TAGS);
    startRun("second", RunPhase.TAGS);
    Run run = startRun("third", RunPhase.TAGS);
    commit(run, claimShard(run, 0, "a", LONG_LEASE), null, List.of());
    runs.markSucceeded(
        run,
        List.of(
            new StatisticsChunk(
                StatisticsChunk.getMergedKind(StatisticsChunk.VALUES), new byte[] {7})));

    runs.prune("job", 2, 0);

    assertThat(runs.findRecent("job", 9))
        .extracting(kept -> kept.id().label())
        .containsExactly("third", "second");
    assertThat(readChunks(run, StatisticsChunk.VALUES)).isEmpty();
    assertThat(readChunks(run, StatisticsChunk.getMergedKind(StatisticsChunk.VALUES)))
        .containsExactly(new byte[] {7});
  }

  @Test
  void lockHasOneOwnerUntilExpiryOrRelease() {
    DistributedLockStore locks = ports.locks();

    assertThat(locks.tryAcquire("job", "plan", "a", Duration.ZERO)).isTrue();
    assertThat(locks.tryAcquire("job", "plan", "b", LONG_LEASE)).isTrue();
    locks.release("job", "plan", "a");
    assertThat(locks.tryAcquire("job", "plan", "a", LONG_LEASE)).isFalse();
    locks.release("job", "plan", "b");
    assertThat(locks.tryAcquire("job", "plan", "a", LONG_LEASE)).isTrue();
    assertThat(locks.reserveInterval("job", "writes", LONG_LEASE)).isZero();
    assertThat(locks.reserveInterval("job", "writes", LONG_LEASE))
        .isBetween(LONG_LEASE.dividedBy(2), LONG_LEASE);
  }
}
