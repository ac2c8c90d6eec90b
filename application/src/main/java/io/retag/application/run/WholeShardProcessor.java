package io.retag.application.run;

import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.Failure;
import java.time.Duration;

/** Gives each worker one leased shard at a time, for phases that do not use the pipeline. */
record WholeShardProcessor(ShardLeaseQueue leases, PipelineContext context, ShardTask task)
    implements PhaseHandler.ShardProcessor {
  private static final long MAX_WORKER_BYTES = 64 << 20;
  private static final Duration MEMORY_POLL_INTERVAL = Duration.ofMillis(50);

  interface ShardTask {
    /** {@code maxBytes} are reserved for the call. */
    void process(ShardLease lease, long maxBytes);
  }

  @Override
  public boolean processAvailableShards() {
    if (leases.countClaimableShards() == 0) {
      return false;
    }
    context.scope().runInParallel(context.settings().workerCount(), this::processClaimableShards);
    return true;
  }

  private void processClaimableShards() {
    long maxBytes =
        Math.min(
            MAX_WORKER_BYTES, context.memory().getMaxBytes() / context.settings().workerCount());
    try (var reservation = context.memory().openBatchReservation()) {
      while (leases.countClaimableShards() > 0) {
        if (reservation.tryReserve(maxBytes)) {
          context.throttle().awaitRead(() -> {});
          leases.claimNext().ifPresent(lease -> processShard(lease, maxBytes));
        } else {
          context.scheduler().sleep(MEMORY_POLL_INTERVAL);
        }
      }
    }
  }

  private void processShard(ShardLease lease, long maxBytes) {
    try {
      task.process(lease, maxBytes);
    } catch (Failure e) {
      if (!e.isRetryable()) {
        throw e;
      }
      leases.recordFailure(lease, e);
    }
  }
}
