package io.retag.application.run;

import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.BoundTables;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import java.util.List;

/** What differs between the phases of a run. */
sealed interface PhaseHandler permits CachePhase, PercentilePhase, TagPhase, RollbackPhase {
  /** One process's workers in one phase. */
  interface ShardProcessor {
    /**
     * Processes claimable shards, and returns false if there was none. A second thread calls it
     * only for shards that were taken over.
     */
    boolean processAvailableShards();

    /**
     * Returns the number of users whose expired shards may be claimed while the workers are busy.
     */
    default long getTakeoverUserCapacity() {
      return 0;
    }
  }

  ShardProcessor createProcessor(
      Run run, BoundTables tables, ShardLeaseQueue leases, PipelineContext context);

  /** Returns why a phase whose shards have all settled fails its run. */
  default List<String> findErrors(RunSnapshot snapshot) {
    return snapshot.findCoverageErrors();
  }

  /**
   * Ends a phase whose shards have all settled without errors, or adds shards to it. Any process
   * may try; returns whether this one did.
   */
  boolean finish(RunSnapshot snapshot, BoundTables tables, RunAttempt attempt);
}
