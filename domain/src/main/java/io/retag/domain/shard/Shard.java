package io.retag.domain.shard;

import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A range of users, or in the cache phase of a source's primary keys, with its lease and
 * checkpoint. A change is stored only if the stored epoch and step equal those of the shard that it
 * was derived from, so a stale worker's update has no effect.
 *
 * @param epoch increases with each claim, and when the run is cancelled or superseded
 * @param step increases with each stored change
 * @param cursor the first unprocessed key; null before the first checkpoint
 * @param attempts failures and expired leases since the last checkpoint
 */
public record Shard(
    int number,
    KeyRange range,
    RunPhase phase,
    State state,
    long epoch,
    long step,
    String owner,
    @Nullable UserKey cursor,
    Counts counts,
    int attempts,
    String error,
    Times times) {

  public enum State {
    PENDING,
    RUNNING,
    DONE,
    FAILED,
    /** Its run was cancelled or superseded. */
    STOPPED
  }

  /**
   * Set by the run repository, from the database clock.
   *
   * @param heldUntil the end of the lease, or of the backoff after a failure
   */
  public record Times(Instant claimed, Instant active, Instant heldUntil) {
    public static final Times NEVER = new Times(Instant.EPOCH, Instant.EPOCH, Instant.EPOCH);
  }

  public static Shard createPending(int number, KeyRange range, RunPhase phase) {
    return new Shard(
        number, range, phase, State.PENDING, 0, 0, "", null, Counts.NONE, 0, "", Times.NEVER);
  }

  public KeyRange getRemainingRange() {
    return cursor == null ? range : range.startingAt(cursor);
  }

  public String describeRemainingRange() {
    return (phase == RunPhase.CACHE ? "source rows " : "users ") + getRemainingRange();
  }

  public boolean isSettled() {
    return state != State.PENDING && state != State.RUNNING;
  }

  public boolean isClaimable(Instant now) {
    return !isSettled() && !times.heldUntil().isAfter(now);
  }

  /**
   * Claims the shard, or marks it FAILED if an expired lease brings its attempts to {@code
   * maxAttempts}.
   */
  public Shard claim(String executor, int maxAttempts) {
    int attemptCount = state == State.RUNNING ? attempts + 1 : attempts;
    if (attemptCount >= maxAttempts) {
      return transitionTo(
          State.FAILED,
          epoch + 1,
          owner,
          attemptCount,
          ("lease of owner %s expired without a checkpoint (attempts=%d, run.max_attempts=%d)."
                  + " Check that executor's log, or increase run.lease_seconds if a source is slow")
              .formatted(owner, attemptCount, maxAttempts));
    }
    return transitionTo(State.RUNNING, epoch + 1, executor, attemptCount, error);
  }

  /** Claims a shard whose lease expiry is not attributed to it, and resets {@code attempts}. */
  public Shard reclaimWithoutPenalty(String executor) {
    return transitionTo(State.RUNNING, epoch + 1, executor, 0, error);
  }

  /**
   * Returns the checkpoint after a batch. {@code nextCursor} is null if the batch completed the
   * range.
   */
  public Shard advance(@Nullable UserKey nextCursor, Counts batch) {
    if (nextCursor != null && !getRemainingRange().mayContain(nextCursor)) {
      throw new IllegalArgumentException(
          "cursor " + nextCursor + " is outside " + getRemainingRange());
    }
    State nextState = nextCursor == null ? State.DONE : State.RUNNING;
    return new Shard(
        number,
        range,
        phase,
        nextState,
        epoch,
        step + 1,
        owner,
        nextCursor,
        counts.plus(batch),
        0,
        "",
        times);
  }

  /**
   * Returns the checkpoint after a part of a batch. The cursor stays, so a repeat of the batch
   * counts its users once, and finds these {@code changedCount} rows unchanged.
   */
  public Shard addChanges(long changedCount) {
    return new Shard(
        number,
        range,
        phase,
        state,
        epoch,
        step + 1,
        owner,
        cursor,
        counts.plus(new Counts(0, changedCount, 0)),
        attempts,
        error,
        times);
  }

  public Shard recordFailure(String cause, int maxAttempts) {
    return transitionTo(
        attempts + 1 >= maxAttempts ? State.FAILED : State.PENDING,
        epoch,
        owner,
        attempts + 1,
        cause);
  }

  /**
   * Returns the delay before the next attempt: {@code lease} / 30, doubling up to {@code lease}.
   */
  public Duration getBackoff(Duration lease) {
    long thirtieths = Math.min(30, 1L << Math.min(5, Math.max(0, attempts - 1)));
    return lease.multipliedBy(thirtieths).dividedBy(30);
  }

  /**
   * Returns whether this is the checkpoint that the owner of {@code previous} stored directly after
   * it.
   */
  public boolean isNextCheckpointOf(Shard previous) {
    return epoch == previous.epoch
        && step == previous.step + 1
        && (state == State.DONE || state == State.RUNNING);
  }

  private Shard transitionTo(
      State nextState, long newEpoch, String newOwner, int attemptCount, String cause) {
    return new Shard(
        number,
        range,
        phase,
        nextState,
        newEpoch,
        step + 1,
        newOwner,
        cursor,
        counts,
        attemptCount,
        cause,
        times);
  }

  /** Returns the latest owner's claim; empty if the shard was never claimed. */
  public Optional<ShardClaim> getLatestClaim() {
    return owner.isEmpty()
        ? Optional.empty()
        : Optional.of(new ShardClaim(number, owner, times.claimed(), times.active()));
  }
}
