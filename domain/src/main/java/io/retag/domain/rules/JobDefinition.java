package io.retag.domain.rules;

import io.retag.domain.expression.TagRules;
import io.retag.domain.feature.Feature;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetValue;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of the configuration that determines a user's tags.
 *
 * @param zone the zone whose midnight begins a day
 */
public record JobDefinition(
    String job,
    ZoneId zone,
    List<Target> targets,
    @Nullable Population population,
    List<Source> sources,
    List<Feature> features,
    TagRules tags) {

  /** Returns a job that computes nothing, for commands that need only its name or its targets. */
  public static JobDefinition withoutRules(
      String job, ZoneId zone, List<Target> targets, @Nullable Population population) {
    return new JobDefinition(
        job, zone, targets, population, List.of(), List.of(), new TagRules(Map.of(), Set.of()));
  }

  public Source getSource(String name) {
    return sources.stream().filter(source -> source.name().equals(name)).findAny().orElseThrow();
  }

  public List<Feature> getFeatures(Source source) {
    return features.stream().filter(feature -> feature.source().equals(source.name())).toList();
  }

  /**
   * The values that retag writes or removes: those that a tag computes, then the retired JSON keys.
   */
  public List<TargetValue> getOwnedValues() {
    return listOwnedValues(targets);
  }

  public static List<TargetValue> listOwnedValues(List<Target> targets) {
    return targets.stream()
        .flatMap(target -> target.values().stream())
        .sorted(Comparator.comparing(value -> value.tag() == null))
        .toList();
  }

  public List<String> getOwnedKeys() {
    return getOwnedValues().stream().map(TargetValue::name).toList();
  }

  public Map<String, Integer> getSlotByName() {
    Map<String, Integer> slots = new HashMap<>();
    getOwnedKeys().forEach(name -> slots.put(name, slots.size()));
    return slots;
  }

  /** The names of the values that a tag computes. */
  public List<String> getStoredKeys() {
    return getOwnedKeys().subList(0, tags.getStoredTags().size());
  }

  /** Returns each target's indexes in {@link #getOwnedValues}. */
  public List<int[]> getSlotsByTarget() {
    List<TargetValue> values = getOwnedValues();
    return targets.stream()
        .map(target -> target.values().stream().mapToInt(values::indexOf).toArray())
        .toList();
  }

  /**
   * Returns a hash of every field that affects tag values, independent of the file's order and
   * formatting.
   */
  public String computeFingerprint() {
    return RulesFingerprint.compute(this);
  }
}
