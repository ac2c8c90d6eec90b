package io.retag.application.pipeline;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.BoundTables;
import io.retag.application.port.EventSource;
import io.retag.domain.expression.TagProgram;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A job, compiled for its bound tables.
 *
 * @param features every feature in row order; those that are read come first
 */
public record ExecutionPlan(
    JobDefinition job,
    BoundTables tables,
    List<SourceReadPlan> sources,
    List<String> features,
    TagProgram program,
    boolean readsStoredTags) {

  public static ExecutionPlan forTags(
      JobDefinition job, BoundTables tables, Map<String, BigDecimal> thresholds) {
    return of(job, tables, job.tags().getUsedFeatures()::contains, thresholds, true);
  }

  /** Also computes the features that no stored tag uses. */
  public static ExecutionPlan forAllFeatures(
      JobDefinition job, BoundTables tables, Map<String, BigDecimal> thresholds) {
    return of(job, tables, feature -> true, thresholds, true);
  }

  /** Reads only what the percentiles need. */
  public static ExecutionPlan forPercentiles(JobDefinition job, BoundTables tables) {
    Set<String> needed = new HashSet<>();
    job.tags().getPercentiles().forEach(percentile -> needed.addAll(percentile.featuresUsed()));
    return of(job, tables, needed::contains, Map.of(), false);
  }

  private static ExecutionPlan of(
      JobDefinition job,
      BoundTables tables,
      Predicate<String> needed,
      Map<String, BigDecimal> thresholds,
      boolean readsStoredTags) {
    List<SourceReadPlan> sources = new ArrayList<>();
    Set<String> order = new LinkedHashSet<>();
    for (EventSource source : tables.sources()) {
      List<Feature> features =
          job.getFeatures(source.getSource()).stream().filter(f -> needed.test(f.name())).toList();
      if (!features.isEmpty()) {
        sources.add(SourceReadPlan.of(source, features, tables.asOf()));
        features.forEach(feature -> order.add(feature.name()));
      }
    }
    job.features().forEach(feature -> order.add(feature.name()));
    Map<String, ValueType> types = inferFeatureTypes(job, tables);
    Mistakes.throwIfAny(job.tags().check(types));
    List<String> features = List.copyOf(order);
    TagProgram program = job.tags().compile(features, types, thresholds, tables.asOf());
    ExecutionPlan plan =
        new ExecutionPlan(job, tables, sources, features, program, readsStoredTags);
    plan.getStoredTypes();
    return plan;
  }

  /**
   * Returns each stored value's type by name, or throws {@link Mistakes} if a target cannot hold
   * its values.
   */
  public Map<String, ValueType> getStoredTypes() {
    Map<String, ValueType> tagTypes = program.getTypes();
    Map<String, ValueType> types = new HashMap<>();
    List<Mistake> errors = new ArrayList<>();
    List<String> names = job.getStoredKeys();
    for (int slot = 0; slot < names.size(); slot++) {
      try {
        types.put(
            names.get(slot),
            tables
                .formats()
                .get(slot)
                .getStoredType(requireNonNull(tagTypes.get(job.tags().getStoredTags().get(slot)))));
      } catch (Mistakes e) {
        errors.add(new Mistake("tags." + names.get(slot), names.get(slot) + " " + e.getMessage()));
      }
    }
    Mistakes.throwIfAny(errors);
    return types;
  }

  private static Map<String, ValueType> inferFeatureTypes(JobDefinition job, BoundTables tables) {
    Map<String, ValueType> types = new HashMap<>();
    for (EventSource source : tables.sources()) {
      for (Feature feature : job.getFeatures(source.getSource())) {
        ValueType argument =
            SourceProjection.getArgument(feature)
                .map(x -> source.getType(x).type())
                .orElse(ValueType.NUMBER);
        types.put(feature.name(), feature.aggregate().getResultType(argument));
      }
    }
    return types;
  }
}
