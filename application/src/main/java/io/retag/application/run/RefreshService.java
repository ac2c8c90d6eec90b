package io.retag.application.run;

import io.retag.application.concurrent.TaskScope;
import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.port.CancelledException;
import io.retag.application.port.RunRepository;
import io.retag.application.settings.ConfigLocations;
import io.retag.application.settings.ExecutorId;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.RunPhase;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Runs the coordinator on its own thread, so that the caller can be interrupted at any moment. */
public final class RefreshService implements Refresh {
  private static final Logger LOG = LoggerFactory.getLogger(RefreshService.class);
  private static final Duration CLEANUP_TIMEOUT = Duration.ofMillis(1_500);

  private final JobDefinition job;
  private final ExecutorId executor;
  private final ConfigLocations locations;
  private final RunRepository runs;
  private final RunCoordinator coordinator;
  private final TaskScopeFactory scopes;
  private final ReentrantLock callLock = new ReentrantLock(true);

  public RefreshService(
      JobDefinition job,
      ExecutorId executor,
      ConfigLocations locations,
      RunRepository runs,
      RunCoordinator coordinator,
      TaskScopeFactory scopes) {
    this.job = job;
    this.executor = executor;
    this.locations = locations;
    this.runs = runs;
    this.coordinator = coordinator;
    this.scopes = scopes;
  }

  @Override
  public RunReport run(RunRequest request, RunListener listener) throws InterruptedException {
    return execute(request, listener, coordinator::run);
  }

  <T> T execute(RunRequest request, RunListener listener, Function<RunAttempt, T> task)
      throws InterruptedException {
    RunAttempt attempt = new RunAttempt(request, new LoggingListener(request, listener));
    callLock.lockInterruptibly();
    try (TaskScope scope = scopes.open()) {
      return scope.getResult(
          scope.start(
              "run",
              () -> {
                MDC.setContextMap(Map.of("executor", executor.name(), "run", "-", "shard", "-"));
                return task.apply(attempt);
              }));
    } catch (Mistakes mistakes) {
      throw locations.locate(mistakes);
    } catch (CancelledException _) {
      var _ = Thread.interrupted();
      throw new InterruptedException("the run was stopped");
    } finally {
      cleanUp(attempt);
      callLock.unlock();
    }
  }

  private void cleanUp(RunAttempt attempt) {
    boolean interrupted = Thread.interrupted();
    try (TaskScope scope = scopes.open()) {
      scope.await(
          scope.start(
              "cleanup",
              () -> {
                attempt.cleanUp();
                return true;
              }),
          CLEANUP_TIMEOUT);
    } catch (RuntimeException e) {
      LOG.debug("The leases were not released, and will expire", e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public Optional<RunId> unfinished() {
    return runs.findLatest(job.job())
        .filter(run ->
            run.state() == RunState.RUNNING
                && run.phase() != RunPhase.ROLLBACK
                && run.manifest().fingerprint().equals(job.computeFingerprint()))
        .map(Run::id);
  }
}
