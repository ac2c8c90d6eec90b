package io.retag.application.run;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** One call of {@link Refresh#run} or of a rollback, and what it must release when it ends. */
final class RunAttempt {
  private final RunRequest request;
  private final RunListener listener;
  private final Deque<Runnable> cleanupTasks = new ConcurrentLinkedDeque<>();

  private int cacheValidationCount;

  RunAttempt(RunRequest request, RunListener listener) {
    this.request = request;
    this.listener = listener;
  }

  RunRequest getRequest() {
    return request;
  }

  RunListener getListener() {
    return listener;
  }

  /** Returns the number of calls, including this one. */
  int incrementCacheValidationCount() {
    return ++cacheValidationCount;
  }

  void addCleanupTask(Runnable task) {
    cleanupTasks.push(task);
  }

  /** Call after the attempt's threads have stopped. */
  void cleanUp() {
    cleanupTasks.forEach(Runnable::run);
  }
}
