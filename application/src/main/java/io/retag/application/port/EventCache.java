package io.retag.application.port;

import io.retag.domain.cache.SegmentPlanner;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.Run;
import io.retag.domain.shard.ShardPlan;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The event cache of a job's incremental sources. Only a run that is in its cache phase changes
 * what it holds.
 */
public interface EventCache {
  /** The cache as one run uses it. */
  interface RunCache {
    /**
     * Adds a round of cache shards to the run, or if nothing needs copying, ends its cache phase.
     * Returns false if the revision of {@code run} is no longer current.
     */
    boolean planRound(Run run, SegmentPlanner.Round round, Runnable keepAlive);

    /**
     * Reads a cache shard's {@code range}, or as much of its start as fits in {@code maxBytes}.
     *
     * @param beforeStatement may block
     */
    SegmentCopy copySegment(
        int shard, KeyRange range, long maxBytes, Runnable keepAlive, Runnable beforeStatement);

    /** Returns the job's sources, with the run's incremental ones read from the cache. */
    List<EventSource> getSources();
  }

  /** A segment that has been read, for a fenced transaction to store. */
  interface SegmentCopy {
    /** Returns null if the segment ends its shard. */
    @Nullable UserKey getResumeKey();

    ReadCounts getReadCounts();

    /** Returns the number of tag rows that a replica applies in about the same time. */
    int getWriteWeight();
  }

  /** Returns empty if {@code source} cannot be incremental. */
  OptionalLong estimateBytes(EventSource source, SourceProjection projection);

  /**
   * Divides the users into blocks, and returns the chunks to store with a new run. Without a {@code
   * previous} run that used the cache, the new one rebuilds it.
   */
  List<StatisticsChunk> createLayout(@Nullable Run previous, ShardPlan plan, Runnable keepAlive);

  RunCache open(Run run);

  /**
   * Marks for deletion what {@code run} has not used, and returns whether anything awaits deletion.
   */
  boolean detachUnused(Run run);

  /** {@code beforeWrite} receives each statement's weight, and may block. */
  void deleteDetached(IntConsumer beforeWrite);
}
