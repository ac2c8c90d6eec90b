package io.retag.application.run;

import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/**
 * How far the whole run has come in its current phase.
 *
 * @param phase {@code cache}, {@code percentiles}, {@code tags}, {@code rollback} or {@code export}
 * @param plannedUsers the plan's estimate of the users
 * @param usersPerSecond over all executors, since this process joined the phase
 * @param waitingFor why this process is holding back; empty when it is not
 */
public record Progress(
    String phase,
    Counts counts,
    long plannedUsers,
    int shardsDone,
    int shards,
    double usersPerSecond,
    String waitingFor) {
  public static final String EXPORT = "export";

  /** The rate is that of {@code users} done in {@code time}. */
  public static Progress of(RunSnapshot snapshot, long users, Duration time, String waitingFor) {
    return new Progress(
        snapshot.run().phase().toString(),
        snapshot.sumCounts(),
        snapshot.run().manifest().userCount(),
        snapshot.getShardsInState(Shard.State.DONE).size(),
        snapshot.getPhaseShards().size(),
        Math.max(0, users) * 1000.0 / Math.max(1, time.toMillis()),
        waitingFor);
  }

  /** False in the cache phase and in an export of changes, which do not visit every user. */
  public boolean countsUsers() {
    return !phase.equals(RunPhase.CACHE.toString()) && !phase.equals(EXPORT);
  }

  public Optional<Duration> timeLeft() {
    long left = Math.max(0, plannedUsers - counts.users());
    return usersPerSecond > 0
        ? Optional.of(Duration.ofSeconds(Math.round(left / usersPerSecond)))
        : Optional.empty();
  }

  @Override
  public String toString() {
    String suffix = waitingFor.isEmpty() ? "" : "; waiting: " + waitingFor;
    if (!countsUsers()) {
      return "%s: %d/%d shards%s".formatted(phase, shardsDone, shards, suffix);
    }
    return String.format(
        Locale.ROOT,
        "%s: %,d of about %,d users, %,d changed, %d/%d shards, %,.0f users/s%s%s",
        phase,
        counts.users(),
        plannedUsers,
        counts.changed(),
        shardsDone,
        shards,
        usersPerSecond,
        timeLeft().map(left -> ", " + left.toSeconds() + " s left").orElse(""),
        suffix);
  }
}
