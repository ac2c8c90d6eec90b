package io.retag.application.local;

import io.retag.application.pipeline.Batch;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.pipeline.Pipeline;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.pipeline.WorkQueue;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.BoundTables;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.tagging.PercentileSamples;
import io.retag.application.throttle.Throttle;
import io.retag.domain.rules.JobDefinition;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the pipeline over a selection of users, in this process alone. */
public final class LocalPipelineRunner {
  private static final Logger LOG = LoggerFactory.getLogger(LocalPipelineRunner.class);

  private final JobDefinition job;
  private final PipelineContextFactory contexts;

  public LocalPipelineRunner(JobDefinition job, PipelineContextFactory contexts) {
    this.job = job;
    this.contexts = contexts;
  }

  /** Calls {@code sink} from several threads. */
  public void run(
      UserSelection selection,
      ExecutionPlan plan,
      Runnable keepAlive,
      BiConsumer<Batch, Throttle> sink) {
    try (PipelineContext context = contexts.open(message -> LOG.info("{}", message))) {
      Pipeline pipeline = new Pipeline(context, plan);
      WorkQueue queue =
          new LocalWorkQueue(
              selection.ranges(),
              selection.userCount(),
              selection.totalUserCount(),
              batch -> sink.accept(batch, context.throttle()),
              keepAlive);
      while (queue.estimateUnclaimedUserCount() > 0) {
        pipeline.processAvailableTasks(queue);
      }
    }
  }

  /** Computes the percentiles over the selected users. */
  public Map<String, BigDecimal> computeThresholds(
      BoundTables tables, UserSelection selection, Runnable keepAlive) {
    if (job.tags().getPercentiles().isEmpty()) {
      return Map.of();
    }
    Queue<StatisticsChunk> chunks = new ConcurrentLinkedQueue<>();
    run(
        selection,
        ExecutionPlan.forPercentiles(job, tables),
        keepAlive,
        (batch, _) -> chunks.addAll(PercentileSamples.of(batch).chunks()));
    return PercentileSamples.computeThresholds(
        job,
        kind ->
            reader ->
                chunks.stream()
                    .filter(chunk -> chunk.kind().equals(kind))
                    .forEach(chunk -> reader.accept(chunk.data())),
        selection.includesAllUsers()
            ? 1
            : Math.min(1, (double) selection.userCount() / selection.totalUserCount()));
  }

  /**
   * Compares the selected users' stored and computed tags, with percentiles over the same users.
   */
  public DiffReport computeDiff(BoundTables tables, UserSelection selection, Runnable keepAlive) {
    Map<String, BigDecimal> thresholds = computeThresholds(tables, selection, keepAlive);
    DiffCollector collector = new DiffCollector(job, tables.formats());
    run(
        selection,
        ExecutionPlan.forTags(job, tables, thresholds),
        keepAlive,
        (batch, _) -> collector.add(batch));
    return collector.finish(selection, thresholds);
  }
}
