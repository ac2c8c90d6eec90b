package io.retag.application.tagging;

import io.retag.application.port.RunRepository;
import io.retag.application.port.StatisticsChunk;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunState;
import io.retag.domain.statistics.TagHistograms;
import java.util.ArrayList;
import java.util.List;

/** A run's user counts per tag value and per transition, indexed by the manifest's keys. */
public record RunStatistics(TagHistograms values, TagHistograms changes) {
  public static RunStatistics load(RunRepository runs, Run run) {
    return new RunStatistics(
        read(runs, run, StatisticsChunk.VALUES), read(runs, run, StatisticsChunk.CHANGES));
  }

  private static TagHistograms read(RunRepository runs, Run run, String kind) {
    TagHistograms histograms = new TagHistograms(run.manifest().ownedKeys().size());

    runs.readStatistics(run.number(), getStoredKind(run, kind), histograms::addChunk);
    return histograms;
  }

  public static ReadCounts loadReadCounts(RunRepository runs, Run run) {
    List<ReadCounts> counts = new ArrayList<>();
    runs.readStatistics(
        run.number(),
        getStoredKind(run, StatisticsChunk.READS),
        chunk -> counts.add(ReadCounts.decode(chunk)));
    return counts.stream().reduce(ReadCounts.NONE, ReadCounts::plus);
  }

  private static String getStoredKind(Run run, String kind) {
    return run.state() == RunState.SUCCEEDED ? StatisticsChunk.getMergedKind(kind) : kind;
  }

  public List<StatisticsChunk> toMergedChunks(ReadCounts readCounts) {
    List<StatisticsChunk> chunks =
        new ArrayList<>(
            StatisticsChunk.listOf(
                StatisticsChunk.getMergedKind(StatisticsChunk.VALUES), values.toChunks()));
    chunks.addAll(
        StatisticsChunk.listOf(
            StatisticsChunk.getMergedKind(StatisticsChunk.CHANGES), changes.toChunks()));
    chunks.add(
        new StatisticsChunk(
            StatisticsChunk.getMergedKind(StatisticsChunk.READS), readCounts.encode()));
    return chunks;
  }
}
