package io.retag.application.check;

import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.pipeline.Pipeline;
import io.retag.application.pipeline.SourceReadPlan;
import io.retag.application.port.BoundTables;
import io.retag.application.port.EventSource;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.shard.ShardPlan;
import java.util.List;
import java.util.Map;

/** Reports how each source will be read. */
public record ReadPlanCheck(JobDefinition job, MemoryBudget memory) implements PreflightCheck {

  @Override
  public void run(BoundTables tables, ShardPlan plan, PreflightReport report) {

    ExecutionPlan execution = ExecutionPlan.forTags(job, tables, Map.of());

    List<SourceReadPlan> scanned =
        Pipeline.chooseScannedSources(
            execution.sources().stream()
                .filter(read -> read.source().getSource().lookbackDays() == null)
                .toList(),
            memory,
            plan.userCount(),
            plan.userCount());
    long scanCount =
        Math.max(1, Math.ceilDiv(plan.userCount(), memory.getMaxUsersPerScan(scanned)));
    for (SourceReadPlan read : execution.sources()) {
      EventSource events = read.source();
      boolean cached = events.getSource().lookbackDays() != null;
      report
          .sources()
          .add(
              new PreflightReport.SourcePlan(
                  events.getSource().name(),
                  events.getTables(),
                  cached ? EventSource.Indexing.CACHED : read.indexing(),
                  scanned.contains(read) ? scanCount : 0,
                  cached ? List.of() : events.suggestIndexes(read.projection()),
                  tables.cache().estimateBytes(events, read.projection())));
    }
  }
}
