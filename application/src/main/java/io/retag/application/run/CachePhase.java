package io.retag.application.run;

import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.BoundTables;
import io.retag.application.port.EventCache;
import io.retag.domain.cache.SegmentPlanner;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Shard;
import java.util.List;

/**
 * Copies segments of the incremental sources into the event cache, in rounds, until the cache
 * agrees with its probes.
 */
public record CachePhase(DistributedLocks locks) implements PhaseHandler {
  private static final int MAX_VALIDATION_COUNT = 3;

  @Override
  public ShardProcessor createProcessor(
      Run run, BoundTables tables, ShardLeaseQueue leases, PipelineContext context) {
    EventCache.RunCache cache = tables.cache().open(run);
    return new WholeShardProcessor(
        leases,
        context,
        (lease, maxBytes) -> {
          EventCache.SegmentCopy segment;
          do {
            Shard shard = lease.getShard();
            segment =
                cache.copySegment(
                    shard.number(),
                    shard.getRemainingRange(),
                    maxBytes,
                    lease::recordProgress,
                    () -> context.throttle().awaitRead(lease::recordProgress));
          } while (leases.commit(lease, List.of(WriteSet.of(segment))));
        });
  }

  @Override
  public boolean finish(RunSnapshot snapshot, BoundTables tables, RunAttempt attempt) {
    Run run = snapshot.run();

    try (var lock = locks.tryAcquirePlanLock().orElse(null)) {
      if (lock == null) {
        return false;
      }
      // Counted per attempt, whose sentinels rule out a reload in the rounds that ignore the
      // probes.
      SegmentPlanner.Round round =
          snapshot.ownShards().isEmpty()
              ? SegmentPlanner.Round.FIRST
              : attempt.incrementCacheValidationCount() <= MAX_VALIDATION_COUNT
                  ? SegmentPlanner.Round.VALIDATION
                  : SegmentPlanner.Round.LAST;
      return tables.cache().open(run).planRound(run, round, lock::renew);
    }
  }
}
