package io.retag.application.commit;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.EventCache;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.port.TagStore;
import io.retag.application.tagging.PercentileSamples;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.Run;
import io.retag.domain.shard.Counts;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The content of one transaction.
 *
 * @param resumeKey the first key after these users; null if they end their range
 * @param partial whether other transactions complete these users, so that the cursor must not move
 * @param segment the write of a cache shard
 * @param logPosition where the changes are logged; null if the run has no change log
 */
public record WriteSet(
    List<Patch> patches,
    @Nullable UserKey resumeKey,
    Function<TagStore.WriteResult, Summary> summarizer,
    boolean partial,
    EventCache.@Nullable SegmentCopy segment,
    ChangeLog.@Nullable Position logPosition) {
  public WriteSet(
      List<Patch> patches,
      @Nullable UserKey resumeKey,
      Function<TagStore.WriteResult, Summary> summarizer) {
    this(patches, resumeKey, summarizer, false, null, null);
  }

  /** What the transaction adds to its shard's checkpoint. */
  public record Summary(Counts counts, List<StatisticsChunk> chunks, List<Rejection> rejections) {}

  public static WriteSet of(PercentileSamples samples, @Nullable UserKey resumeKey) {
    return new WriteSet(
        List.of(),
        resumeKey,
        _ -> new Summary(new Counts(samples.userCount(), 0, 0), samples.chunks(), List.of()));
  }

  public static WriteSet of(EventCache.SegmentCopy segment) {
    return new WriteSet(
            List.of(),
            segment.getResumeKey(),
            _ -> new Summary(Counts.NONE, List.of(), List.of()),
            false,
            segment,
            null)
        .withReadCounts(segment.getReadCounts());
  }

  public static WriteSet of(
      TagDiff diff, JobDefinition job, Run run, ChangeLog.@Nullable Position logPosition) {
    // Files that list their tags in different orders share a run, so statistics use the manifest's
    // order.
    int[] keyIndexes =
        job.getOwnedKeys().stream().mapToInt(run.manifest().ownedKeys()::indexOf).toArray();
    return new WriteSet(
        diff.patches(),
        diff.resumeKey(),
        result -> {
          List<Rejection> rejections = new ArrayList<>(diff.rejections());
          rejections.addAll(result.rejected());
          TagHistograms transitions =
              TagDiff.countTransitions(result.applied(), run.manifest().ownedKeys());
          List<StatisticsChunk> chunks =
              new ArrayList<>(
                  StatisticsChunk.listOf(
                      StatisticsChunk.VALUES, diff.values().toChunks(keyIndexes)));
          chunks.addAll(StatisticsChunk.listOf(StatisticsChunk.CHANGES, transitions.toChunks()));
          return new Summary(
              new Counts(diff.userCount(), result.applied().size(), rejections.size()),
              chunks,
              rejections);
        },
        false,
        null,
        logPosition);
  }

  /** Returns this write set with {@code counts} in its checkpoint. */
  public WriteSet withReadCounts(ReadCounts counts) {
    return new WriteSet(
        patches,
        resumeKey,
        summarizer.andThen(summary -> {
          List<StatisticsChunk> chunks = new ArrayList<>(summary.chunks);
          chunks.add(new StatisticsChunk(StatisticsChunk.READS, counts.encode()));
          return new Summary(summary.counts, chunks, summary.rejections);
        }),
        partial,
        segment,
        logPosition);
  }

  /** Returns the number of rows that the throttle charges. */
  int getWriteWeight() {
    return segment == null ? patches.size() : segment.getWriteWeight();
  }

  /**
   * Returns a write set that writes {@code subset} of the patches, and does not move the cursor.
   */
  WriteSet toPartial(List<Patch> subset) {
    return new WriteSet(subset, resumeKey, summarizer, true, null, logPosition);
  }

  /** Returns the write set that ends this one after partial ones that rejected {@code rejected}. */
  WriteSet toCompletion(List<Rejection> rejected) {
    return new WriteSet(
        List.of(),
        resumeKey,
        _ -> summarizer.apply(new TagStore.WriteResult(List.of(), rejected, List.of())),
        partial,
        null,
        null);
  }
}
