package io.retag.application.port;

import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.target.Rejection;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Stores runs. Each update is a compare-and-set on the run's revision, and returns whether it
 * succeeded. Before the tables exist, there are no runs.
 */
public interface RunRepository {
  /**
   * Forgets the cached table format and server properties, which may have changed in a long-lived
   * process.
   */
  void invalidateMetadata();

  /** Creates or upgrades retag's own tables. */
  void migrateSchema();

  /** What would keep a run from preparing or writing those tables. */
  List<Mistake> checkPrivileges();

  Instant getCurrentTime();

  Optional<Run> find(RunId id);

  /** Latest first, without those that were rolled back. */
  List<Run> findRecent(String job, int limit);

  /** Latest first, with those that were rolled back. */
  List<Run> findRecentIncludingRolledBack(String job, int limit);

  default Optional<Run> findLatest(String job) {
    return findRecent(job, 1).stream().findFirst();
  }

  default Run requireLatest(String job) {
    return findLatest(job)
        .orElseThrow(
            () -> new Failure("job \"" + job + "\" has no run yet. Start one with `retag run`."));
  }

  Optional<Run> findLastSucceeded(String job);

  List<Run> findLatestOfEachJob();

  /** Returns the number of the job's latest succeeded run that has statistics of {@code kind}. */
  Optional<Long> findLastSucceededWithStatistics(String job, String kind);

  RunSnapshot loadSnapshot(long run);

  Counts loadCounts(long run);

  /** Returns the first key of a user shard other than shard 0. */
  UserKey findShardStart(long run, int shard);

  /**
   * Stores a run and its shards at once, unless any job has a run later than {@code
   * expectedLatestRun} (0 for none). It supersedes each earlier run that has not succeeded, and
   * waits out their commits. {@code phase} is that of the shards; a run that uses the event cache
   * starts in its cache phase.
   */
  boolean create(
      RunId id,
      RunManifest manifest,
      RunPhase phase,
      List<KeyRange> ranges,
      List<StatisticsChunk> statistics,
      long expectedLatestRun);

  /** Replaces the statistics of the whole run that have the same kinds. */
  void replaceStatistics(long run, List<StatisticsChunk> statistics);

  boolean setPaused(Run run, boolean paused);

  /** Once this returns true, the run's workers can commit nothing more. */
  boolean cancel(Run run);

  /** Stores the percentiles, and resets every shard for the tags phase. */
  boolean startTagging(Run run, Map<String, BigDecimal> thresholds);

  boolean markSucceeded(Run run, List<StatisticsChunk> merged);

  boolean markFailed(Run run, String problem);

  /**
   * Opens a failed run: failed shards go on from their cursors, those with rejections restart. A
   * run that uses the event cache repeats its cache phase first.
   */
  boolean reopen(Run run);

  /**
   * Stops the workers and repairs of the job's latest run, and starts or resumes its rollback
   * phase. Returns false if it is no longer the latest.
   */
  boolean startRollback(Run run);

  /** Makes the run before it the latest again. */
  boolean markRolledBack(Run run);

  /** Makes the job's next run compare every closed segment of its event cache with its table. */
  void markCacheSuspect(String job);

  void readStatistics(long run, String kind, Consumer<byte[]> reader);

  /** The first few by key. */
  List<Rejection> findRejections(long run, int limit);

  /** The claims that ended before their shard was claimed again. */
  List<ShardClaim> findEarlierClaims(long run);

  /**
   * Deletes the change logs of all but {@code logCount} runs, statistics that were merged, and all
   * but {@code runCount} runs. It keeps each succeeded run that a rollback could make the baseline.
   */
  void prune(String job, int runCount, int logCount);
}
