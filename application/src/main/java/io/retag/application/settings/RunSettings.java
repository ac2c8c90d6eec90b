package io.retag.application.settings;

import io.retag.domain.shard.ShardingStrategy;
import java.time.Duration;
import java.util.Map;

/**
 * The {@code run.*} keys. None of them changes a tag.
 *
 * @param maxChanged per tag, the greatest share of users (0 to 1) whose value may change
 * @param maxShardSize the most users in a shard
 * @param maxBatchSize the most users in a batch
 * @param batchTime the time that batches size themselves toward
 * @param maxAttempts tries of one shard with no progress, before it fails
 * @param outageTimeout how long to wait for a database that is unreachable
 * @param maxScans passes over the sources at once, in the whole run
 * @param maxThreadsRunning work waits while a server runs more threads; 0 for no limit
 * @param maxWritesPerSecond rows written per second in the whole run; 0 for no limit
 * @param retainedRunCount runs whose records are kept
 * @param changeRetentionRunCount runs whose change log is kept; 0 for no log
 * @param maxMemoryBytes the most heap to use; 0 for the default of the process
 */
public record RunSettings(
    int workerCount,
    Duration lease,
    ShardingStrategy shardingStrategy,
    long maxRejected,
    Map<String, Double> maxChanged,
    int maxShardSize,
    int maxBatchSize,
    Duration batchTime,
    int maxAttempts,
    Duration outageTimeout,
    int maxScans,
    int maxThreadsRunning,
    int maxWritesPerSecond,
    int retainedRunCount,
    int changeRetentionRunCount,
    long maxMemoryBytes) {

  public static final RunSettings DEFAULTS =
      new RunSettings(
          4,
          Duration.ofSeconds(30),
          ShardingStrategy.BALANCED,
          0,
          Map.of(),
          50_000,
          50_000,
          Duration.ofSeconds(1),
          6,
          Duration.ofMinutes(10),
          2,
          64,
          0,
          60,
          30,
          0);

  /** A log cannot be read without its run's record. */
  public int getRetainedLogCount() {
    return Math.min(changeRetentionRunCount, retainedRunCount);
  }
}
