package io.retag.application.pipeline;

import io.retag.application.port.EventSource;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.FeatureAggregator;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.value.VectorType;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;

/** How one source is read. */
public record SourceReadPlan(
    EventSource source,
    SourceProjection projection,
    List<VectorType> types,
    EventSource.Indexing indexing,
    LocalDate asOf) {

  /** Reading every row through a non-covering index costs about this many scans. */
  private static final int LOOKUP_TO_SCAN_COST_RATIO = 15;

  private static final int MIN_TEXT_BYTES = 256 << 10;

  static SourceReadPlan of(EventSource source, List<Feature> features, LocalDate asOf) {
    SourceProjection projection = SourceProjection.of(features);
    List<VectorType> types = projection.inputs().stream().map(source::getType).toList();
    return new SourceReadPlan(source, projection, types, source.getIndexing(projection), asOf);
  }

  /** Whether a scan is the cheaper way to read the rows of so many users. */
  public boolean prefersScan(long users, long totalUserCount) {
    return indexing != EventSource.Indexing.CACHED
        && switch (source.getSource().read()) {
          case INDEX -> false;
          case SCAN -> true;
          case AUTO ->
              switch (indexing) {
                case CACHED, COVERING, RANGES_ONLY -> false;
                case PARTIAL -> users * LOOKUP_TO_SCAN_COST_RATIO >= totalUserCount;
                case NONE -> true;
              };
        };
  }

  FeatureAggregator createAggregator(UserKeyIndex users) {
    return new FeatureAggregator(projection, types, users, asOf);
  }

  EventChunk createChunk(int bytes, Consumer<EventChunk> drain) {
    if (source.getSource().join() != null) {
      return new EventChunk(types, EventSource.MAX_JOIN_STEP_ROWS + 1, Long.MAX_VALUE, drain);
    }
    return new EventChunk(
        types,
        Math.max(256, bytes / EventChunk.estimateBytesPerRow(types.size())),
        Math.max(MIN_TEXT_BYTES, bytes / 3 * 2),
        drain);
  }
}
