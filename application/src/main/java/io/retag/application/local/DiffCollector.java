package io.retag.application.local;

import io.retag.application.pipeline.Batch;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.UserPage;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.shard.Counts;
import io.retag.domain.statistics.Bucket;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.statistics.ValueTransition;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Accumulates batches into a {@link DiffReport}. */
final class DiffCollector {
  private static final int MAX_EXAMPLE_COUNT = 3;
  private static final int MAX_TRANSITIONS_WITH_EXAMPLES = 2_000;

  private final List<String> keys;
  private final List<ValueFormat> formats;
  private final TagHistograms values;
  private final TagHistograms changes;
  private final long[] storedBefore;
  private final List<Map<ValueTransition, List<UserKey>>> examples = new ArrayList<>();
  private Counts counts = Counts.NONE;
  private long rowCount;

  DiffCollector(JobDefinition job, List<ValueFormat> formats) {
    this.formats = formats;
    keys = job.getOwnedKeys();
    values = new TagHistograms(keys.size());
    changes = new TagHistograms(keys.size());
    storedBefore = new long[keys.size()];
    keys.forEach(key -> examples.add(new HashMap<>()));
  }

  void add(Batch batch) {
    TagDiff diff = TagDiff.of(batch);
    merge(
        batch.getPage(),
        diff,
        TagDiff.countTransitions(
            diff.patches().stream().map(patch -> UserChange.of(patch, keys)).toList(), keys));
  }

  private synchronized void merge(UserPage page, TagDiff diff, TagHistograms batchChanges) {
    counts =
        counts.plus(new Counts(diff.userCount(), diff.patches().size(), diff.rejections().size()));
    rowCount += page.users().size();
    diff.values().toChunks().forEach(values::addChunk);
    batchChanges.toChunks().forEach(changes::addChunk);
    for (int key = 0; key < keys.size(); key++) {
      for (StoredTags stored : page.stored()) {
        storedBefore[key] += stored.get(key) == null || isUnsetId(key, stored) ? 0 : 1;
      }
      collectExamples(key, diff.patches());
    }
  }

  /** A new id is false for everyone, as a new tag is absent. */
  private boolean isUnsetId(int key, StoredTags stored) {
    return formats.get(key).equals(ValueFormat.MEMBERSHIP)
        && !(stored.get(key) instanceof Boolean hasId && hasId);
  }

  private void collectExamples(int key, List<Patch> patches) {
    Map<ValueTransition, List<UserKey>> known = examples.get(key);
    for (Patch patch : patches) {
      if (patch.isChanged(key) && known.size() < MAX_TRANSITIONS_WITH_EXAMPLES) {
        ValueTransition transition =
            new ValueTransition(
                Bucket.of(patch.getOldValue(key)), Bucket.of(patch.getNewValue(key)));
        List<UserKey> users = known.computeIfAbsent(transition, _ -> new ArrayList<>());
        if (users.size() < MAX_EXAMPLE_COUNT) {
          users.add(patch.getUser());
        }
      }
    }
  }

  synchronized DiffReport finish(UserSelection selection, Map<String, BigDecimal> thresholds) {
    List<DiffReport.KeyDiff> compared =
        IntStream.range(0, keys.size()).mapToObj(this::createKeyDiff).toList();
    return new DiffReport(
        selection.includesAllUsers(),
        selection.totalUserCount(),
        rowCount,
        counts,
        thresholds,
        compared);
  }

  private DiffReport.KeyDiff createKeyDiff(int key) {
    List<DiffReport.Change> transitions = new ArrayList<>();
    changes
        .getTransitionCounts(key)
        .forEach((transition, users) ->
            transitions.add(
                new DiffReport.Change(
                    transition.from(), transition.to(), users, getExamples(key, transition))));
    transitions.sort(Comparator.comparingLong(DiffReport.Change::userCount).reversed());
    return new DiffReport.KeyDiff(
        keys.get(key),
        storedBefore[key],
        changes.getTotalCount(key),
        values.getValueCounts(key),
        transitions);
  }

  private List<UserKey> getExamples(int key, ValueTransition transition) {
    return examples.get(key).entrySet().stream()
        .filter(
            seen -> seen.getKey().equals(transition) || seen.getKey().coarsen().equals(transition))
        .flatMap(seen -> seen.getValue().stream())
        .sorted(UserKey.INTEGER_ORDER)
        .limit(MAX_EXAMPLE_COUNT)
        .toList();
  }
}
