package io.retag.mysql.cache;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.retag.domain.cache.Segment;
import io.retag.domain.cache.SegmentPlanner;
import io.retag.domain.cache.TableEvidence;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.mysql.catalog.TableIdentityReader;
import io.retag.mysql.source.SegmentedTable;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a source table for {@link SegmentPlanner}. Not thread-safe. */
final class MysqlTableEvidence implements TableEvidence {
  /** Few enough that blocks are large, and enough that the open segments are a small share. */
  private static final int SEGMENTS_PER_TABLE = 48;

  private static final int MIN_SEGMENT_ROW_COUNT = 250;
  private static final int MAX_SEGMENT_ROW_COUNT = 800_000;
  private static final int MIN_ROWS_PER_BLOCK = 64;

  private final SegmentedTable table;
  private final SourceProjection projection;
  private final TableIdentityReader identities;
  private final int blockCount;
  private int segmentRowCount;

  MysqlTableEvidence(TableCache cache, TableIdentityReader identities, int blockCount) {
    this.table = cache.table();
    this.projection = cache.format().projection();
    this.identities = identities;
    this.blockCount = blockCount;
  }

  @Override
  public String getServerId() {
    return table.getExecutor().getMetadata().instanceId();
  }

  @Override
  public String readIdentity() {
    return identities.readIdentity(table.getTable());
  }

  @Override
  public Optional<BigInteger> readMaxId() {
    return table
        .findOccupiedRange(KeyRange.ALL)
        .map(range -> ((IntegerKey) requireNonNull(range.to())).value().subtract(BigInteger.ONE));
  }

  @Override
  public Map<BigInteger, Long> readChecksums(List<BigInteger> ids) {
    return table.readProbes(projection, ids).stream()
        .collect(toMap(Segment.ProbeRow::id, Segment.ProbeRow::checksum, Long::max));
  }

  @Override
  public List<KeyRange> splitIntoSegments(KeyRange range) {
    return table.split(range, getSegmentRowCount());
  }

  /** InnoDB doubles its estimate of a long range, so this is about half a segment. */
  @Override
  public boolean fillsSegment(KeyRange range) {
    return table.estimateRowCount(range) >= getSegmentRowCount();
  }

  private int getSegmentRowCount() {
    if (segmentRowCount == 0) {
      segmentRowCount =
          Math.clamp(
              Math.max(
                  table.estimateRowCount(KeyRange.ALL) / SEGMENTS_PER_TABLE,
                  (long) MIN_ROWS_PER_BLOCK * blockCount),
              MIN_SEGMENT_ROW_COUNT,
              MAX_SEGMENT_ROW_COUNT);
    }
    return segmentRowCount;
  }
}
