package io.retag.application.run;

import io.retag.application.settings.RunSettings;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The shards that one process may try to claim, as of the latest snapshot. */
final class ShardCandidates {
  /** A shard as it was read, and as this process would store it. */
  record Claim(Shard expected, Shard claimed) {}

  private record ClaimAttempt(long step, Instant at) {}

  private final RunPhase phase;
  private final RunRequest request;
  private final RunSettings settings;
  private final Map<Integer, ClaimAttempt> attempts = new HashMap<>();
  private Deque<Shard> shards = new ArrayDeque<>();
  private Set<Integer> reclaimable = Set.of();
  private Instant snapshotTime = Instant.EPOCH;

  ShardCandidates(RunPhase phase, RunRequest request, RunSettings settings) {
    this.phase = phase;
    this.request = request;
    this.settings = settings;
  }

  synchronized void refresh(RunSnapshot snapshot) {
    snapshotTime = snapshot.now();
    reclaimable = snapshot.findReclaimableShards();
    // A claim blocks on a frozen owner's row lock, so skip shards that were tried recently.
    Instant expiry = snapshotTime.minus(settings.lease().dividedBy(4));
    attempts.values().removeIf(attempt -> attempt.at.isBefore(expiry));
    shards =
        new ArrayDeque<>(
            snapshot.findClaimableShards(
                phase, request.shardIndex(), Math.max(1, request.shardTotal())));
    shards.removeIf(shard ->
        attempts.containsKey(shard.number()) && attempts.get(shard.number()).step == shard.step());
  }

  /**
   * Whether a matching shard has been claimable for a quarter of a lease. By then an idle process
   * would have claimed it, and its owner's other leases have expired too.
   */
  synchronized boolean hasOverdueShard(Predicate<Shard> filter) {
    Instant deadline = snapshotTime.minus(settings.lease().dividedBy(4));
    return shards.stream()
        .anyMatch(shard -> filter.test(shard) && !shard.times().heldUntil().isAfter(deadline));
  }

  synchronized @Nullable Claim poll(String owner, Predicate<Shard> filter) {
    Shard expected = shards.stream().filter(filter).findFirst().orElse(null);
    if (expected == null) {
      return null;
    }
    shards.remove(expected);
    attempts.put(expected.number(), new ClaimAttempt(expected.step(), snapshotTime));
    return new Claim(
        expected,
        reclaimable.contains(expected.number())
            ? expected.reclaimWithoutPenalty(owner)
            : expected.claim(owner, settings.maxAttempts()));
  }

  synchronized int size() {
    return shards.size();
  }
}
