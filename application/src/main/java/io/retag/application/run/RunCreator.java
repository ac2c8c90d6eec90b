package io.retag.application.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.retag.application.guard.LoadGuard;
import io.retag.application.guard.OwnershipGuard;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.EventSource;
import io.retag.application.port.RunRepository;
import io.retag.application.port.Scheduler;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.settings.RunSettings;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Source;
import io.retag.domain.run.Ownership;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.ShardPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Plans a new run, checks its load, and stores it. */
public record RunCreator(
    JobDefinition job,
    RunSettings settings,
    RunRepository runs,
    ChangeLog changeLog,
    DistributedLocks locks,
    ShardPlanner planner,
    LoadGuard loadGuard,
    OwnershipGuard ownershipGuard,
    Scheduler scheduler) {
  /**
   * Returns empty if another process is creating a run, or has created one since {@code
   * latestRunNumber}.
   */
  Optional<Run> tryCreate(RunId id, BoundTables tables, long latestRunNumber, RunAttempt attempt) {
    try (var lock = locks.tryAcquirePlanLock().orElse(null)) {
      if (lock == null || runs.find(id).isPresent()) {
        return Optional.empty();
      }
      long start = scheduler.nanoTime();

      ShardPlan plan = planner.plan(tables.users(), lock::renew);
      boolean force = attempt.getRequest().has(RunRequest.Option.FORCE);
      List<StatisticsChunk> chunks =
          new ArrayList<>(loadGuard.checkNewRun(tables, plan, force, lock::renew));
      if (settings.getRetainedLogCount() > 0) {
        chunks.addAll(changeLog.createHeader());
      }
      Map<String, Integer> lookbackDays = listLookbackDays();
      if (!lookbackDays.isEmpty()) {
        // A rollback does not restore the cache, which has the layout of the newest run.
        Optional<Run> previous =
            runs.findRecentIncludingRolledBack(id.job(), 1).stream()
                .findFirst()
                .filter(_ -> !attempt.getRequest().has(RunRequest.Option.FULL_REFRESH));
        chunks.addAll(tables.cache().createLayout(previous.orElse(null), plan, lock::renew));
      }
      RunPhase phase = job.tags().getPercentiles().isEmpty() ? RunPhase.TAGS : RunPhase.PERCENTILES;
      // Repeats if another job created a run meanwhile, which may own the same keys.
      for (boolean created = false; !created; ) {
        List<Run> latestRuns = runs.findLatestOfEachJob();
        if (latestRuns.stream()
            .anyMatch(run -> run.id().job().equals(id.job()) && run.number() > latestRunNumber)) {
          return Optional.empty();
        }
        Ownership ownership = ownershipGuard.resolve(tables, latestRuns);
        if (!force) {
          Mistakes.throwIfAny(ownershipGuard.findViolations(ownership, tables, plan, lock::renew));
        }
        created =
            runs.create(
                id,
                createManifest(tables, plan, ownership, lookbackDays),
                phase,
                plan.ranges(),
                chunks,
                latestRuns.stream().mapToLong(Run::number).max().orElse(0));
      }
      attempt
          .getListener()
          .noted(
              String.format(
                  Locale.ROOT,
                  "Planned %,d shards for about %,d users in %.2f s.",
                  plan.ranges().size(),
                  plan.userCount(),
                  scheduler.elapsedSince(start).toMillis() / 1e3));
    }
    return runs.find(id);
  }

  private RunManifest createManifest(
      BoundTables tables, ShardPlan plan, Ownership ownership, Map<String, Integer> lookbackDays) {
    return new RunManifest(
        job.computeFingerprint(),
        job.getOwnedKeys(),
        job.tags().getStoredTags().size(),
        tables.sources().stream()
            .collect(toMap(events -> events.getSource().name(), EventSource::getTables)),
        Map.of(),
        plan.ranges().size(),
        plan.userCount(),
        tables.users().getKeyType(),
        ownership.nextItems(),
        lookbackDays);
  }

  /** Omits a source that no tag uses. */
  private Map<String, Integer> listLookbackDays() {
    return job.features().stream()
        .filter(feature -> job.tags().getUsedFeatures().contains(feature.name()))
        .map(feature -> job.getSource(feature.source()))
        .filter(source -> source.lookbackDays() != null)
        .distinct()
        .collect(toMap(Source::name, source -> requireNonNull(source.lookbackDays())));
  }
}
