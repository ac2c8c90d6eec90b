package io.retag.application.port;

import io.retag.domain.changelog.UserChange;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Writes tags. A written row keeps every value that the job does not own. */
public interface TagStore {
  /**
   * The patch of a user who was deleted concurrently is in no list.
   *
   * @param applied what was written, with the old values that the locked rows held
   * @param deferred patches that were not attempted, so that the transaction releases its row locks
   *     in time. They are in key order, and fewer than were passed
   */
  record WriteResult(List<UserChange> applied, List<Rejection> rejected, List<Patch> deferred) {
    public static final WriteResult EMPTY = new WriteResult(List.of(), List.of(), List.of());
  }

  /** A statement timed out, and its transaction was rolled back. */
  final class LockTimeoutException extends RuntimeException {
    private final transient List<Patch> patches;
    private final Duration waitTime;

    public LockTimeoutException(List<Patch> patches, Duration waitTime) {
      this.patches = patches;
      this.waitTime = waitTime;
    }

    /** Returns the statement's patches, in key order. */
    public List<Patch> getPatches() {
      return patches;
    }

    public Duration getWaitTime() {
      return waitTime;
    }
  }

  /** The progress that is stored in the same transaction as the tags. */
  record Checkpoint(Shard shard, List<StatisticsChunk> chunks, List<Rejection> rejections) {}

  /** One transaction over the target and retag's own tables. Its locks last until it ends. */
  interface Transaction {
    Optional<Shard> lockShard(long run, int shard);

    /**
     * Returns the number of the job's latest run, or 0 during its rollback, and blocks a change of
     * either.
     */
    long lockLatestRun(String job);

    /**
     * Holds row locks for less than a second. {@code patches} are in key order.
     *
     * @throws LockTimeoutException if another transaction holds a lock that a patch needs. With
     *     several patches, also if a statement is merely slow
     */
    WriteResult write(List<Patch> patches);

    /** The transaction must hold a lock that excludes other writers of {@code position}. */
    void appendChanges(ChangeLog.Position position, List<UserChange> changes);

    /** Replaces the segment that starts where {@code segment} does. */
    void storeSegment(EventCache.SegmentCopy segment);

    /** Replaces the {@code locked} shard, and renews its lease. */
    void storeCheckpoint(long run, Shard locked, Checkpoint checkpoint, Duration lease);
  }

  /** May call {@code work} again after a failure, even if the earlier attempt was committed. */
  <T> T runTransaction(Function<Transaction, T> work);

  /**
   * Returns what would prevent writing, such as a missing privilege or a column that is not JSON.
   */
  List<Mistake> checkWritable();
}
