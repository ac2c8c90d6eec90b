package io.retag.application.pipeline;

import static java.util.Objects.requireNonNull;

import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.FeatureAggregator;
import io.retag.domain.key.UserKeyIndex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * An aggregator per source, for the same users. It rejects a user whose distinct values exceed
 * {@code maxUserBytes}. That size only grows, so row order does not decide who is rejected. Not
 * thread-safe.
 */
final class AggregatorGroup {
  private final UserKeyIndex users;
  private final long maxUserBytes;
  private final IdentityHashMap<SourceReadPlan, FeatureAggregator> aggregatorsBySource =
      new IdentityHashMap<>();
  private final List<FeatureAggregator> aggregators = new ArrayList<>();
  private final Map<Long, String> rejectionReasons = new HashMap<>();

  AggregatorGroup(UserKeyIndex users, List<SourceReadPlan> sources, long maxUserBytes) {
    this.users = users;
    this.maxUserBytes = maxUserBytes;
    for (SourceReadPlan source : sources) {
      aggregators.add(source.createAggregator(users));
      aggregatorsBySource.put(source, aggregators.getLast());
    }
  }

  UserKeyIndex getUsers() {
    return users;
  }

  boolean hasSource(SourceReadPlan source) {
    return aggregatorsBySource.containsKey(source);
  }

  FeatureAggregator getAggregator(SourceReadPlan source) {
    return requireNonNull(aggregatorsBySource.get(source));
  }

  /** By the low bits of the key's fingerprint. */
  Map<Long, String> getRejectionReasons() {
    return rejectionReasons;
  }

  void add(SourceReadPlan source, EventChunk rows, int from, int to) {
    getAggregator(source).add(rows, from, to);
    // Half the limit, because this bound omits the features in which a user is not large.
    if (sumBytes(FeatureAggregator::getMaxLargeUserBytes) > maxUserBytes / 2) {
      findLargeUsers().forEach(this::rejectIfOversized);
    }
  }

  private void rejectIfOversized(int userIndex) {
    Map<String, Long> bytesByFeature = new TreeMap<>();
    aggregators.forEach(
        aggregator -> bytesByFeature.putAll(aggregator.getUserBytesByFeature(userIndex)));
    if (bytesByFeature.values().stream().mapToLong(Long::longValue).sum() > maxUserBytes) {
      rejectionReasons.put(
          users.getLowBits(userIndex),
          String.format(
              Locale.ROOT,
              "feature \"%s\" has too many distinct values: the memory limit for one user is %.1f MB. Increase -Xmx and any run.max_memory, or exclude the user in the source's where",
              Collections.max(bytesByFeature.entrySet(), Map.Entry.comparingByValue()).getKey(),
              maxUserBytes / (double) (1 << 20)));
      discardUsers(userIndex, userIndex + 1);
    }
  }

  /**
   * Returns the indexes of the users whose memory {@link #discardUsers} can free, in ascending
   * order.
   */
  List<Integer> findLargeUsers() {
    return aggregators.stream()
        .flatMapToInt(FeatureAggregator::streamLargeUsers)
        .distinct()
        .sorted()
        .boxed()
        .toList();
  }

  void discardUsers(int fromIndex, int toIndex) {
    aggregators.forEach(aggregator -> aggregator.discardUsers(fromIndex, toIndex));
  }

  long getEstimatedBytes() {
    return sumBytes(FeatureAggregator::getEstimatedBytes);
  }

  long getLargeUserBytes() {
    return sumBytes(FeatureAggregator::getLargeUserBytes);
  }

  private long sumBytes(ToLongFunction<FeatureAggregator> getBytes) {
    long bytes = 0;
    for (FeatureAggregator aggregator : aggregators) {
      bytes += getBytes.applyAsLong(aggregator);
    }
    return bytes;
  }
}
