package io.retag.application.pipeline;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The workers of one scan, or of one series of reads by index. Until {@code predecessor} is done,
 * another group is using the workers' connections, so this one has a single thread.
 */
record WorkerGroup(PipelineContext context, CompletableFuture<Boolean> predecessor) {
  private static final Duration FAILURE_CHECK_INTERVAL = Duration.ofSeconds(1);

  /**
   * Runs {@code task} on each worker, and waits. Every call of {@code task} must take its work from
   * one shared queue.
   */
  void runOnAllWorkers(Runnable task) {
    AtomicBoolean started = new AtomicBoolean();
    CompletableFuture<Boolean> firstWorkerDone = new CompletableFuture<>();
    Future<?> waitCompletion = CompletableFuture.anyOf(predecessor, firstWorkerDone);
    context
        .scope()
        .runInParallel(
            context.settings().workerCount(),
            () -> {
              if (!started.getAndSet(true)) {
                task.run();
                firstWorkerDone.complete(true);
              } else {
                while (!waitCompletion.isDone()) {
                  context.scope().await(waitCompletion, FAILURE_CHECK_INTERVAL);
                }
                if (predecessor.isDone()) {
                  task.run();
                }
              }
            });
  }
}
