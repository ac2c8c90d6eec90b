package io.retag.domain.statistics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** User counts per value transition, for each of a run's owned keys. Not thread-safe. */
public final class TagHistograms {
  private final TransitionCounts[] countsByTag;

  public TagHistograms(int tagCount) {
    countsByTag =
        Stream.generate(TransitionCounts::new).limit(tagCount).toArray(TransitionCounts[]::new);
  }

  public void add(int tagIndex, @Nullable Object from, @Nullable Object to, long userCount) {
    TransitionCounts counts = countsByTag[tagIndex];
    counts.add(
        counts.isCoarse()
            ? new ValueTransition(Bucket.ofCoarse(from), Bucket.ofCoarse(to))
            : new ValueTransition(Bucket.of(from), Bucket.of(to)),
        userCount);
  }

  /** Returns the user counts, sorted by transition. */
  public SortedMap<ValueTransition, Long> getTransitionCounts(int tagIndex) {
    return new TreeMap<>(countsByTag[tagIndex].getBoundedCounts());
  }

  public long getTotalCount(int tagIndex) {
    return countsByTag[tagIndex].getBoundedCounts().values().stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /** For a histogram of values rather than changes: returns the user counts, sorted by value. */
  public Map<Bucket, Long> getValueCounts(int tagIndex) {
    Map<Bucket, Long> values = new LinkedHashMap<>();
    getTransitionCounts(tagIndex)
        .forEach((transition, userCount) -> values.put(transition.to(), userCount));
    return values;
  }

  public List<byte[]> toChunks() {
    return toChunks(IntStream.range(0, countsByTag.length).toArray());
  }

  /**
   * Encodes tag {@code i} under {@code storedIndexes[i]}. The format is persisted, so every later
   * release must decode it.
   */
  public List<byte[]> toChunks(int[] storedIndexes) {
    ChunkEncoder encoder = new ChunkEncoder();
    for (int tagIndex = 0; tagIndex < countsByTag.length; tagIndex++) {
      for (Map.Entry<ValueTransition, Long> entry :
          countsByTag[tagIndex].getBoundedCounts().entrySet()) {
        ByteBuffer out =
            encoder
                .beginEntry()
                .putShort((short) storedIndexes[tagIndex])
                .put((byte) (countsByTag[tagIndex].isCoarse() ? 1 : 0));
        writeBucket(out, entry.getKey().from());
        writeBucket(out, entry.getKey().to());
        out.putLong(entry.getValue());
      }
    }
    return encoder.finish();
  }

  public void addChunk(byte[] chunk) {
    for (ByteBuffer in = ByteBuffer.wrap(chunk); in.hasRemaining(); ) {
      TransitionCounts counts = countsByTag[in.getShort()];
      if (in.get() == 1) {
        counts.coarsen();
      }
      counts.add(new ValueTransition(readBucket(in), readBucket(in)), in.getLong());
    }
  }

  private static void writeBucket(ByteBuffer out, Bucket bucket) {
    ChunkEncoder.putBytes(out, bucket.kind().name().getBytes(UTF_8));
    ChunkEncoder.putBytes(out, bucket.text().getBytes(UTF_8));
  }

  private static Bucket readBucket(ByteBuffer in) {
    Bucket.Kind kind = Bucket.Kind.valueOf(new String(ChunkEncoder.getBytes(in), UTF_8));
    return new Bucket(kind, new String(ChunkEncoder.getBytes(in), UTF_8));
  }
}
