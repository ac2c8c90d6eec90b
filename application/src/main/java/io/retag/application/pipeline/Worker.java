package io.retag.application.pipeline;

import io.retag.application.port.Failure;
import io.retag.application.settings.RunSettings;
import io.retag.domain.shard.AdaptiveBatchSizer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Processes one task at a time, in adaptively sized batches. */
final class Worker {
  private static final int INITIAL_BATCH_SIZE = 2_000;

  private static final Duration MEMORY_POLL_INTERVAL = Duration.ofMillis(50);

  /** Aborts a batch's read. It keeps no reference to the aggregators, so that they are freed. */
  private static final class MemoryLimitExceededException extends RuntimeException {
    private final int userCount;
    private final long bytes;

    /** The index of the first large user, or -1 if the batch is too large without them. */
    private final int largeUserIndex;

    MemoryLimitExceededException(AggregatorGroup group, int largeUserIndex) {
      this.userCount = group.getUsers().size();
      this.bytes = group.getEstimatedBytes();
      this.largeUserIndex = largeUserIndex;
    }
  }

  private final PipelineContext context;
  private final BatchReader reader;
  private final AdaptiveBatchSizer sizer;
  private final long maxBatchBytes;
  private final @Nullable SharedScan scan;

  /** {@code scan} holds the tasks that are queued for a worker, if any. */
  Worker(PipelineContext context, ExecutionPlan plan, @Nullable SharedScan scan) {
    RunSettings settings = context.settings();
    int maxWriteRate = settings.maxWritesPerSecond();
    Duration quarterLease = settings.lease().dividedBy(4);
    int tags = plan.job().getOwnedKeys().size();
    int maxUserCount =
        Math.min(
            settings.maxBatchSize(),
            context.memory().getMaxUsersPerBatch(settings.workerCount(), tags));
    this.context = context;
    this.reader = new BatchReader(plan, context.memory());
    this.scan = scan;
    this.maxBatchBytes =
        (scan == null ? context.memory().getMaxBytes() : context.memory().getBatchHeadroomBytes())
            / settings.workerCount();
    this.sizer =
        new AdaptiveBatchSizer(
            maxWriteRate > 0
                ? Math.min(INITIAL_BATCH_SIZE, maxWriteRate / settings.workerCount() + 1)
                : INITIAL_BATCH_SIZE,
            maxUserCount,
            Collections.min(List.of(settings.batchTime(), quarterLease)));
  }

  void processByIndex(RangeTask task) {
    runTask(task, () -> processBatches(task, List.of(), null));
  }

  void processScanned(SharedScan.ClaimedTask claimed) {
    RangeTask task = claimed.task();
    runTask(
        task,
        () -> {
          for (ScanPartition partition : claimed.partitions()) {
            if (partition.isEvicted()) {
              break;
            } else if (!processBatches(task, claimed.partitions(), partition)) {
              return false;
            } else if (partition.isTruncated()) {
              break;
            }
            partition.evict();
          }
          return true;
        });
  }

  /** {@code work} returns whether the task has users left. */
  private void runTask(RangeTask task, BooleanSupplier work) {
    MDC.put("shard", task.getName());
    try {
      if (!task.isLost() && work.getAsBoolean()) {
        task.release();
      }
    } catch (Failure e) {
      if (!e.isRetryable()) {
        throw e;
      }
      sizer.recordFailure();
      task.recordFailure(e);
    } finally {
      MDC.put("shard", "-");
    }
  }

  /**
   * Processes {@code partition}, one of the task's {@code partitions}, or without one, the whole
   * task. Returns whether the task has users left.
   */
  private boolean processBatches(
      RangeTask task, List<ScanPartition> partitions, @Nullable ScanPartition partition) {
    Runnable keepAlive =
        () -> {
          task.recordProgress();
          if (scan != null) {
            scan.keepTasksAlive();
          }
        };
    int maxUserCount = Integer.MAX_VALUE;
    do {
      keepAlive.run();
      context.throttle().awaitRead(keepAlive);
      try {
        if (!processBatch(
            task, Math.min(maxUserCount, sizer.getUserCount()), partition, keepAlive)) {
          return false;
        }
        maxUserCount = Integer.MAX_VALUE;
      } catch (MemoryLimitExceededException e) {
        if (e.userCount > 1 && e.largeUserIndex < 0) {
          sizer.recordFailure();
        } else if (e.userCount > 1) {
          maxUserCount = Math.max(1, e.largeUserIndex);
        } else if (e.largeUserIndex < 0 && e.bytes <= context.memory().getBatchHeadroomBytes()) {
          // Only other batches can hold the headroom, and they end without waiting for memory.
          context.scheduler().sleep(MEMORY_POLL_INTERVAL);
        } else {
          boolean hasMoreUsers = processUserExclusively(task, partitions, keepAlive);
          if (!hasMoreUsers || partition != null) {
            return hasMoreUsers;
          }
          maxUserCount = Integer.MAX_VALUE;
        }
      }
    } while (partition == null
        || partition.getEndKey() == null
        || !Objects.equals(partition.getEndKey(), task.getRemainingRange().from()));
    return true;
  }

  private boolean processBatch(
      RangeTask task, int userCount, @Nullable ScanPartition partition, Runnable keepAlive) {
    long start = context.scheduler().nanoTime();
    if (scan != null) {
      reader.addScannedRowCount(scan.takeRowCount());
    }
    try (var reservation = context.memory().openBatchReservation()) {
      Batch batch =
          reader.read(
              task.getRemainingRange(),
              userCount,
              partition,
              group -> {
                keepAlive.run();
                reserveMemory(group, reservation);
              });
      boolean hasMoreUsers = task.accept(batch);
      sizer.recordDuration(batch.getPage().users().size(), context.scheduler().elapsedSince(start));
      return hasMoreUsers;
    }
  }

  /**
   * Large users may exceed the worker's share while the budget has room, which saves reading them
   * again.
   */
  private void reserveMemory(AggregatorGroup group, MemoryBudget.Reservation reservation) {
    long bytes = group.getEstimatedBytes();
    if (group.getUsers().size() > 1 && bytes - group.getLargeUserBytes() > maxBatchBytes) {
      throw new MemoryLimitExceededException(group, -1);
    } else if (!reservation.tryReserve(bytes)) {
      throw new MemoryLimitExceededException(
          group, group.findLargeUsers().stream().findFirst().orElse(-1));
    }
  }

  /** Waits for the whole budget, and then computes or rejects the task's next user. */
  private boolean processUserExclusively(
      RangeTask task, List<ScanPartition> partitions, Runnable keepAlive) {
    List<SourceReadPlan> scannedSources = List.of();
    if (scan != null && !partitions.isEmpty()) {
      // Waiting while these partitions hold memory could deadlock.
      scannedSources = scan.getSources();
      scan.evict(partitions);
      scan.releaseQueuedTasks();
    }
    try (var reservation = context.memory().openBatchReservation()) {
      while (!reservation.tryReserve(context.memory().getMaxBytes())) {
        keepAlive.run();
        context.scheduler().sleep(MEMORY_POLL_INTERVAL);
      }
      return task.accept(
          reader.readFirstUser(
              task.getRemainingRange(), scannedSources, context.throttle(), keepAlive));
    }
  }
}
