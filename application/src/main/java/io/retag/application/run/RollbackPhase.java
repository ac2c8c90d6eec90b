package io.retag.application.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.retag.application.history.ChangeLogReader;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.RunRepository;
import io.retag.domain.key.KeyRange;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Ownership;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.Shard;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes back the old values in a run's change log. */
record RollbackPhase(JobDefinition loggedJob, RunRepository runs, ChangeLogReader reader)
    implements PhaseHandler {
  @Override
  public ShardProcessor createProcessor(
      Run run, BoundTables tables, ShardLeaseQueue leases, PipelineContext context) {
    Map<KeyRange, Shard> userShards =
        runs.loadSnapshot(run.number()).shards().stream()
            .collect(toMap(Shard::range, shard -> shard));
    List<Run> laterRuns =
        runs.findLatestOfEachJob().stream().filter(other -> other.number() > run.number()).toList();
    Set<Integer> transferredSlots =
        Ownership.resolve(loggedJob.job(), tables.namedItems(), laterRuns)
            .ownedByOthers()
            .keySet()
            .stream()
            .map(tables::findSlot)
            .collect(toSet());
    return new WholeShardProcessor(
        leases,
        context,
        (lease, _) -> {
          Shard userShard = requireNonNull(userShards.get(lease.getShard().range()));
          ChangeLog.Position position = new ChangeLog.Position(run.number(), userShard.number());
          new ShardRestorer(loggedJob, tables, transferredSlots, position, leases, lease, context)
              .restore(reader.readShard(position), userShard.counts().users());
        });
  }

  @Override
  public boolean finish(RunSnapshot snapshot, BoundTables tables, RunAttempt attempt) {
    return runs.markRolledBack(snapshot.run());
  }
}
