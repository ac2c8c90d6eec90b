package io.retag.application.tagging;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.retag.application.pipeline.Batch;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The difference between a batch's computed and stored tags.
 *
 * @param userCount excludes users outside the population
 * @param values user counts per computed value
 * @param endIndex the batch index after these users
 * @param resumeKey the first key after these users; null if they end the task
 */
public record TagDiff(
    long userCount,
    List<Patch> patches,
    List<Rejection> rejections,
    TagHistograms values,
    int endIndex,
    @Nullable UserKey resumeKey) {
  /** A transaction locks its rows against the application until it ends. */
  public static final int MAX_PATCHES_PER_TRANSACTION = 2_000;

  public static TagDiff of(Batch batch) {
    return of(batch, 0, Integer.MAX_VALUE);
  }

  /** The batch in key order, cut into pieces that each make a short transaction. */
  public static List<TagDiff> splitIntoTransactions(Batch batch) {
    List<TagDiff> diffs = new ArrayList<>();
    for (int from = 0; ; ) {
      TagDiff diff = of(batch, from, MAX_PATCHES_PER_TRANSACTION);
      diffs.add(diff);
      if (Objects.equals(diff.resumeKey, batch.getResumeKey())) {
        return diffs;
      }
      from = diff.endIndex;
    }
  }

  private static TagDiff of(Batch batch, int from, int maxPatchCount) {
    TagDiffBuilder builder = new TagDiffBuilder(batch);
    int slot = from;
    for (;
        slot < batch.getPage().users().size()
            && builder.getPatchCount() <= maxPatchCount - Batch.GROUP_SIZE;
        slot = batch.findGroupEnd(slot)) {
      builder.addUsers(slot, batch.findGroupEnd(slot));
    }
    return builder.build(slot);
  }

  /** Returns the user count of each change, indexed like {@code names}. */
  public static TagHistograms countTransitions(List<UserChange> users, List<String> names) {
    Map<ValueChange, long[]> counts = new HashMap<>();
    users.forEach(user ->
        user.changes().forEach(change -> counts.computeIfAbsent(change, _ -> new long[1])[0]++));
    Map<String, Integer> indexes =
        IntStream.range(0, names.size()).boxed().collect(toMap(names::get, index -> index));
    TagHistograms transitions = new TagHistograms(names.size());
    counts.forEach((change, count) ->
        transitions.add(
            requireNonNull(indexes.get(change.name())),
            change.oldValue(),
            change.newValue(),
            count[0]));
    return transitions;
  }
}
