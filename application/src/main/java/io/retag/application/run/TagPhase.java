package io.retag.application.run;

import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.pipeline.Pipeline;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.EventCache;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.settings.RunSettings;
import io.retag.application.tagging.RunStatistics;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Counts;
import java.util.ArrayList;
import java.util.List;

/** Writes the tags, then ends the run. */
public record TagPhase(
    JobDefinition job,
    RunSettings settings,
    RunRepository runs,
    ChangeLog changeLog,
    PipelineContextFactory contexts)
    implements PhaseHandler {
  private static final int MAX_LISTED_REJECTIONS = 20;

  @Override
  public ShardProcessor createProcessor(
      Run run, BoundTables tables, ShardLeaseQueue leases, PipelineContext context) {
    boolean logged = changeLog.isComplete(run.number());
    return new UserShardProcessor(
        leases,
        new Pipeline(
            context, ExecutionPlan.forTags(job, tables.withCachedSources(run), run.thresholds())),
        (batch, shard) ->
            TagDiff.splitIntoTransactions(batch).stream()
                .map(diff ->
                    WriteSet.of(
                        diff,
                        job,
                        run,
                        logged ? new ChangeLog.Position(run.number(), shard.number()) : null))
                .toList());
  }

  @Override
  public List<String> findErrors(RunSnapshot snapshot) {
    List<String> errors = new ArrayList<>(snapshot.findCoverageErrors());
    long rejectedCount = snapshot.sumCounts().rejected();
    if (rejectedCount > settings.maxRejected()) {
      errors.add(
          "%d users were rejected (run.max_rejected is %d). Fix their rows and rerun the command:"
              .formatted(rejectedCount, settings.maxRejected()));
      runs.findRejections(snapshot.run().number(), MAX_LISTED_REJECTIONS)
          .forEach(rejection -> errors.add("  " + rejection));
    }
    return errors;
  }

  @Override
  public boolean finish(RunSnapshot snapshot, BoundTables tables, RunAttempt attempt) {
    Run run = snapshot.run();
    Counts counts = snapshot.sumCounts();

    RunStatistics statistics = RunStatistics.load(runs, run);
    if (run.manifest().storedTagCount() > 0
        && statistics.values().getTotalCount(0) != counts.users()) {
      return runs.markFailed(
          run,
          "The shards count %d users, but their batches %d. Redo the day with a new label."
              .formatted(counts.users(), statistics.values().getTotalCount(0)));
    }
    boolean succeeded =
        runs.markSucceeded(run, statistics.toMergedChunks(RunStatistics.loadReadCounts(runs, run)));
    if (succeeded) {
      pruneOldRuns(run, tables.cache(), attempt.getListener());
    }
    return succeeded;
  }

  private void pruneOldRuns(Run run, EventCache cache, RunListener listener) {
    try {
      runs.prune(job.job(), settings.retainedRunCount(), settings.getRetainedLogCount());
      if (cache.detachUnused(run)) {
        try (PipelineContext context = contexts.open(listener::noted)) {
          cache.deleteDetached(weight -> context.throttle().awaitWrite(weight, () -> {}));
        }
      }
    } catch (Failure e) {
      listener.noted("Old runs' records were not pruned: " + e.getMessage());
    }
  }
}
