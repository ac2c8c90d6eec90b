package io.retag.application.run;

import static java.util.Objects.requireNonNull;

import io.retag.application.commit.BatchCommitter;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.port.BoundTables;
import io.retag.application.port.RunRepository;
import io.retag.application.port.ShardLeases;
import io.retag.application.settings.ExecutorId;
import io.retag.application.throttle.Throttle;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** Runs this process's workers on one phase, while it polls the run and renews their leases. */
public record PhaseRunner(
    ExecutorId executor,
    RunRepository runs,
    ShardLeases leases,
    DistributedLocks locks,
    PipelineContextFactory contexts) {
  private static final Duration IDLE_INTERVAL = Duration.ofMillis(100);

  /** Returns when the phase's shards have settled, or the request should leave the run. */
  void run(RunAttempt attempt, RunSnapshot first, BoundTables tables, PhaseHandler handler) {
    Run run = first.run();

    try (PipelineContext context = contexts.open(attempt.getListener()::noted)) {
      Throttle throttle = context.throttle();
      ShardLeaseQueue queue =
          new ShardLeaseQueue(
              attempt,
              run,
              executor,
              leases,
              locks,
              new BatchCommitter(tables.tags(), throttle),
              context);
      attempt.addCleanupTask(queue::releaseAll);
      throttle.setPaused(run.state() == RunState.PAUSED);
      queue.refresh(first);

      PhaseHandler.ShardProcessor processor = handler.createProcessor(run, tables, queue, context);
      AtomicReference<CompletableFuture<Boolean>> workDone =
          new AtomicReference<>(new CompletableFuture<>());
      context
          .scope()
          .startRepeating("heartbeat", context.settings().lease().dividedBy(4), queue::renewLeases);
      Runnable dispatch =
          () -> {
            if (processor.processAvailableShards()) {
              requireNonNull(workDone.get()).complete(true);
            }
          };
      context.scope().startRepeating("dispatcher", IDLE_INTERVAL, dispatch);
      // The first dispatcher is blocked for the whole of a scan.
      context
          .scope()
          .startRepeating(
              "takeover-dispatcher",
              IDLE_INTERVAL,
              () -> {
                if (queue.hasTakenOverShards()) {
                  dispatch.run();
                }
              });

      ProgressMeter meter = new ProgressMeter(first, attempt.getListener());
      RunSnapshot snapshot = first;
      while (snapshot.run().phase() == run.phase()
          && !snapshot.isSettled()
          && !attempt.getRequest().shouldLeave(snapshot.run().state())) {
        context
            .scope()
            .await(
                requireNonNull(workDone.get()),
                getPollInterval(snapshot, context.settings().lease()));
        workDone.set(new CompletableFuture<>());
        snapshot = runs.loadSnapshot(run.number());
        throttle.setPaused(snapshot.run().state() == RunState.PAUSED);
        queue.refresh(snapshot);
        queue.takeOverExpiredShards(processor.getTakeoverUserCapacity());
        meter.update(snapshot, throttle.getWaitReason());
      }
    }
  }

  /**
   * Grows with the shards, because each poll reads all of them. A short lease needs frequent polls,
   * so that takeovers are prompt.
   */
  private static Duration getPollInterval(RunSnapshot snapshot, Duration lease) {
    long millisPerShard = Math.clamp(lease.toSeconds() / 3, 1, 10);
    return Duration.ofMillis(
        Math.min(2_000, 250 + millisPerShard * snapshot.getPhaseShards().size()));
  }
}
