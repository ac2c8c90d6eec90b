package io.retag.application.port;

import io.retag.domain.run.ReadCounts;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Bytes stored with a run, by kind: a batch's counts, which commit with its checkpoint, or data of
 * the whole run.
 */
@SuppressWarnings("ArrayRecordComponent")
public record StatisticsChunk(String kind, byte[] data) {
  /** Users per computed value. Dropped when a shard is done again. */
  public static final String VALUES = "values";

  /** Users per written change. Kept when a shard is done again, as the writes are. */
  public static final String CHANGES = "changes";

  /** A {@link ReadCounts}. Kept when a shard is done again. */
  public static final String READS = "reads";

  /** Fits a max_allowed_packet of 16 KB after escaping. */
  private static final int MAX_CHUNK_BYTES = 6_000;

  /** Returns chunks whose concatenation is {@code bytes}. */
  public static List<StatisticsChunk> split(String kind, byte[] bytes) {
    return IntStream.iterate(0, start -> start < bytes.length, start -> start + MAX_CHUNK_BYTES)
        .mapToObj(start ->
            new StatisticsChunk(
                kind,
                Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + MAX_CHUNK_BYTES))))
        .toList();
  }

  /** The kind of the values behind the run's nth percentile sample. */
  public static String getSampleKind(int number) {
    return "sample." + number;
  }

  /** The kind under which a succeeded run's chunks of {@code kind} are stored, merged. */
  public static String getMergedKind(String kind) {
    return "run." + kind;
  }

  public static List<StatisticsChunk> listOf(String kind, List<byte[]> data) {
    return data.stream().map(bytes -> new StatisticsChunk(kind, bytes)).toList();
  }
}
