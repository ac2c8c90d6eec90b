package io.retag.application.fake;

import io.retag.application.port.DistributedLockStore;
import io.retag.application.port.RunRepository;
import io.retag.application.port.ShardLeases;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.port.TagStore;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.target.Rejection;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Runs, leases and locks in memory, on a clock that the test advances. */
public final class InMemoryRunRepository
    implements RunRepository, ShardLeases, DistributedLockStore {
  private record StoredChunk(int shard, StatisticsChunk chunk) {}

  private record LockState(String owner, Instant until) {}

  private static final class RunRecord {
    Run run;
    final List<Shard> shards = new ArrayList<>();
    final List<StoredChunk> chunks = new ArrayList<>();
    final List<Rejection> rejections = new ArrayList<>();
    final List<ShardClaim> claims = new ArrayList<>();
  }

  private final TreeMap<Long, RunRecord> runs = new TreeMap<>(Comparator.reverseOrder());
  private final Map<String, LockState> locks = new HashMap<>();
  private Instant now = Instant.parse("2026-12-31T12:00:00Z");
  private long lastNumber;

  public synchronized void advanceTime(Duration time) {
    now = now.plus(time);
  }

  @Override
  public void migrateSchema() {}

  @Override
  public List<Mistake> checkPrivileges() {
    return List.of();
  }

  @Override
  public synchronized Instant getCurrentTime() {
    return now;
  }

  @Override
  public Optional<Run> find(RunId id) {
    return findRecent(id.job(), Integer.MAX_VALUE).stream()
        .filter(run -> run.id().equals(id))
        .findFirst();
  }

  @Override
  public List<Run> findRecent(String job, int limit) {
    return findRecentIncludingRolledBack(job, limit);
  }

  @Override
  public boolean startRollback(Run run) {
    throw new AssertionError("the in-memory runs have no change log");
  }

  @Override
  public boolean markRolledBack(Run run) {
    throw new AssertionError("the in-memory runs have no change log");
  }

  @Override
  public void markCacheSuspect(String job) {
    throw new AssertionError("the in-memory source is not incremental");
  }

  @Override
  public UserKey findShardStart(long run, int shard) {
    return loadSnapshot(run).shards().get(shard).range().from();
  }

  @Override
  public synchronized List<Run> findRecentIncludingRolledBack(String job, int limit) {
    return runs.values().stream()
        .map(entry -> entry.run)
        .filter(run -> run.id().job().equals(job))
        .limit(limit)
        .toList();
  }

  @Override
  public Optional<Run> findLastSucceeded(String job) {
    return findRecent(job, Integer.MAX_VALUE).stream()
        .filter(run -> run.state() == RunState.SUCCEEDED)
        .findFirst();
  }

  @Override
  public synchronized RunSnapshot loadSnapshot(long run) {
    return new RunSnapshot(runs.get(run).run, List.copyOf(runs.get(run).shards), List.of(), now);
  }

  @Override
  public Counts loadCounts(long run) {
    return loadSnapshot(run).run().phase() == RunPhase.TAGS
        ? loadSnapshot(run).sumCounts()
        : Counts.NONE;
  }

  @Override
  public synchronized boolean create(
      RunId id,
      RunManifest basis,
      RunPhase phase,
      List<KeyRange> ranges,
      List<StatisticsChunk> statistics,
      long latestSeen) {
    if (findLatestOfEachJob().stream().anyMatch(run -> run.number() > latestSeen)) {
      return false;
    }
    findRecent(id.job(), Integer.MAX_VALUE).stream()
        .filter(run -> !run.state().ended() || run.state() == RunState.FAILED)
        .forEach(run -> stopRun(run, RunState.SUPERSEDED));
    RunRecord entry = new RunRecord();
    entry.run =
        new Run(++lastNumber, id, basis, RunState.RUNNING, phase, 0, Map.of(), "", now, null);
    ranges.forEach(
        range -> entry.shards.add(Shard.createPending(entry.shards.size(), range, phase)));
    runs.put(lastNumber, entry);
    replaceStatistics(lastNumber, statistics);
    return true;
  }

  private boolean stopRun(Run run, RunState state) {
    return updateRun(
        run,
        state,
        run.problem(),
        shard ->
            shard.isSettled() ? shard : copyShard(shard, Shard.State.STOPPED, 1, shard.times()));
  }

  @Override
  public boolean setPaused(Run run, boolean paused) {
    return updateRun(run, paused ? RunState.PAUSED : RunState.RUNNING, "", shard -> shard);
  }

  @Override
  public boolean cancel(Run run) {
    return stopRun(run, RunState.CANCELLED);
  }

  @Override
  public synchronized boolean startTagging(Run run, Map<String, BigDecimal> thresholds) {
    if (!updateRun(run, run.state(), "", shard -> restartShard(shard, RunPhase.TAGS))) {
      return false;
    }
    RunRecord entry = runs.get(run.number());
    entry.run =
        new Run(
            run.number(),
            run.id(),
            run.manifest(),
            run.state(),
            RunPhase.TAGS,
            entry.run.revision(),
            thresholds,
            "",
            run.startedAt(),
            null);
    entry.claims.clear();
    return true;
  }

  @Override
  public synchronized boolean markSucceeded(Run run, List<StatisticsChunk> merged) {
    boolean changed = updateRun(run, RunState.SUCCEEDED, "", shard -> shard);
    if (changed) {
      merged.forEach(part -> runs.get(run.number()).chunks.add(new StoredChunk(-1, part)));
    }
    return changed;
  }

  @Override
  public boolean markFailed(Run run, String problem) {
    return updateRun(run, RunState.FAILED, problem, shard -> shard);
  }

  @Override
  public synchronized boolean reopen(Run run) {
    RunRecord entry = runs.get(run.number());
    if (entry.run.revision() == run.revision()) {
      entry.rejections.clear();
      entry.chunks.removeIf(stored ->
          stored.chunk.kind().equals(StatisticsChunk.VALUES)
              && entry.shards.get(stored.shard).counts().rejected() > 0);
    }
    return updateRun(
        run,
        RunState.RUNNING,
        "",
        s ->
            s.counts().rejected() > 0
                ? restartShard(s, s.phase())
                : s.state() != Shard.State.FAILED
                    ? s
                    : new Shard(
                        s.number(),
                        s.range(),
                        s.phase(),
                        Shard.State.PENDING,
                        s.epoch(),
                        s.step() + 1,
                        s.owner(),
                        s.cursor(),
                        s.counts(),
                        0,
                        "",
                        Shard.Times.NEVER));
  }

  private static Shard restartShard(Shard s, RunPhase phase) {
    Counts counts = new Counts(0, s.counts().changed(), 0);
    return new Shard(
        s.number(),
        s.range(),
        phase,
        Shard.State.PENDING,
        s.epoch(),
        s.step() + 1,
        "",
        null,
        counts,
        0,
        "",
        Shard.Times.NEVER);
  }

  private synchronized boolean updateRun(
      Run run, RunState state, String problem, UnaryOperator<Shard> shards) {
    RunRecord entry = runs.get(run.number());
    if (entry.run.revision() != run.revision()) {
      return false;
    }
    entry.run =
        new Run(
            run.number(),
            run.id(),
            run.manifest(),
            state,
            run.phase(),
            run.revision() + 1,
            run.thresholds(),
            problem,
            run.startedAt(),
            state.ended() ? now : null);
    entry.shards.replaceAll(shards);
    return true;
  }

  @Override
  public void readStatistics(long run, String kind, Consumer<byte[]> reader) {
    List<StoredChunk> parts;
    synchronized (this) {
      parts = List.copyOf(runs.get(run).chunks);
    }
    parts.stream()
        .map(StoredChunk::chunk)
        .filter(part -> part.kind().equals(kind))
        .forEach(part -> reader.accept(part.data()));
  }

  @Override
  public synchronized List<Rejection> findRejections(long run, int limit) {
    return runs.get(run).rejections.stream()
        .sorted(Comparator.comparing(Rejection::user, UserKey.INTEGER_ORDER))
        .limit(limit)
        .toList();
  }

  @Override
  public synchronized List<ShardClaim> findEarlierClaims(long run) {
    return List.copyOf(runs.get(run).claims);
  }

  @Override
  public synchronized void prune(String job, int keep, int logCount) {
    long good = findLastSucceeded(job).orElseThrow().number();
    runs.get(good).chunks.removeIf(stored -> stored.shard >= 0);
    findRecent(job, Integer.MAX_VALUE).stream()
        .skip(keep)
        .map(Run::number)
        .filter(number -> number < good)
        .forEach(runs::remove);
  }

  @Override
  public synchronized boolean compareAndSet(long run, Shard seen, Shard next, Duration holdFor) {
    RunRecord entry = runs.get(run);
    Shard stored = entry.shards.get(seen.number());
    if (stored.epoch() != seen.epoch() || stored.step() != seen.step()) {
      return false;
    }
    boolean claim = next.epoch() > stored.epoch();
    if (claim) {
      stored.getLatestClaim().ifPresent(entry.claims::add);
    }
    entry.shards.set(
        seen.number(),
        copyShard(
            next,
            next.state(),
            0,
            new Shard.Times(claim ? now : stored.times().claimed(), now, now.plus(holdFor))));
    return true;
  }

  @Override
  public synchronized void renew(long run, Collection<Shard> shards, Duration lease) {
    findOwned(run, shards).forEach(shard -> compareAndSet(run, shard, shard, lease));
  }

  @Override
  public synchronized void release(long run, Collection<Shard> shards) {
    for (Shard s : findOwned(run, shards)) {
      Shard free =
          new Shard(
              s.number(),
              s.range(),
              s.phase(),
              Shard.State.PENDING,
              s.epoch(),
              s.step() + 1,
              s.owner(),
              s.cursor(),
              s.counts(),
              s.attempts(),
              s.error(),
              s.times());
      compareAndSet(run, s, free, Duration.ZERO);
    }
  }

  private List<Shard> findOwned(long run, Collection<Shard> claims) {
    return loadSnapshot(run).getShardsInState(Shard.State.RUNNING).stream()
        .filter(shard ->
            claims.stream()
                .anyMatch(claim ->
                    claim.number() == shard.number()
                        && claim.epoch() == shard.epoch()
                        && claim.owner().equals(shard.owner())))
        .toList();
  }

  private static Shard copyShard(Shard s, Shard.State state, int epochs, Shard.Times times) {
    return new Shard(
        s.number(),
        s.range(),
        s.phase(),
        state,
        s.epoch() + epochs,
        s.step(),
        s.owner(),
        s.cursor(),
        s.counts(),
        s.attempts(),
        s.error(),
        times);
  }

  synchronized void storeCheckpoint(
      long run, Shard locked, TagStore.Checkpoint checkpoint, Duration lease) {
    RunRecord entry = runs.get(run);
    checkpoint.chunks().forEach(chunk -> entry.chunks.add(new StoredChunk(locked.number(), chunk)));
    entry.rejections.addAll(checkpoint.rejections());
    compareAndSet(run, locked, checkpoint.shard(), lease);
  }

  @Override
  public synchronized boolean tryAcquire(String job, String name, String owner, Duration time) {
    LockState held = locks.get(job + "/" + name);
    if (held != null && !held.owner.equals(owner) && held.until.isAfter(now)) {
      return false;
    }
    locks.put(job + "/" + name, new LockState(owner, now.plus(time)));
    return true;
  }

  @Override
  public synchronized void release(String job, String name, String owner) {
    locks.computeIfPresent(job + "/" + name, (key, held) -> held.owner.equals(owner) ? null : held);
  }

  @Override
  public synchronized Duration reserveInterval(String job, String name, Duration length) {
    Instant start =
        Collections.max(
            List.of(now, locks.getOrDefault(job + "/" + name, new LockState("", now)).until));
    locks.put(job + "/" + name, new LockState("", start.plus(length)));
    return Duration.between(now, start);
  }

  @Override
  public synchronized void replaceStatistics(long run, List<StatisticsChunk> statistics) {
    statistics.forEach(
        chunk -> runs.get(run).chunks.removeIf(stored -> stored.chunk.kind().equals(chunk.kind())));
    statistics.forEach(chunk -> runs.get(run).chunks.add(new StoredChunk(-1, chunk)));
  }

  @Override
  public synchronized List<Run> findLatestOfEachJob() {
    return runs.values().stream()
        .map(entry -> entry.run.id().job())
        .distinct()
        .map(this::requireLatest)
        .toList();
  }

  @Override
  public synchronized Optional<Long> findLastSucceededWithStatistics(String job, String kind) {
    return findRecent(job, Integer.MAX_VALUE).stream()
        .filter(run -> run.state() == RunState.SUCCEEDED)
        .map(Run::number)
        .filter(number ->
            runs.get(number).chunks.stream().anyMatch(stored -> stored.chunk.kind().equals(kind)))
        .findFirst();
  }

  @Override
  public void invalidateMetadata() {}
}
