package io.retag.application.run;

import io.retag.application.planning.JobCalendar;
import io.retag.application.port.BoundTables;
import io.retag.application.port.PermanentFailure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.Scheduler;
import io.retag.application.tagging.RunStatistics;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.RunPhase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.MDC;

/** Takes one process through a run: initialization, each phase, and the report. */
public record RunCoordinator(
    JobCalendar calendar,
    RunRepository runs,
    RunInitializer initializer,
    PhaseRunner phaseRunner,
    CachePhase cachePhase,
    PercentilePhase percentilePhase,
    TagPhase tagPhase,
    DistributedLocks locks,
    Scheduler scheduler) {
  private static final Duration RETRY_INTERVAL = Duration.ofMillis(100);

  RunReport run(RunAttempt attempt) {
    long start = scheduler.nanoTime();
    RunRequest request = attempt.getRequest();
    runs.invalidateMetadata();
    RunId id =
        new RunId(calendar.job().job(), calendar.resolveAsOf(request.asOf()), request.label());
    // Added after the first query, because cleanup must not open the first connection: that cannot
    // be cancelled.
    attempt.addCleanupTask(locks::releaseAll);
    MDC.put("run", id.toString());
    RunInitializer.InitializedRun initialized = initializer.initialize(id, attempt);
    attempt.getListener().joined(id);
    BoundTables tables = initialized.tables();
    long number = initialized.run().number();
    RunSnapshot snapshot =
        tables == null
            ? runs.loadSnapshot(number)
            : processPhases(
                number,
                tables,
                attempt,
                Map.of(
                    RunPhase.CACHE,
                    cachePhase,
                    RunPhase.PERCENTILES,
                    percentilePhase,
                    RunPhase.TAGS,
                    tagPhase));
    Run run = snapshot.run();
    // A rollback starts by cancelling the run.
    boolean rollingBack = run.phase() == RunPhase.ROLLBACK && run.state() != RunState.ROLLED_BACK;
    return new RunReport(
        run.id(),
        rollingBack ? RunState.CANCELLED : run.state(),
        runs.loadCounts(number),
        RunStatistics.loadReadCounts(runs, run),
        tables == null,
        run.problem(),
        scheduler.elapsedSince(start));
  }

  /** Returns when the request should leave the run, or its phase has no handler. */
  RunSnapshot processPhases(
      long number, BoundTables tables, RunAttempt attempt, Map<RunPhase, PhaseHandler> handlers) {
    while (true) {
      RunSnapshot snapshot = runs.loadSnapshot(number);
      Run run = snapshot.run();
      PhaseHandler handler = handlers.get(run.phase());
      if (handler == null || attempt.getRequest().shouldLeave(run.state())) {
        return snapshot;
      }
      try {
        if (!snapshot.isSettled()) {
          phaseRunner.run(attempt, snapshot, tables, handler);
        } else if (!finishPhase(snapshot, tables, attempt, handler)) {
          scheduler.sleep(RETRY_INTERVAL);
        }
      } catch (PermanentFailure e) {
        markFailed(run, e);
      }
    }
  }

  private boolean finishPhase(
      RunSnapshot snapshot, BoundTables tables, RunAttempt attempt, PhaseHandler handler) {
    List<String> errors = handler.findErrors(snapshot);
    return errors.isEmpty()
        ? handler.finish(snapshot, tables, attempt)
        : runs.markFailed(snapshot.run(), String.join("\n", errors));
  }

  /** Stops the other processes too, and keeps the cause for {@code status}. */
  private void markFailed(Run run, PermanentFailure cause) {
    Run latest;
    do {
      latest = runs.loadSnapshot(run.number()).run();
    } while (!latest.state().ended()
        && (latest.phase() == RunPhase.ROLLBACK) == (run.phase() == RunPhase.ROLLBACK)
        && !runs.markFailed(latest, String.valueOf(cause.getMessage())));
  }
}
