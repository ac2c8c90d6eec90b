package io.retag.application.explain;

import static java.util.Objects.requireNonNull;

import io.retag.application.history.HistoryService;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.pipeline.Batch;
import io.retag.application.pipeline.BatchReader;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.planning.JobCalendar;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.BoundTables;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.TableBinder;
import io.retag.application.settings.RunSettings;
import io.retag.domain.expression.TagExplanation;
import io.retag.domain.feature.Feature;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.run.Run;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Computes one user's features and tags, with the reason for each tag. */
public record ExplainService(
    JobDefinition job,
    RunSettings settings,
    JobCalendar calendar,
    RunRepository runs,
    TableBinder binder,
    ShardPlanner planner,
    LocalPipelineRunner runner,
    HistoryService history,
    MemoryBudget memory) {
  /** A null date is today. */
  public UserExplanation explain(@Nullable LocalDate date, String key) {
    LocalDate asOf = calendar.resolveAsOf(date);
    BoundTables tables = binder.bind(asOf, Map.of());
    UserKey user = tables.users().parseKey(key);
    List<String> notes = new ArrayList<>();
    Map<String, BigDecimal> thresholds = findThresholds(asOf, tables, notes);
    ExecutionPlan plan = ExecutionPlan.forAllFeatures(job, tables, thresholds);
    Batch batch = new BatchReader(plan, memory).read(KeyRange.inclusive(user, user), 1);
    if (batch.getPage().users().size() == 0) {
      throw new Failure("user %s is not in %s.".formatted(user, describePopulation()));
    }

    String rejectionReason = batch.getRejectionReason(0);
    if (rejectionReason != null) {
      throw new Failure("user %s is rejected: %s.".formatted(user, rejectionReason));
    }

    Batch.FeatureRows row = batch.loadFeatures(0, 1);
    boolean member = row.slots().length > 0;
    Map<String, @Nullable Object> features = new LinkedHashMap<>();
    for (Feature feature : member ? job.features() : List.<Feature>of()) {
      Object value =
          row.features().get(plan.features().indexOf(feature.name())).getNullableValue(0);
      features.put(feature.name(), value == null ? null : Values.toStoredForm(value));
    }
    StoredTags stored = batch.getPage().stored().getFirst();
    if (!member) {
      notes.add("The user is outside the population, so a run removes retag's keys and ids.");
    } else if (stored.lacksRow()) {
      notes.add("The user has no row in the target yet. A run adds it.");
    }
    if (stored.getRejectionReason() != null) {
      notes.add("A run rejects this user: %s.".formatted(stored.getRejectionReason()));
    }
    List<TagExplanation> tags = member ? explainTags(plan, row.features(), notes) : List.of();
    return new UserExplanation(
        user,
        asOf,
        features,
        tags,
        mapByKey(stored),
        thresholds,
        history.readHistory(batch.getPage().users().getKey(0), tables.users()),
        notes);
  }

  /** Gives each stored value in the form of its target. */
  private List<TagExplanation> explainTags(
      ExecutionPlan plan, List<ColumnVector> features, List<String> notes) {
    Map<String, TagExplanation> tags = new LinkedHashMap<>();
    plan.program().explain(features).forEach(tag -> tags.put(tag.tag(), tag));
    List<String> names = job.getStoredKeys();
    List<ColumnVector> values = plan.program().evaluate(features, 1);
    for (int slot = 0; slot < values.size(); slot++) {
      Object value =
          plan.tables().formats().get(slot).convert(values.get(slot).getNullableValue(0));
      TagExplanation computed = requireNonNull(tags.get(job.tags().getStoredTags().get(slot)));
      if (value instanceof ValueFormat.Unfit(String reason)) {
        notes.add("A run rejects this user: %s.".formatted(reason));
      } else if (value != ValueFormat.Unmodified.VALUE) {
        tags.put(names.get(slot), new TagExplanation(names.get(slot), value, computed.reason()));
      }
    }
    return List.copyOf(tags.values());
  }

  private String describePopulation() {
    Population population = job.population();
    return population != null
        ? "the population (table " + population.table() + " and its where), nor in the target"
        : "table "
            + job.targets().getFirst().rows().table()
            + ". Only its rows are tagged, unless a population is set";
  }

  private Map<String, Object> mapByKey(StoredTags stored) {
    Map<String, Object> values = new LinkedHashMap<>();
    List<String> keys = job.getOwnedKeys();
    for (int index = 0; index < keys.size(); index++) {
      Object value = stored.get(index);
      if (value != null && value != ValueFormat.Unmodified.VALUE) {
        values.put(keys.get(index), value);
      }
    }
    return values;
  }

  /** Prefers the percentiles of a run with the same date and rules to an estimate. */
  private Map<String, BigDecimal> findThresholds(
      LocalDate asOf, BoundTables tables, List<String> notes) {
    if (job.tags().getPercentiles().isEmpty()) {
      return Map.of();
    }
    String fingerprint = job.computeFingerprint();
    for (Run run : runs.findRecent(job.job(), settings.retainedRunCount())) {
      if (run.id().asOf().equals(asOf)
          && run.phase() == RunPhase.TAGS
          && run.manifest().fingerprint().equals(fingerprint)) {
        return run.thresholds();
      }
    }
    UserSelection sample =
        UserSelection.sample(
            tables.users(),
            planner.planOrReuseLatest(tables.users()),
            UserSelection.DEFAULT_SAMPLE_SIZE);
    if (!sample.includesAllUsers()) {
      notes.add(
          "No run has these rules and this date, so the percentiles are estimated from a sample.");
    }
    return runner.computeThresholds(tables, sample, () -> {});
  }
}
