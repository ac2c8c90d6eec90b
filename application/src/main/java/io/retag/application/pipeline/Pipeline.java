package io.retag.application.pipeline;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ToLongFunction;

/** Executes a plan on a queue's tasks, reading each source by index or by scan. */
public final class Pipeline {
  private static final Duration MEMORY_POLL_INTERVAL = Duration.ofMillis(100);

  private final PipelineContext context;
  private final ExecutionPlan plan;
  private final ScanSizeEstimator estimator = new ScanSizeEstimator();

  /** The completions of the calls of {@link #processAvailableTasks} in progress, oldest first. */
  private final Deque<CompletableFuture<Boolean>> activeCalls = new ArrayDeque<>();

  private final Queue<SharedScan> activeScans = new ConcurrentLinkedQueue<>();

  public Pipeline(PipelineContext context, ExecutionPlan plan) {
    this.context = context;
    this.plan = plan;
  }

  /**
   * Processes the claimable tasks, or as many as fit one scan. A second thread may call it
   * meanwhile: that call proceeds only if tasks were taken over, with one worker until the first
   * call returns.
   *
   * @return false if there was no task, or no scan lock or memory was free
   */
  public boolean processAvailableTasks(WorkQueue queue) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    CompletableFuture<Boolean> predecessor;
    synchronized (activeCalls) {
      activeCalls.removeIf(CompletableFuture::isDone);
      if (queue.estimateUnclaimedUserCount() == 0
          || (!activeCalls.isEmpty() && !queue.hasTakenOverTasks())) {
        return false;
      }
      predecessor =
          requireNonNullElse(activeCalls.peekLast(), CompletableFuture.completedFuture(true));
      activeCalls.add(done);
    }
    try (var extraWorkerMemory = context.memory().openScanReservation()) {
      if (!predecessor.isDone() && !extraWorkerMemory.tryReserve(getExtraWorkerBytes())) {
        return false;
      }
      var _ = predecessor.thenRun(extraWorkerMemory::close);
      return processTasks(queue, new WorkerGroup(context, predecessor));
    } finally {
      done.complete(true);
    }
  }

  /**
   * The number of users that fit in memory beside the scan in progress. 0 without one, because
   * workers then claim tasks themselves.
   */
  public long getTakeoverUserCapacity() {
    SharedScan scan = activeScans.peek();
    return scan == null
        ? 0
        : Math.max(0, context.memory().getAvailableBytes() - getExtraWorkerBytes())
            / estimator.getBytesPerUser(scan.getSources());
  }

  /** A chunk and its text. */
  private long getExtraWorkerBytes() {
    return 2L * context.memory().getScanChunkBytes(context.settings().workerCount());
  }

  private boolean processTasks(WorkQueue queue, WorkerGroup workers) {
    List<SourceReadPlan> scanned = chooseScannedSources(queue);
    if (scanned.isEmpty()) {
      processByIndex(queue, workers);
      return true;
    }
    estimator.requireProgress();
    // A scan costs the same for any number of users, so it waits for a useful share of the budget.
    long requiredBytes =
        Math.min(
            context.memory().getMaxBytes() / 8,
            queue.estimateUnclaimedUserCount() * estimator.getBytesPerUser(scanned));
    if (context.memory().getAvailableBytes() < requiredBytes) {
      context.scheduler().sleep(MEMORY_POLL_INTERVAL);
      return false;
    }
    Optional<WorkQueue.RenewableLock> scanLock = queue.tryAcquireScanLock();
    scanLock.ifPresent(lock -> processByScan(queue, workers, scanned, lock));
    return scanLock.isPresent();
  }

  /** Returns the sources to scan for {@code userCount} users, given the memory budget. */
  public static List<SourceReadPlan> chooseScannedSources(
      List<SourceReadPlan> sources, MemoryBudget memory, long userCount, long totalUserCount) {
    return chooseScannedSources(sources, memory::getMaxUsersPerScan, userCount, totalUserCount);
  }

  private List<SourceReadPlan> chooseScannedSources(WorkQueue queue) {
    return chooseScannedSources(
        plan.sources(),
        sources -> Math.max(1, context.memory().getMaxBytes() / estimator.getBytesPerUser(sources)),
        queue.estimateUnclaimedUserCount(),
        queue.estimateTotalUserCount());
  }

  private static List<SourceReadPlan> chooseScannedSources(
      List<SourceReadPlan> sources,
      ToLongFunction<List<SourceReadPlan>> getMaxUsersPerScan,
      long userCount,
      long totalUserCount) {
    List<SourceReadPlan> candidates = filterScannedSources(sources, userCount, totalUserCount);
    return filterScannedSources(
        candidates,
        Math.min(userCount, getMaxUsersPerScan.applyAsLong(candidates)),
        totalUserCount);
  }

  private static List<SourceReadPlan> filterScannedSources(
      List<SourceReadPlan> sources, long userCount, long totalUserCount) {
    return sources.stream()
        .filter(source -> source.prefersScan(userCount, totalUserCount))
        .toList();
  }

  private void processByIndex(WorkQueue queue, WorkerGroup workers) {
    workers.runOnAllWorkers(() -> {
      Worker worker = new Worker(context, plan, null);
      // A dead executor's leases can make a scan worth while again.
      while (queue.estimateUnclaimedUserCount() > 0 && chooseScannedSources(queue).isEmpty()) {
        context.throttle().awaitRead(() -> {});
        queue.claimNext().ifPresent(worker::processByIndex);
      }
    });
  }

  private void processByScan(
      WorkQueue queue,
      WorkerGroup workers,
      List<SourceReadPlan> sources,
      WorkQueue.RenewableLock scanLock) {
    SharedScan scan = new SharedScan(workers, estimator, plan.tables().users(), sources, scanLock);
    try (scan) {
      boolean useScan;
      try (scanLock) {
        scan.claimTasks(queue);
        activeScans.add(scan);
        // Other executors may have claimed nearly all that there was.
        useScan =
            !filterScannedSources(sources, scan.countUsers(), queue.estimateTotalUserCount())
                .isEmpty();
        if (!useScan) {
          scan.discardPartitions();
        } else if (!scan.getClaimedTasks().isEmpty()) {
          String names =
              sources.stream()
                  .map(source -> source.source().getSource().name())
                  .collect(joining(", "));
          context
              .log()
              .accept(
                  String.format(
                      Locale.ROOT, "Scanning %s for %,d users.", names, scan.countUsers()));
          scan.read(queue.estimateTotalUserCount());
        }
        scan.propagateFailure();
      }
      workers.runOnAllWorkers(() -> {
        Worker worker = new Worker(context, plan, scan);
        for (var next = scan.getClaimedTasks().poll();
            next != null;
            next = scan.getClaimedTasks().poll()) {
          if (useScan) {
            worker.processScanned(next);
            scan.evict(next.partitions());
          } else {
            worker.processByIndex(next.task());
          }
        }
      });
    } finally {
      activeScans.remove(scan);
    }
  }
}
