package io.retag.mysql.cache;

import static java.util.stream.Collectors.groupingBy;

import com.dynatrace.hash4j.hashing.Hashing;
import io.retag.domain.cache.Segment;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.ReadCounts;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.metadata.MysqlTransaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that replace a stored segment. Unchanged blocks are not written.
 *
 * @param segment its id is 0 if it is new
 */
record SegmentWrite(
    long cacheId,
    Segment segment,
    List<Integer> deletedBlockIds,
    SortedMap<Integer, List<byte[]>> insertedBlocks,
    ReadCounts getReadCounts,
    @Nullable UserKey getResumeKey)
    implements MysqlTransaction.StorableSegment {
  /** About the binlog of one written tag row. */
  private static final int BYTES_PER_WEIGHT = 330;

  private static final int BLOCKS_PER_DELETE = 500;

  /** Bounds the driver's copy of a statement. */
  private static final int MAX_INSERT_BYTES = 512 << 10;

  /**
   * Only the holder of the segment's shard changes its blocks, so they can be read before its
   * transaction.
   */
  static SegmentWrite compare(
      SqlExecutor main,
      long cacheId,
      @Nullable Segment stored,
      Segment segment,
      SortedMap<Integer, List<byte[]>> blocks,
      long rowCount,
      @Nullable UserKey resumeKey) {
    Map<Integer, List<Long>> storedChecksums =
        stored == null
            ? Map.of()
            : main
                .execute(session ->
                    session.getMapper(CacheMapper.class).selectChecksums(cacheId, stored.id()))
                .stream()
                .collect(
                    groupingBy(
                        CacheMapper.FragmentChecksum::blockId,
                        TreeMap::new,
                        Collectors.mapping(
                            CacheMapper.FragmentChecksum::checksum, Collectors.toList())));
    Predicate<Integer> isUnchanged =
        blockId ->
            blocks.getOrDefault(blockId, List.of()).stream()
                .map(SegmentWrite::computeChecksum)
                .toList()
                .equals(storedChecksums.get(blockId));
    List<Integer> deleted = storedChecksums.keySet().stream().filter(isUnchanged.negate()).toList();
    SortedMap<Integer, List<byte[]>> inserted = new TreeMap<>(blocks);
    inserted.keySet().removeIf(isUnchanged);
    boolean wasFinal =
        stored != null
            && stored.status() != Segment.Status.OPEN
            && stored.range().equals(segment.range())
            && stored.copy().windowDay() == segment.copy().windowDay();
    long staleCount =
        wasFinal
            ? Stream.concat(deleted.stream(), inserted.keySet().stream()).distinct().count()
            : 0;
    return new SegmentWrite(
        cacheId, segment, deleted, inserted, new ReadCounts(rowCount, 0, staleCount), resumeKey);
  }

  private static long computeChecksum(byte[] fragment) {
    return Hashing.xxh3_64().hashBytesToLong(fragment);
  }

  @Override
  public int getWriteWeight() {
    return deletedBlockIds.size()
        + insertedBlocks.values().stream()
            .flatMap(List::stream)
            .mapToInt(fragment -> Math.ceilDiv(fragment.length, BYTES_PER_WEIGHT))
            .sum();
  }

  @Override
  public boolean store(Session session) throws SQLException {
    CacheMapper mapper = session.getMapper(CacheMapper.class);
    var row =
        new CacheMapper.SegmentRow(
            segment.id(),
            segment.range().from(),
            segment.range().to(),
            segment.status(),
            CacheMapper.GSON.toJson(segment.copy()));
    if (segment.id() == 0) {
      mapper.insertSegment(cacheId, row);
      insertBlocks(session, mapper.selectInsertedId());
    } else {
      mapper.updateSegment(row);
      deletedBlockIds.stream()
          .map(String::valueOf)
          .gather(Gatherers.windowFixed(BLOCKS_PER_DELETE))
          .forEach(ids -> mapper.deleteBlocks(cacheId, segment.id(), String.join(",", ids)));
      insertBlocks(session, segment.id());
    }
    return true;
  }

  private void insertBlocks(Session session, long segmentId) throws SQLException {
    String sql =
        "INSERT INTO retag_block (cache_id, block, segment_id, fragment, checksum, data) VALUES (?, ?, ?, ?, ?, ?)";
    List<@Nullable Object[]> rows = new ArrayList<>();
    int byteCount = 0;
    for (var block : insertedBlocks.entrySet()) {
      for (int index = 0; index < block.getValue().size(); index++) {
        byte[] fragment = block.getValue().get(index);
        rows.add(
            new Object[] {
              cacheId, block.getKey(), segmentId, index, computeChecksum(fragment), fragment
            });
        byteCount += fragment.length;
        if (byteCount > MAX_INSERT_BYTES) {
          session.insertAll(sql, rows);
          rows.clear();
          byteCount = 0;
        }
      }
    }
    session.insertAll(sql, rows);
  }
}
