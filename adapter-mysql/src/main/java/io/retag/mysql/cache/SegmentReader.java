package io.retag.mysql.cache;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.CancelledException;
import io.retag.domain.cache.Segment;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.value.VectorType;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.key.BlockLocator;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads a range of one table into a segment, and compares it with the stored one. */
record SegmentReader(
    SqlExecutor main,
    TableCache cache,
    CacheMapper.CacheRow row,
    BlockLocator locator,
    long asOfDay) {
  private static final int CHUNK_ROW_COUNT = 2_000;
  private static final int CHUNK_TEXT_BYTES = 256 << 10;
  private static final int MAX_FRAGMENT_BYTES = 256 << 10;

  private static final class MemoryLimitExceededException extends RuntimeException {}

  /** Halves {@code range} until its rows fit in {@code maxBytes}. */
  SegmentWrite read(KeyRange range, long maxBytes, Runnable keepAlive, Runnable beforeStatement) {
    Segment stored =
        main.execute(session ->
                Optional.ofNullable(
                    session.getMapper(CacheMapper.class).selectSegment(row.id(), range.from())))
            .map(CacheMapper.SegmentRow::toSegment)
            .orElse(null);
    for (KeyRange part = range; ; ) {
      KeyRange occupied = cache.table().findOccupiedRange(part).orElse(null);
      BigInteger halfWidth =
          occupied == null ? BigInteger.ZERO : occupied.getWidth().orElseThrow().shiftRight(1);
      // Before the rows, so that a change between the two shows in the next run.
      List<Segment.ProbeRow> probes =
          occupied == null
              ? List.of()
              : cache.table().sampleRows(cache.format().projection(), occupied);
      long windowDay =
          stored == null
              ? asOfDay
              : stored.chooseWindowDay(asOfDay, cache.format().projection().getWindowDays());
      SegmentBuffer buffer = new SegmentBuffer(cache.format(), locator, asOfDay);
      EventChunk chunk =
          createChunk(buffer, halfWidth.signum() == 0 ? Long.MAX_VALUE : maxBytes, keepAlive);
      try {
        cache
            .table()
            .readRange(
                cache.format().projection().extendWindows((int) (asOfDay - windowDay)),
                part,
                chunk,
                beforeStatement);
      } catch (MemoryLimitExceededException _) {
        part =
            part.endingBefore(
                ((IntegerKey) requireNonNull(requireNonNull(occupied).from())).plus(halfWidth));
        continue;
      }
      boolean open = isOpen(part, buffer, chunk);
      SortedMap<Integer, List<byte[]>> fragments = splitBlocks(buffer);
      Segment.CopyState copy =
          new Segment.CopyState(
              asOfDay,
              windowDay,
              asOfDay - buffer.getMinAge(),
              row.toCachedTable().runCount(),
              open ? probes : prependOldestRow(probes, buffer),
              fragments.values().stream().mapToInt(List::size).sum());
      Segment segment =
          new Segment(
              stored == null ? 0 : stored.id(),
              part,
              open ? Segment.Status.OPEN : Segment.Status.CLOSED,
              copy);
      return SegmentWrite.compare(
          main,
          row.id(),
          stored,
          segment,
          fragments,
          chunk.getDrainedRowCount(),
          part.equals(range) ? null : part.to());
    }
  }

  private EventChunk createChunk(SegmentBuffer buffer, long maxBytes, Runnable keepAlive) {
    List<VectorType> types =
        Stream.concat(cache.format().types().stream(), Stream.of(VectorType.INTEGER)).toList();
    return new EventChunk(
        types,
        CHUNK_ROW_COUNT,
        CHUNK_TEXT_BYTES,
        rows -> {
          CancelledException.throwIfInterrupted();
          keepAlive.run();
          buffer.add(rows);
          if (buffer.getEstimatedBytes() > maxBytes) {
            throw new MemoryLimitExceededException();
          }
        });
  }

  private boolean isOpen(KeyRange range, SegmentBuffer buffer, EventChunk chunk) {
    int recentDays = cache.lookbackDays() + 1;
    int windowDays = cache.format().projection().getWindowDays();
    boolean mayOmitRecentRows =
        cache.table().hasFilter()
            || chunk.hasSkippedRows()
            || (windowDays > 0 && windowDays < recentDays);
    return row.toCachedTable().isRecentlyAppended(range)
        || buffer.getMinAge() <= recentDays
        || (mayOmitRecentRows && cache.table().hasTimeWithin(range, recentDays));
  }

  /** If the oldest row has been deleted already, its probe fails in the next plan. */
  private List<Segment.ProbeRow> prependOldestRow(
      List<Segment.ProbeRow> probes, SegmentBuffer buffer) {
    Stream<Segment.ProbeRow> oldest =
        buffer.findOldestId().stream()
            .map(id ->
                probes.stream()
                    .filter(probe -> probe.id().equals(id))
                    .findFirst()
                    .or(() ->
                        cache.table().readProbes(cache.format().projection(), List.of(id)).stream()
                            .findFirst())
                    .orElse(new Segment.ProbeRow(id, -1)));
    return Stream.concat(oldest, probes.stream()).distinct().toList();
  }

  private SortedMap<Integer, List<byte[]>> splitBlocks(SegmentBuffer buffer) {
    int maxLength = Math.clamp(main.getMetadata().maxAllowedPacket() / 3, 1, MAX_FRAGMENT_BYTES);
    SortedMap<Integer, List<byte[]>> fragments = new TreeMap<>();
    // Removed one at a time, so that the segment is never in memory twice.
    SortedMap<Integer, byte[]> blocks = buffer.encodeBlocks();
    for (var block = blocks.pollFirstEntry(); block != null; block = blocks.pollFirstEntry()) {
      fragments.put(block.getKey(), Fragments.split(block.getValue(), maxLength));
    }
    return fragments;
  }
}
