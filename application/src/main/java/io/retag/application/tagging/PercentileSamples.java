package io.retag.application.tagging;

import io.retag.application.pipeline.Batch;
import io.retag.application.port.PermanentFailure;
import io.retag.application.port.StatisticsChunk;
import io.retag.domain.expression.Percentile;
import io.retag.domain.expression.TagProgram;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.statistics.PercentileCalculator;
import io.retag.domain.statistics.SamplePosition;
import io.retag.domain.statistics.ValueFrequencies;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A batch's share of the values behind the percentiles. */
public record PercentileSamples(long userCount, List<StatisticsChunk> chunks) {

  public static PercentileSamples of(Batch batch) {
    TagProgram program = batch.getPlan().program();
    List<Percentile> sampled =
        groupBySample(batch.getPlan().job()).stream().map(same -> same.get(0)).toList();
    List<ValueFrequencies> samples =
        Stream.generate(ValueFrequencies::new).limit(sampled.size()).toList();

    long userCount = 0;
    for (int slot = 0; slot < batch.getPage().users().size(); slot++) {
      String rejectionReason = batch.getRejectionReason(slot);
      if (rejectionReason != null) {
        throw new PermanentFailure(
            "user %s cannot be part of a percentile: %s"
                .formatted(batch.getPage().users().getKey(slot), rejectionReason));
      }
    }
    for (int slot = 0; slot < batch.getPage().users().size(); slot = batch.findGroupEnd(slot)) {
      Batch.FeatureRows rows = batch.loadFeatures(slot, batch.findGroupEnd(slot));
      userCount += rows.slots().length;
      for (int sample = 0; sample < sampled.size() && rows.slots().length > 0; sample++) {
        program.evaluateSample(
            sampled.get(sample), rows.features(), rows.slots().length, samples.get(sample)::add);
      }
    }
    List<StatisticsChunk> chunks = new ArrayList<>();
    for (int sample = 0; sample < sampled.size(); sample++) {
      chunks.addAll(
          StatisticsChunk.listOf(
              StatisticsChunk.getSampleKind(sample), samples.get(sample).toChunks()));
    }
    return new PercentileSamples(userCount, chunks);
  }

  /**
   * Computes each percentile that has a value, from the chunks of {@code sampledFraction} of the
   * users.
   */
  public static Map<String, BigDecimal> computeThresholds(
      JobDefinition job,
      Function<String, PercentileCalculator.ChunkSource> chunksByKind,
      double sampledFraction) {
    Map<String, BigDecimal> thresholds = new TreeMap<>();
    List<List<Percentile>> groups = groupBySample(job);
    for (int sample = 0; sample < groups.size(); sample++) {
      PercentileCalculator calculator =
          new PercentileCalculator(chunksByKind.apply(StatisticsChunk.getSampleKind(sample)));
      Map<SamplePosition, BigDecimal> values =
          calculator.computeValues(
              groups.get(sample).stream().map(Percentile::position).toList(), sampledFraction);
      for (Percentile percentile : groups.get(sample)) {
        Optional.ofNullable(values.get(percentile.position()))
            .ifPresent(value -> thresholds.put(percentile.key(), value));
      }
    }
    return thresholds;
  }

  /** Sorted, so that processes whose files differ only in order give a sample the same number. */
  private static List<List<Percentile>> groupBySample(JobDefinition job) {
    return List.copyOf(
        job.tags().getPercentiles().stream()
            .collect(
                Collectors.groupingBy(Percentile::sampleKey, TreeMap::new, Collectors.toList()))
            .values());
  }
}
