package io.retag.application.run;

import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.pipeline.Pipeline;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.BoundTables;
import io.retag.application.port.RunRepository;
import io.retag.application.tagging.PercentileSamples;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Stores each batch's value frequencies, then computes the percentiles from them. */
public record PercentilePhase(JobDefinition job, RunRepository runs, DistributedLocks locks)
    implements PhaseHandler {

  @Override
  public ShardProcessor createProcessor(
      Run run, BoundTables tables, ShardLeaseQueue leases, PipelineContext context) {
    return new UserShardProcessor(
        leases,
        new Pipeline(context, ExecutionPlan.forPercentiles(job, tables.withCachedSources(run))),
        (batch, _) -> List.of(WriteSet.of(PercentileSamples.of(batch), batch.getResumeKey())));
  }

  @Override
  public boolean finish(RunSnapshot snapshot, BoundTables tables, RunAttempt attempt) {
    Run run = snapshot.run();

    try (var lock = locks.tryAcquirePlanLock().orElse(null)) {
      if (lock == null) {
        return false;
      }
      Map<String, BigDecimal> thresholds =
          PercentileSamples.computeThresholds(
              job,
              kind ->
                  reader ->
                      runs.readStatistics(run.number(), kind, reader.andThen(_ -> lock.renew())),
              1);
      boolean started = runs.startTagging(run, thresholds);
      if (started) {
        thresholds.forEach(
            (name, value) -> attempt.getListener().noted(name + " = " + value.toPlainString()));
      }
      return started;
    }
  }
}
