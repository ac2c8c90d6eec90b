package io.retag.application.run;

import io.retag.application.history.ChangeLogReader;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.Scheduler;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Restores what a job's latest run wrote. It reads neither the rules nor the sources. */
public record RollbackService(
    JobDefinition job,
    RunRepository runs,
    ChangeLog changeLog,
    ChangeLogReader reader,
    RefreshService refresh,
    RunCoordinator coordinator,
    Scheduler scheduler) {
  /**
   * @param counts those of the run itself
   * @param restoredCount users all of whose values were restored
   * @param skippedCount users with a value that was left as it is
   * @param alreadyEnded whether an earlier command completed the rollback
   */
  public record Report(
      Run run,
      Counts counts,
      long restoredCount,
      long skippedCount,
      boolean alreadyEnded,
      Duration elapsed) {}

  /**
   * Without {@code asOf} and {@code label}, rolls back the newest run. Starts, joins or resumes the
   * rollback.
   */
  public Report rollBack(@Nullable LocalDate asOf, @Nullable String label, RunListener listener)
      throws InterruptedException {
    long start = scheduler.nanoTime();
    return refresh.execute(
        new RunRequest(null, "", 0, 1, Set.of()),
        listener,
        attempt -> {
          Run run = findRun(asOf, label == null ? null : label.strip());
          boolean alreadyEnded = run.state() == RunState.ROLLED_BACK;
          RunSnapshot snapshot =
              alreadyEnded ? runs.loadSnapshot(run.number()) : restoreValues(run, attempt);
          Counts counts = snapshot.sumCounts();
          return new Report(
              snapshot.run(),
              runs.loadCounts(run.number()),
              counts.changed(),
              counts.rejected(),
              alreadyEnded,
              scheduler.elapsedSince(start));
        });
  }

  private Run findRun(@Nullable LocalDate asOf, @Nullable String label) {
    Optional<Run> unlabelled =
        asOf != null && label == null
            ? runs.find(new RunId(job.job(), asOf, ""))
            : Optional.empty();
    return unlabelled
        .or(() ->
            runs.findRecentIncludingRolledBack(job.job(), Integer.MAX_VALUE).stream()
                .filter(run ->
                    (asOf == null || asOf.equals(run.id().asOf()))
                        && (label == null || label.equals(run.id().label())))
                .findFirst())
        .orElseThrow(() ->
            new Failure(
                "job \"%s\" has no run%s%s. `retag status` lists its runs."
                    .formatted(
                        job.job(),
                        asOf == null ? "" : " as of " + asOf,
                        label == null ? "" : " with the label \"" + label + "\"")));
  }

  private RunSnapshot restoreValues(Run run, RunAttempt attempt) {
    MDC.put("run", run.id().toString());
    reader.requireComplete(run);
    ChangeLog.LoggedJob logged = changeLog.bindTargets(run);
    ChangeLogReader.requireSameKeyType(run, logged.tables().users());
    Mistakes.throwIfAny(logged.tables().tags().checkWritable());
    Mistakes.throwIfAny(runs.checkPrivileges());
    for (Run stored = run;
        !hasOpenRollback(stored) && !runs.startRollback(stored);
        stored = runs.loadSnapshot(run.number()).run()) {
      Run latest = runs.findLatest(job.job()).orElse(run);
      if (latest.number() > run.number()) {
        throw new Failure(
            "run %s is later than %s, and must be rolled back first: %s"
                .formatted(
                    latest.id(), run.id(), ChangeLogReader.formatRollbackCommand(latest.id())));
      }
    }
    attempt.getListener().joined(run.id());
    return coordinator.processPhases(
        run.number(),
        logged.tables(),
        attempt,
        Map.of(RunPhase.ROLLBACK, new RollbackPhase(logged.job(), runs, reader)));
  }

  /** Also true if another process has just completed it. */
  private static boolean hasOpenRollback(Run run) {
    return run.state() == RunState.ROLLED_BACK
        || (run.phase() == RunPhase.ROLLBACK && !run.state().ended());
  }
}
