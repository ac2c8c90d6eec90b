package io.retag.xxljob.handler;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.CancelledException;
import io.retag.application.port.Failure;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.run.RunRequest.Option;
import io.retag.application.settings.Secrets;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.RunId;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Joins an unfinished run while no trigger is active, so that recovery does not depend on the
 * admin's retries. A trigger preempts it, and it skips runs in which this executor was interrupted.
 */
final class UnfinishedRunPoller {
  private static final Logger LOG = LoggerFactory.getLogger(UnfinishedRunPoller.class);
  private static final int BACKOFF_INTERVAL_COUNT = 10;

  private final Refresh refresh;
  private final Duration pollInterval;
  private final Thread thread = new Thread(this::pollUntilClosed, "retag-run-poller");

  // All guarded by this.
  private final Set<RunId> excludedRuns = new HashSet<>();
  private @Nullable JobParameter interruptedPlanParameter;
  private boolean killedWhileIdle;
  private @Nullable RunId activeRun;
  private final Set<Thread> triggerThreads = new HashSet<>();
  private boolean closed;

  UnfinishedRunPoller(Refresh refresh, Duration pollInterval) {
    this.refresh = refresh;
    this.pollInterval = pollInterval;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  synchronized void beginTrigger() {
    triggerThreads.add(Thread.currentThread());
    if (closed) {
      Thread.currentThread().interrupt();
    }
    if (activeRun != null) {
      thread.interrupt();
    }
  }

  /** {@code run} is null if the trigger ended during planning, which can take minutes. */
  synchronized void endTrigger(JobParameter parameter, @Nullable RunId run, boolean interrupted) {
    if (run == null) {
      interruptedPlanParameter = interrupted ? parameter : interruptedPlanParameter;
    } else if (interrupted) {
      excludedRuns.add(run);
    } else {
      excludedRuns.remove(run);
      interruptedPlanParameter = null;
      killedWhileIdle = false;
    }
    triggerThreads.remove(Thread.currentThread());
    notifyAll();
  }

  /** A kill also applies to a run that was joined without a trigger, such as after a restart. */
  synchronized void handleKill() {
    if (triggerThreads.isEmpty() && activeRun != null) {
      excludedRuns.add(activeRun);
      thread.interrupt();
    } else if (triggerThreads.isEmpty()) {
      killedWhileIdle = true;
    }
  }

  synchronized void stop() {
    if (!closed) {
      closed = true;
      thread.interrupt();
      triggerThreads.forEach(Thread::interrupt);
    }
  }

  /** Also waits for triggers, because an executor does not join a handler that it interrupts. */
  void awaitIdle(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    synchronized (this) {
      while ((!triggerThreads.isEmpty() || activeRun != null) && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    }
  }

  private void pollUntilClosed() {
    long intervalCount = 1;
    while (!isClosed()) {
      try {
        Thread.sleep(pollInterval.multipliedBy(intervalCount));
        intervalCount = 1;
        if (isIdle()) {
          RunId run = refresh.unfinished().orElse(null);
          if (selectRun(run)) {
            joinRun(requireNonNull(run));
          }
        }
      } catch (InterruptedException | CancelledException e) {
        LOG.debug("The poller was interrupted");
      } catch (Mistakes | Failure e) {
        if (!isClosed()) {
          LOG.warn(
              "Polling for unfinished runs failed and will be retried: {}",
              Secrets.redact(String.valueOf(e.getMessage())));
        }
        intervalCount = BACKOFF_INTERVAL_COUNT;
      } catch (RuntimeException | Error e) {
        LOG.error("Internal error while polling for unfinished runs", e);
        intervalCount = BACKOFF_INTERVAL_COUNT;
      }
    }
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private synchronized boolean isIdle() {
    return triggerThreads.isEmpty() && !closed;
  }

  private synchronized boolean selectRun(@Nullable RunId unfinishedRun) {
    if (!isIdle()) {
      return false;
    }
    if (unfinishedRun != null
        && interruptedPlanParameter != null
        && interruptedPlanParameter.matchesRun(unfinishedRun)) {
      excludedRuns.add(unfinishedRun);
      interruptedPlanParameter = null;
    }
    if (unfinishedRun != null && killedWhileIdle) {
      excludedRuns.add(unfinishedRun);
    }
    killedWhileIdle = false;
    activeRun = excludedRuns.contains(unfinishedRun) ? null : unfinishedRun;
    return activeRun != null;
  }

  private void joinRun(RunId run) throws InterruptedException {
    try (var _ = MDC.putCloseable("run", run.toString())) {
      LOG.info("Joining unfinished run {} without a trigger", run);
      Set<Option> options = Set.of(Option.JOIN_ONLY, Option.LEAVE_WHEN_PAUSED);
      RunReport report =
          refresh.run(new RunRequest(run.asOf(), run.label(), 0, 1, options), new RunListener() {});
      MDC.put("run", run.toString());
      if (report.succeeded()) {
        LOG.info("Polled run ended: {}", report.summary());
      } else {
        LOG.warn("Polled run ended: {}", report.summary());
      }
    } finally {
      synchronized (this) {
        activeRun = null;
        notifyAll();
      }
    }
  }
}
