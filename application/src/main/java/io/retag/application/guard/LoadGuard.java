package io.retag.application.guard;

import io.retag.application.local.DiffReport;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.BoundTables;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.application.port.LoadProbe;
import io.retag.application.port.RunRepository;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.settings.RunSettings;
import io.retag.domain.guard.LoadProfile;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunManifest;
import io.retag.domain.shard.ShardPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses to compute tags from tables that look like a bad load. */
public record LoadGuard(
    JobDefinition job,
    RunSettings settings,
    RunRepository runs,
    LocalPipelineRunner runner,
    PipelineContextFactory contexts) {
  private static final Logger LOG = LoggerFactory.getLogger(LoadGuard.class);

  /** {@code profiles} become the baseline if their run succeeds. */
  public record Inspection(List<String> violations, List<StatisticsChunk> profiles) {}

  /** Compares the tables with the baseline, and starts watching them for changes. */
  public Inspection inspect(BoundTables tables, ShardPlan plan, Runnable keepAlive) {
    LoadProfileStore store = new LoadProfileStore(runs);
    return inspect(
        tables,
        plan,
        keepAlive,
        (inspector, probe) ->
            Optional.of(
                inspector.inspect(
                    probe, store.findBaseline(job.job(), probe.getTraits()).orElse(null))));
  }

  private Inspection inspect(
      BoundTables tables,
      ShardPlan plan,
      Runnable keepAlive,
      BiFunction<LoadInspector, LoadProbe, Optional<LoadProfile>> inspectOne) {
    if (tables.probes().guarded().isEmpty()) {
      return new Inspection(List.of(), List.of());
    }
    // Throttled, so that a lagging replica is waited for and not taken for a bad load.
    try (PipelineContext context = contexts.open(message -> LOG.info("{}", message))) {
      Runnable beforeStatement =
          () -> {
            keepAlive.run();
            context.throttle().awaitRead(keepAlive);
          };
      LoadInspector inspector =
          new LoadInspector(
              tables.probes().users(),
              new KeySampler(tables.users(), plan),
              tables.asOf(),
              beforeStatement);
      // Sources with the same tables, key and time share one profile.
      Map<String, List<StatisticsChunk>> profiles = new LinkedHashMap<>();
      for (LoadProbe probe : tables.probes().guarded()) {
        beforeStatement.run();
        probe.startWatching();
        inspectOne
            .apply(inspector, probe)
            .ifPresent(profile ->
                profiles.putIfAbsent(
                    probe.getTraits().identity(),
                    LoadProfileStore.toChunks(probe.getTraits(), profile)));
      }
      return new Inspection(
          inspector.getViolations(), profiles.values().stream().flatMap(List::stream).toList());
    }
  }

  /** Returns the profiles to store with a new run, unless it is refused. */
  public List<StatisticsChunk> checkNewRun(
      BoundTables tables, ShardPlan plan, boolean force, Runnable keepAlive) {
    Inspection inspection = inspect(tables, plan, keepAlive);
    if (!force) {
      throwIfAny(
          Stream.concat(
                  findViolationsWithoutProfile(tables).stream(), inspection.violations.stream())
              .toList());
      if (!settings.maxChanged().isEmpty()) {
        UserSelection sample =
            UserSelection.sample(tables.users(), plan, UserSelection.DEFAULT_SAMPLE_SIZE);
        throwIfAny(findLargeChanges(runner.computeDiff(tables, sample, keepAlive)));
      }
    }
    return inspection.profiles;
  }

  /**
   * For a process that joins or repairs {@code run}. With {@code force}, the present tables replace
   * its profiles.
   */
  public void checkExistingRun(BoundTables tables, Run run, boolean force) {
    if (!run.manifest().keyType().equals(tables.users().getKeyType())) {
      throw new Failure(
          "the type or collation of the user key has changed since run %s was planned, so its shards no longer cover the users. Start a run with a new label."
              .formatted(run.id()));
    }
    LoadProfileStore store = new LoadProfileStore(runs);
    ShardPlan plan = runs.loadSnapshot(run.number()).toPlan();
    Inspection inspection =
        inspect(
            tables,
            plan,
            () -> {},
            (inspector, probe) -> {
              Optional<LoadProfile> planned = store.find(run.number(), probe.getTraits());
              if (planned.isEmpty() || force) {
                return Optional.of(
                    inspector.inspect(
                        probe, store.findBaseline(job.job(), probe.getTraits()).orElse(null)));
              }
              inspector.inspectAgain(probe, planned.get());
              return Optional.empty();
            });
    if (!force) {
      throwIfAny(
          Stream.concat(findEmptiedTables(tables, run).stream(), inspection.violations.stream())
              .toList());
    }
    if (!inspection.profiles.isEmpty()) {
      runs.replaceStatistics(run.number(), inspection.profiles);
    }
  }

  /**
   * The checks that need no profile: {@code fresh_within_days}, and the tables that a run of format
   * 1 recorded.
   */
  public List<String> findViolationsWithoutProfile(BoundTables tables) {
    List<String> violations = new ArrayList<>();
    for (EventSource events : tables.sources()) {
      int days = events.getSource().freshWithinDays();
      if (days > 0 && !events.hasEventWithin(days)) {
        violations.add(
            "Source \"%s\" has no event in the last %d days (fresh_within_days)."
                .formatted(events.getSource().name(), days));
      }
    }
    runs.findLastSucceeded(job.job())
        .ifPresent(run -> violations.addAll(findEmptiedTables(tables, run)));
    return violations;
  }

  /** A run of format 1 has no profile, but recorded which tables had rows. */
  private static List<String> findEmptiedTables(BoundTables tables, Run earlier) {
    RunManifest manifest = earlier.manifest();
    List<String> violations = new ArrayList<>();
    for (EventSource events :
        manifest.ownedItems() == null ? tables.sources() : List.<EventSource>of()) {
      String name = events.getSource().name();
      events.findEmptyTables().stream()
          .filter(table ->
              events.getSource().guarded()
                  && manifest.tables().getOrDefault(name, List.of()).contains(table)
                  && !manifest.emptyTables().getOrDefault(name, List.of()).contains(table))
          .forEach(table ->
              violations.add(
                  "Table %s of source \"%s\" had rows at run %s, and has 0 now."
                      .formatted(table, name, earlier.id())));
    }
    return violations;
  }

  /** Ignores a tag that no sampled user has yet: its first fill changes everyone. */
  private List<String> findLargeChanges(DiffReport sample) {
    List<String> violations = new ArrayList<>();
    for (DiffReport.KeyDiff key : sample.keys()) {
      Double limit = settings.maxChanged().get(key.name());
      double share = (double) key.changedCount() / Math.max(1, sample.rowCount());
      if (limit != null && key.storedCount() > 0 && share > limit) {
        violations.add(
            String.format(
                Locale.ROOT,
                "Tag \"%s\" would change for %.1f%% of %,d sampled users (run.max_changed allows %.1f%%).",
                key.name(),
                100 * share,
                sample.rowCount(),
                100 * limit));
      }
    }
    return violations;
  }

  private static void throwIfAny(List<String> violations) {
    if (!violations.isEmpty()) {
      throw new Failure(
          "the load guard refused these tables, and no tag was written from them.\n"
              + String.join("\n", violations)
              + "\nFix the load and rerun the command. If the data is correct, use `retag run --force` once, or force=true in the job parameter.");
    }
  }
}
