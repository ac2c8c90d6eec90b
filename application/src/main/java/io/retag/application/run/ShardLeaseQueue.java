package io.retag.application.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.retag.application.commit.BatchCommitter;
import io.retag.application.commit.ShardFence;
import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.pipeline.WorkQueue;
import io.retag.application.port.Failure;
import io.retag.application.port.Scheduler;
import io.retag.application.port.ShardLeases;
import io.retag.application.settings.ExecutorId;
import io.retag.application.settings.RunSettings;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Shard;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One process's leases on one phase of a run. */
final class ShardLeaseQueue {
  private final Run run;
  private final String owner;
  private final ShardCandidates candidates;
  private final ShardLeases store;
  private final DistributedLocks locks;
  private final BatchCommitter committer;
  private final RunListener listener;
  private final RunSettings settings;
  private final Scheduler scheduler;
  private final Set<ShardLease> held = ConcurrentHashMap.newKeySet();

  /** The held leases that were taken over during a scan, and have no worker yet. */
  private final Queue<ShardLease> takenOver = new ConcurrentLinkedQueue<>();

  ShardLeaseQueue(
      RunAttempt attempt,
      Run run,
      ExecutorId executor,
      ShardLeases store,
      DistributedLocks locks,
      BatchCommitter committer,
      PipelineContext context) {
    this.run = run;
    this.owner = executor.name();
    this.candidates = new ShardCandidates(run.phase(), attempt.getRequest(), context.settings());
    this.store = store;
    this.locks = locks;

    this.committer = committer;
    this.listener = attempt.getListener();
    this.settings = context.settings();
    this.scheduler = context.scheduler();
  }

  void refresh(RunSnapshot snapshot) {
    Map<Integer, Long> epochs =
        snapshot.getPhaseShards().stream().collect(toMap(Shard::number, Shard::epoch));
    held.removeIf(
        lease -> epochs.getOrDefault(lease.getShard().number(), 0L) > lease.getShard().epoch());
    takenOver.removeIf(lease -> !isHeld(lease));
    candidates.refresh(snapshot);
  }

  /**
   * Claims other processes' expired shards for {@link #claimNext}, until {@code maxUserCount} users
   * are waiting.
   */
  void takeOverExpiredShards(long maxUserCount) {
    Set<Integer> heldNumbers =
        held.stream().map(lease -> lease.getShard().number()).collect(toSet());
    Predicate<Shard> isExpired =
        shard -> shard.state() == Shard.State.RUNNING && !heldNumbers.contains(shard.number());
    if (candidates.hasOverdueShard(isExpired)) {
      Stream.generate(() -> claim(isExpired))
          .limit(Math.max(0, maxUserCount / estimateShardUserCount() - takenOver.size()))
          .takeWhile(Optional::isPresent)
          .forEach(lease -> takenOver.add(lease.orElseThrow()));
    }
  }

  boolean hasTakenOverShards() {
    return !takenOver.isEmpty();
  }

  Optional<ShardLease> claimNext() {
    return Optional.ofNullable(takenOver.poll()).or(() -> claim(_ -> true));
  }

  private Optional<ShardLease> claim(Predicate<Shard> filter) {
    while (candidates.poll(owner, filter)
        instanceof ShardCandidates.Claim(Shard expected, Shard claimed)) {
      ShardLease lease =
          new ShardLease(
              new ShardFence(run.number(), claimed, settings.lease()), scheduler.nanoTime());
      // Added first, so that a cancellation during the claim still releases it.
      held.add(lease);
      if (store.compareAndSet(run.number(), expected, claimed, settings.lease())
          && claimed.state() == Shard.State.RUNNING) {
        // After a freeze, the expired lease may have been this process's own.
        held.removeIf(
            other -> !other.equals(lease) && other.getShard().number() == expected.number());
        if (expected.state() == Shard.State.RUNNING) {
          listener.noted(
              "Took over shard %d, %s, from %s."
                  .formatted(
                      expected.number(), expected.describeRemainingRange(), expected.owner()));
        }
        return Optional.of(lease);
      }
      held.remove(lease);
    }
    return Optional.empty();
  }

  int countClaimableShards() {
    return takenOver.size() + candidates.size();
  }

  long estimateShardUserCount() {
    return run.manifest().userCount() / run.manifest().shardCount() + 1;
  }

  Run getRun() {
    return run;
  }

  Optional<WorkQueue.RenewableLock> tryAcquireScanLock() {
    Optional<WorkQueue.RenewableLock> lock = locks.tryAcquireScanLock();
    if (lock.isEmpty() && held.size() == takenOver.size()) {
      // This process is idle, and the one that gets the next lock may be another.
      for (var lease = takenOver.poll(); lease != null; lease = takenOver.poll()) {
        release(List.of(lease));
      }
    }
    return lock;
  }

  /** Renews the leases that have progressed since the previous call. */
  void renewLeases() {
    // Shards that wait for a worker stay leased only while the process is making progress.
    if (!takenOver.isEmpty() && held.stream().anyMatch(ShardLease::hasProgressed)) {
      takenOver.forEach(ShardLease::recordProgress);
    }
    List<Shard> shards =
        held.stream().filter(ShardLease::pollRenewalNeeded).map(ShardLease::getShard).toList();
    if (!shards.isEmpty()) {
      store.renew(run.number(), shards, settings.lease());
    }
  }

  boolean isHeld(ShardLease lease) {
    return held.contains(lease);
  }

  /** Returns whether the shard has more keys for this process. */
  boolean commit(ShardLease lease, List<WriteSet> writeSets) {
    // A throttled write also delays the shards that are queued behind it.
    boolean committed =
        committer.commit(
            writeSets, lease.getFence(), () -> held.forEach(ShardLease::recordProgress));
    Shard shard = lease.getShard();
    if (!committed) {
      listener.noted(
          "The lease of shard %d was lost; its batch was not written.".formatted(shard.number()));
    } else if (shard.state() == Shard.State.DONE) {
      if (!shard.phase().hasOwnShards()) {
        listener.shardFinished(
            shard.number(),
            shard.range(),
            shard.counts(),
            scheduler.elapsedSince(lease.getClaimedAt()));
      }
    } else {
      return true;
    }
    held.remove(lease);
    return false;
  }

  void recordFailure(ShardLease lease, Failure cause) {
    Shard shard = lease.getShard();
    Shard failed = shard.recordFailure(String.valueOf(cause.getMessage()), settings.maxAttempts());
    boolean recorded =
        store.compareAndSet(run.number(), shard, failed, failed.getBackoff(settings.lease()));
    listener.noted(
        "Shard %d, %s, attempt %d of %d: %s"
            .formatted(
                shard.number(),
                shard.describeRemainingRange(),
                failed.attempts(),
                settings.maxAttempts(),
                failed.error()));
    if (recorded) {
      held.remove(lease);
    } else {
      // The last commit may have succeeded despite the error.
      release(List.of(lease));
    }
  }

  void release(Collection<ShardLease> leases) {
    if (!leases.isEmpty()) {
      store.release(run.number(), leases.stream().map(ShardLease::getShard).toList());
      leases.forEach(held::remove);
    }
  }

  void releaseAll() {
    release(List.copyOf(held));
  }
}
