package io.retag.application.run;

import io.retag.application.guard.LoadGuard;
import io.retag.application.guard.OwnershipGuard;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.planning.JobCalendar;
import io.retag.application.port.BoundTables;
import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.Scheduler;
import io.retag.application.port.TableBinder;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunStartDecision;
import io.retag.domain.run.RunState;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the run that a request refers to, or creates it. */
public record RunInitializer(
    JobDefinition job,
    JobCalendar calendar,
    RunRepository runs,
    TableBinder binder,
    DatabaseMonitor monitor,
    LoadGuard loadGuard,
    OwnershipGuard ownershipGuard,
    RunCreator creator,
    Scheduler scheduler) {
  private static final Duration RETRY_INTERVAL = Duration.ofMillis(100);

  /** {@code tables} is null if the run has ended. */
  record InitializedRun(Run run, @Nullable BoundTables tables) {}

  /** Retries while another process is creating or reopening the same run. */
  InitializedRun initialize(RunId id, RunAttempt attempt) {
    RunRequest request = attempt.getRequest();
    boolean joinOnly = request.has(RunRequest.Option.JOIN_ONLY);
    BoundTables newTables = null;
    while (true) {
      // In this order, so that a run created between the two reads does not look new and later than
      // itself.
      Optional<Run> latest = runs.findLatest(id.job());
      Optional<Run> existing = runs.find(id);
      if (existing.isPresent()
          && newTables == null
          && request.has(RunRequest.Option.FULL_REFRESH)
          && !existing.get().state().ended()) {
        attempt
            .getListener()
            .noted(
                "The run exists, so it rebuilds the event cache only if it was started with a full refresh.");
      }
      RunStartDecision decision =
          RunStartDecision.decide(
              id,
              job.computeFingerprint(),
              existing,
              latest,
              calendar.getToday(),
              request.has(RunRequest.Option.ALLOW_OLDER));
      switch (decision) {
        case NOTHING -> {
          if (existing.orElseThrow().state() == RunState.SUCCEEDED
              && !joinOnly
              && latest.isPresent()
              && latest.get().number() > existing.get().number()) {
            throw new Failure(
                "run %s succeeded, but a later run, %s, replaced its tags. To write them again, use a new label."
                    .formatted(id, latest.get().id()));
          }
          return new InitializedRun(existing.orElseThrow(), null);
        }
        case JOIN -> {
          return join(existing.orElseThrow(), request);
        }
        case RETRY -> {
          if (joinOnly) {
            return new InitializedRun(existing.orElseThrow(), null);
          }
          InitializedRun joined = join(existing.orElseThrow(), request);
          if (runs.reopen(joined.run())) {
            attempt.getListener().noted("The run had failed. Resuming its unfinished shards.");
            return joined;
          }
        }
        case CREATE -> {
          if (joinOnly) {
            throw new Failure("run " + id + " does not exist.");
          }
          newTables = newTables == null ? bindTables(id.asOf(), Map.of()) : newTables;
          Optional<Run> created =
              creator.tryCreate(id, newTables, latest.map(Run::number).orElse(0L), attempt);
          if (created.isPresent()) {
            return new InitializedRun(created.get(), newTables);
          }
        }
      }
      scheduler.sleep(RETRY_INTERVAL);
    }
  }

  private InitializedRun join(Run run, RunRequest request) {
    BoundTables tables = bindTables(run.id().asOf(), run.manifest().tables());

    Mistakes.throwIfAny(ownershipGuard.findOtherOwners(tables));
    loadGuard.checkExistingRun(tables, run, request.has(RunRequest.Option.FORCE));
    return new InitializedRun(run, tables);
  }

  /** Reports configuration errors before the migration, which is the first write. */
  private BoundTables bindTables(LocalDate asOf, Map<String, List<String>> fixedTables) {
    BoundTables tables = binder.bind(asOf, fixedTables);
    ExecutionPlan.forTags(job, tables, Map.of());
    Mistakes.throwIfAny(tables.tags().checkWritable());
    monitor.readLoad();
    runs.migrateSchema();
    Mistakes.throwIfAny(runs.checkPrivileges());
    return tables;
  }
}
