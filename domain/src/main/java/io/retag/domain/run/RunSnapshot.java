package io.retag.domain.run;

import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A run and its shards at database time {@code now}.
 *
 * @param shards those of the users
 * @param ownShards those of the run's phase, if it {@link RunPhase#hasOwnShards has its own}
 */
public record RunSnapshot(Run run, List<Shard> shards, List<Shard> ownShards, Instant now) {
  private static final int MAX_REPORTED_SHARDS = 20;

  public List<Shard> getPhaseShards() {
    return run.phase().hasOwnShards() ? ownShards : shards;
  }

  /**
   * In a rollback, {@code changed} counts the restored users, and {@code rejected} the skipped
   * ones.
   */
  public Counts sumCounts() {
    return (run.phase() == RunPhase.ROLLBACK ? ownShards : shards)
        .stream().map(Shard::counts).reduce(Counts.NONE, Counts::plus);
  }

  public ShardPlan toPlan() {
    return new ShardPlan(shards.stream().map(Shard::range).toList(), run.manifest().userCount());
  }

  public List<Shard> getShardsInState(Shard.State state) {
    return getPhaseShards().stream().filter(shard -> shard.state() == state).toList();
  }

  public boolean isSettled() {
    return getPhaseShards().stream().allMatch(Shard::isSettled);
  }

  /**
   * Returns the shards in claim order: expired leases first, then by shard number from the offset
   * of {@code executorIndex}.
   */
  public List<Shard> findClaimableShards(RunPhase phase, int executorIndex, int executorCount) {
    int shardCount = getPhaseShards().size();
    long start = (long) shardCount * Math.floorMod(executorIndex, executorCount) / executorCount;
    return getPhaseShards().stream()
        .filter(shard -> shard.phase() == phase && shard.isClaimable(now))
        .sorted(
            Comparator.comparing((Shard shard) -> shard.state() != Shard.State.RUNNING)
                .thenComparingInt(shard -> Math.floorMod(shard.number() - start, shardCount)))
        .toList();
  }

  /**
   * Returns the shards whose lease expiry does not count as an attempt: the owner lost several
   * leases, and the run has finished a shard since they were claimed. A shared scan holds many
   * shards that are only queued, and crashes must not exhaust their attempts. The number of shards
   * that can finish is finite, so attempts stay bounded.
   */
  public Set<Integer> findReclaimableShards() {
    Instant lastFinish =
        getShardsInState(Shard.State.DONE).stream()
            .map(shard -> shard.times().active())
            .max(Comparator.naturalOrder())
            .orElse(Instant.MIN);
    return getShardsInState(Shard.State.RUNNING).stream()
        .filter(shard -> shard.isClaimable(now))
        .collect(Collectors.groupingBy(Shard::owner))
        .values()
        .stream()
        .filter(expiredShards -> expiredShards.size() > 1)
        .flatMap(List::stream)
        .filter(shard -> shard.times().claimed().isBefore(lastFinish))
        .map(Shard::number)
        .collect(Collectors.toSet());
  }

  /** Returns the reasons why the settled shards do not cover every user. */
  public List<String> findCoverageErrors() {
    List<String> errors = new ArrayList<>();
    if (shards.size() != run.manifest().shardCount()
        || !ShardPlan.coversKeySpace(shards.stream().map(Shard::range).toList())) {
      errors.add(
          "The stored shards do not cover every key once. Rerun the as-of date with a new label.");
    }
    List<Shard> unfinishedShards =
        getPhaseShards().stream().filter(shard -> shard.state() != Shard.State.DONE).toList();
    for (Shard shard :
        unfinishedShards.subList(0, Math.min(MAX_REPORTED_SHARDS, unfinishedShards.size()))) {
      errors.add(
          "Shard %d, %s, failed after %d attempts: %s"
              .formatted(
                  shard.number(), shard.describeRemainingRange(), shard.attempts(), shard.error()));
    }
    if (!unfinishedShards.isEmpty()) {
      errors.add(
          "%d of %d shards are not done. Fix the cause and rerun the command: it processes only those shards."
              .formatted(unfinishedShards.size(), getPhaseShards().size()));
    }
    return errors;
  }
}
