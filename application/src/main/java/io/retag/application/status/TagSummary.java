package io.retag.application.status;

import io.retag.domain.statistics.Bucket;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.statistics.ValueTransition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One tag's statistics in a run, reduced for display.
 *
 * @param values user counts: numbers in order, other values by frequency
 * @param transitions most frequent first
 * @param trend per run, oldest first, the user count of each of {@code values}
 */
public record TagSummary(
    String name,
    Map<Bucket, Long> values,
    long changedCount,
    Map<ValueTransition, Long> transitions,
    List<List<Long>> trend) {
  private static final int MAX_VALUE_COUNT = 12;
  private static final int MAX_NUMERIC_VALUE_COUNT = 24;
  private static final int MAX_TRANSITION_COUNT = 6;

  public static List<TagSummary> summarize(RunHistory history) {
    return history.snapshot().run().manifest().ownedKeys().stream()
        .map(key -> summarize(history, key))
        .toList();
  }

  public long countUsers() {
    return values.values().stream().mapToLong(Long::longValue).sum();
  }

  private static TagSummary summarize(RunHistory history, String name) {
    int key = history.snapshot().run().manifest().ownedKeys().indexOf(name);
    Map<Bucket, Long> all = history.statistics().values().getValueCounts(key);
    UnaryOperator<Bucket> toBin =
        all.size() > MAX_VALUE_COUNT ? Bucket::coarsen : UnaryOperator.identity();
    List<Bucket> displayedValues = selectDisplayedValues(regroup(all, toBin));
    UnaryOperator<Bucket> toDisplayedBucket =
        value -> displayedValues.contains(toBin.apply(value)) ? toBin.apply(value) : Bucket.OTHER;
    Map<Bucket, Long> counted = regroup(all, toDisplayedBucket);
    Map<Bucket, Long> values = new LinkedHashMap<>();
    Stream.concat(displayedValues.stream(), Stream.of(Bucket.OTHER))
        .filter(counted::containsKey)
        .forEach(value -> values.put(value, counted.get(value)));

    List<List<Long>> trend = new ArrayList<>();
    for (RunHistory.RunSummary summary : history.trend()) {
      int earlierIndex = summary.run().manifest().ownedKeys().indexOf(name);
      Map<Bucket, Long> users =
          earlierIndex < 0
              ? Map.of()
              : regroup(
                  summary.statistics().values().getValueCounts(earlierIndex), toDisplayedBucket);
      trend.add(values.keySet().stream().map(value -> users.getOrDefault(value, 0L)).toList());
    }

    TagHistograms changes = history.statistics().changes();
    Map<ValueTransition, Long> transitions = new LinkedHashMap<>();
    sortByFrequency(
            regroup(
                changes.getTransitionCounts(key),
                transition ->
                    new ValueTransition(
                        toBin.apply(transition.from()), toBin.apply(transition.to()))))
        .limit(MAX_TRANSITION_COUNT)
        .forEach(transition -> transitions.put(transition.getKey(), transition.getValue()));
    return new TagSummary(name, values, changes.getTotalCount(key), transitions, trend);
  }

  private static List<Bucket> selectDisplayedValues(Map<Bucket, Long> values) {
    Stream<Bucket> mostFrequent =
        sortByFrequency(values).map(Map.Entry::getKey).filter(value -> !value.equals(Bucket.OTHER));
    return values.keySet().stream().anyMatch(Bucket::isNumeric)
        ? mostFrequent.limit(MAX_NUMERIC_VALUE_COUNT).sorted().toList()
        : mostFrequent.limit(MAX_VALUE_COUNT).toList();
  }

  private static <T> Stream<Map.Entry<T, Long>> sortByFrequency(Map<T, Long> counts) {
    return counts.entrySet().stream().sorted(Map.Entry.<T, Long>comparingByValue().reversed());
  }

  private static <T extends Comparable<T>> Map<T, Long> regroup(
      Map<T, Long> counts, UnaryOperator<T> group) {
    Map<T, Long> groups = new TreeMap<>();
    counts.forEach((item, users) -> groups.merge(group.apply(item), users, Long::sum));
    return groups;
  }
}
