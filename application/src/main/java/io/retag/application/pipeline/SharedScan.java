package io.retag.application.pipeline;

import io.retag.application.port.CancelledException;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.key.KeyRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One scan of the sources, shared by all workers, for as many users as memory allows. If the
 * aggregators exceed the estimate, the last partitions are evicted and left for another scan.
 */
final class SharedScan implements AutoCloseable {

  /** No user is finished before the scan ends, so rows are its only measure of progress. */
  private static final long PROGRESS_INTERVAL_ROWS = 10_000_000;

  record ClaimedTask(RangeTask task, List<ScanPartition> partitions) {}

  private final PipelineContext context;
  private final WorkerGroup workers;
  private final ScanSizeEstimator estimator;
  private final MemoryBudget.Reservation reservation;
  private final UserTable userTable;
  private final List<SourceReadPlan> sources;
  private final WorkQueue.RenewableLock scanLock;
  private final Queue<ClaimedTask> claimedTasks = new ConcurrentLinkedQueue<>();
  private final Queue<ScanPartition> allPartitions = new ConcurrentLinkedQueue<>();
  private final AtomicLong unreportedRowCount = new AtomicLong();
  private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();

  SharedScan(
      WorkerGroup workers,
      ScanSizeEstimator estimator,
      UserTable userTable,
      List<SourceReadPlan> sources,
      WorkQueue.RenewableLock scanLock) {
    this.context = workers.context();
    this.workers = workers;
    this.estimator = estimator;
    this.reservation = context.memory().openScanReservation();
    this.userTable = userTable;
    this.sources = sources;
    this.scanLock = scanLock;
  }

  List<SourceReadPlan> getSources() {
    return sources;
  }

  Queue<ClaimedTask> getClaimedTasks() {
    return claimedTasks;
  }

  /** Records progress on the tasks that wait for this scan, or for a worker after it. */
  void keepTasksAlive() {
    claimedTasks.forEach(claimed -> claimed.task.recordProgress());
  }

  private void keepAlive() {
    keepTasksAlive();
    scanLock.renew();
  }

  /**
   * Claims tasks until their estimated size reaches the available memory, and reserves that size.
   */
  void claimTasks(WorkQueue queue) {
    long bytesPerUser = estimator.getBytesPerUser(sources);
    long availableBytes = Math.max(1, reservation.reserveAvailable());
    // Small enough that evicting a few partitions corrects a wrong estimate.
    int partitionSize =
        Math.clamp(availableBytes / bytesPerUser / 8, 1, context.settings().maxShardSize());
    AtomicLong remainingBytes = new AtomicLong(availableBytes);
    repeatOnAllWorkers(() -> {
      Optional<RangeTask> next = remainingBytes.get() > 0 ? queue.claimNext() : Optional.empty();
      next.ifPresent(task -> addPartitions(task, partitionSize, bytesPerUser, remainingBytes));
      return next.isPresent();
    });
    reservation.releaseAbove(availableBytes - remainingBytes.get());
  }

  private void addPartitions(
      RangeTask task, int partitionSize, long bytesPerUser, AtomicLong remainingBytes) {
    ClaimedTask claimed = new ClaimedTask(task, new ArrayList<>());
    claimedTasks.add(claimed);
    long fullPartitionBytes = partitionSize * bytesPerUser;
    for (KeyRange rest = task.getRemainingRange();
        remainingBytes.getAndUpdate(bytes -> bytes > 0 ? bytes - fullPartitionBytes : bytes)
            > 0; ) {
      UserPage page = BatchReader.requireProgress(rest, userTable.readKeys(rest, partitionSize));
      var partition =
          new ScanPartition(
              new AggregatorGroup(page.users(), sources, context.memory().getMaxUserBytes()),
              page.resumeKey());
      remainingBytes.addAndGet(
          fullPartitionBytes
              - Math.max(page.users().size() * bytesPerUser, partition.getEstimatedBytes()));
      claimed.partitions.add(partition);
      allPartitions.add(partition);
      keepAlive();
      if (page.resumeKey() == null) {
        return;
      }
      rest = rest.startingAt(page.resumeKey());
    }
  }

  /** Returns the number of rows read since the previous call. */
  long takeRowCount() {
    return unreportedRowCount.getAndSet(0);
  }

  long countUsers() {
    return streamPartitions().mapToLong(partition -> partition.getUserCount()).sum();
  }

  /** In key order. */
  private Stream<ScanPartition> streamPartitions() {
    return claimedTasks.stream()
        .sorted(Comparator.comparingInt(claimed -> claimed.task.getOrdinal()))
        .flatMap(claimed -> claimed.partitions.stream())
        .filter(s -> !s.isEvicted());
  }

  /** Aggregates every row of the sources. */
  void read(long totalUserCount) {
    // A shard that was claimed again would otherwise have overlapping partitions.
    for (ClaimedTask claimed : List.copyOf(claimedTasks)) {
      if (claimed.task.isLost()) {
        claimedTasks.remove(claimed);
        claimed.partitions.forEach(ScanPartition::evict);
      }
    }
    List<ScanPartition> partitions =
        streamPartitions().filter(partition -> partition.getUserCount() > 0).toList();
    if (!partitions.isEmpty()) {
      ScanPartitionRouter router =
          new ScanPartitionRouter(
              partitions, context.memory().getMaxBytes(), reservation, estimator);
      // A filter that keeps nearly every row costs more than it saves.
      boolean nearlyAll = countUsers() >= 0.9 * totalUserCount;
      for (SourceReadPlan source : sources) {
        read(source, router, nearlyAll ? KeyRange.ALL : router.getKeyRange());
      }
      router.recordMemoryUsage();
    }
    releaseUnusedMemory();
  }

  /**
   * Records the failure of {@link #claimTasks} or {@link #read}, if any, on each task, and removes
   * the tasks.
   */
  void propagateFailure() {
    Failure cause = failure.get();
    while (cause != null && !claimedTasks.isEmpty()) {
      claimedTasks.remove().task.recordFailure(cause);
    }
  }

  private void read(SourceReadPlan source, ScanPartitionRouter router, KeyRange users) {
    EventSource.Scan scan = source.source().startScan(source.projection(), users);
    AtomicLong read = new AtomicLong();
    ThreadLocal<EventChunk> chunk =
        ThreadLocal.withInitial(() ->
            source.createChunk(
                context.memory().getScanChunkBytes(context.settings().workerCount()),
                rows -> {
                  CancelledException.throwIfInterrupted();
                  logProgress(source, read.addAndGet(rows.size()), rows.size());
                  unreportedRowCount.addAndGet(rows.size());
                  router.route(source, rows);
                  keepAlive();
                }));
    repeatOnAllWorkers(() -> !router.isEmpty() && scan.readNext(chunk.get()));
  }

  private void logProgress(SourceReadPlan source, long rows, int latest) {
    if (rows % PROGRESS_INTERVAL_ROWS < latest) {
      context
          .log()
          .accept(
              "Scanning %s: %d million rows read."
                  .formatted(source.source().getSource().name(), rows / 1_000_000));
    }
  }

  /** Repeats {@code step} on every worker until it returns false, or one of them fails. */
  private void repeatOnAllWorkers(BooleanSupplier step) {
    workers.runOnAllWorkers(() -> {
      try {
        do {
          keepAlive();
          context.throttle().awaitRead(this::keepAlive);
        } while (failure.get() == null && step.getAsBoolean());
      } catch (Failure e) {
        if (!e.isRetryable()) {
          throw e;
        }
        failure.compareAndSet(null, e);
      }
    });
  }

  /** Evicts {@code partitions}, and releases their memory. */
  void evict(List<ScanPartition> partitions) {
    partitions.forEach(ScanPartition::evict);
    releaseUnusedMemory();
  }

  /** Returns the tasks that no worker has started to their queue. */
  void releaseQueuedTasks() {
    for (var next = claimedTasks.poll(); next != null; next = claimedTasks.poll()) {
      evict(next.partitions);
      next.task.release();
    }
  }

  /** Makes the tasks' users be read by index. */
  void discardPartitions() {
    evict(List.copyOf(allPartitions));
  }

  private void releaseUnusedMemory() {
    reservation.releaseAbove(
        allPartitions.stream().mapToLong(ScanPartition::getEstimatedBytes).sum());
  }

  @Override
  public void close() {
    reservation.close();
  }
}
