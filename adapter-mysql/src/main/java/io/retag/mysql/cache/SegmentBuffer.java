package io.retag.mysql.cache;

import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.ValueDictionary;
import io.retag.mysql.key.BlockLocator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects one segment's rows by block of users. Not thread-safe. */
final class SegmentBuffer {
  private static final int INITIAL_ROW_COUNT = 4;
  private static final int BYTES_PER_BLOCK = 120;

  private static final class BlockRows {
    long[] values = new long[0];
    int length;
  }

  private final BlockFormat format;
  private final BlockLocator locator;
  private final long asOfDay;
  private final int firstInputColumn;
  private final int columnCount;
  private final List<ValueDictionary> dictionaries;
  private @Nullable BlockRows[] rowsByBlockId = new BlockRows[0];
  private long rowBytes;
  private int minAge = Integer.MAX_VALUE;
  private long oldestTime = Long.MAX_VALUE;
  private @Nullable BigDecimal oldestId;

  SegmentBuffer(BlockFormat format, BlockLocator locator, long asOfDay) {
    this.format = format;
    this.locator = locator;
    this.asOfDay = asOfDay;
    this.firstInputColumn = format.getFirstInputColumn();
    this.columnCount = firstInputColumn + format.types().size();
    this.dictionaries = format.types().stream().map(ValueDictionary::new).toList();
  }

  /** The last column of {@code chunk} is the primary key. */
  void add(EventChunk chunk) {
    for (int row = 0; row < chunk.size(); row++) {
      BlockRows block =
          getRowsWithCapacity(locator.findBlockId(chunk.getKey(row), chunk.getKeyHighBits(row)));
      format.copyFixedColumns(chunk, row, asOfDay, block.values, block.length);
      for (int input = 0; input < dictionaries.size(); input++) {
        block.values[block.length + firstInputColumn + input] =
            dictionaries.get(input).encode(chunk.getColumn(input), row);
      }
      block.length += columnCount;
      minAge = Math.min(minAge, chunk.getAge(row));
      // A row just outside the window has no values.
      if (chunk.getTime(row) < oldestTime
          && chunk.getColumn(dictionaries.size()).getNullableValue(row) instanceof BigDecimal id) {
        oldestTime = chunk.getTime(row);
        oldestId = id;
      }
    }
  }

  private BlockRows getRowsWithCapacity(int blockId) {
    if (blockId >= rowsByBlockId.length) {
      rowsByBlockId = Arrays.copyOf(rowsByBlockId, 2 * blockId + 1);
    }
    BlockRows block = rowsByBlockId[blockId];
    if (block == null) {
      block = new BlockRows();
      rowsByBlockId[blockId] = block;
      rowBytes += BYTES_PER_BLOCK;
    }
    if (block.length == block.values.length) {
      int addedLength = Math.max(INITIAL_ROW_COUNT, block.length / columnCount / 3) * columnCount;
      block.values = Arrays.copyOf(block.values, block.length + addedLength);
      rowBytes += (long) Long.BYTES * addedLength;
    }
    return block;
  }

  long getEstimatedBytes() {
    return rowBytes + dictionaries.stream().mapToLong(ValueDictionary::getEstimatedBytes).sum();
  }

  /** Returns the age of the newest row, or {@link Integer#MAX_VALUE}. */
  int getMinAge() {
    return minAge;
  }

  Optional<BigInteger> findOldestId() {
    return Optional.ofNullable(oldestId).map(BigDecimal::toBigIntegerExact);
  }

  /** Returns the encoded blocks by id, and frees the rows. */
  SortedMap<Integer, byte[]> encodeBlocks() {
    SortedMap<Integer, byte[]> blocks = new TreeMap<>();
    for (int blockId = 0; blockId < rowsByBlockId.length; blockId++) {
      BlockRows block = rowsByBlockId[blockId];
      if (block != null) {
        blocks.put(blockId, format.encode(block.values, block.length / columnCount, dictionaries));
        rowsByBlockId[blockId] = null;
      }
    }
    return blocks;
  }
}
