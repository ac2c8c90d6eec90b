package io.retag.domain.feature;

import io.retag.domain.key.KeyPartitioner;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A columnar buffer of source rows. A reader sets the column values at row {@link #size()} and then
 * calls {@link #add}; a full chunk is drained to its consumer and reused. Not thread-safe.
 */
public final class EventChunk {
  private static final long DEFAULT_MAX_TEXT_BYTES = 4 << 20;
  private static final int SKIPPED_ROWS_PER_DRAIN = 1 << 18;

  final long[] keys;
  final long[] keyHighBits;
  final long[] times;
  final int[] ages;
  final ColumnVector[] columns;

  // Scratch arrays for aggregation, allocated per chunk because aggregators far outnumber chunks.
  final int[] rowOrder;
  final int[] userIndexes;
  final int[] selectedRows;

  private final Consumer<EventChunk> consumer;
  private final long maxTextBytes;
  private int size;
  private long textBytes;
  private long drainedRowCount;
  private long skippedRowCount;

  public EventChunk(List<VectorType> types, int capacity, Consumer<EventChunk> consumer) {
    this(types, capacity, DEFAULT_MAX_TEXT_BYTES, consumer);
  }

  public EventChunk(
      List<VectorType> types, int capacity, long maxTextBytes, Consumer<EventChunk> consumer) {
    this.consumer = consumer;
    this.maxTextBytes = maxTextBytes;
    keys = new long[capacity];
    keyHighBits = new long[capacity];
    times = new long[capacity];
    ages = new int[capacity];
    columns =
        types.stream().map(type -> new ColumnVector(type, capacity)).toArray(ColumnVector[]::new);
    rowOrder = IntStream.range(0, capacity).toArray();
    userIndexes = new int[capacity];
    selectedRows = new int[capacity];
  }

  public static int estimateBytesPerRow(int columns) {
    return 40 + 12 * columns;
  }

  public int size() {
    return size;
  }

  public ColumnVector getColumn(int index) {
    return columns[index];
  }

  public long getKey(int row) {
    return keys[row];
  }

  public long getKeyHighBits(int row) {
    return keyHighBits[row];
  }

  public long getTime(int row) {
    return times[row];
  }

  public int getAge(int row) {
    return ages[row];
  }

  /** Records text bytes allocated for this chunk, so that long values trigger an early drain. */
  public void addTextBytes(int bytes) {
    textBytes += bytes;
  }

  /**
   * Completes a row.
   *
   * @param key the low bits of the key's fingerprint
   * @param time the sort key of the source's events
   * @param age days before the as-of date, at least 0
   */
  public void add(long key, long highBits, long time, int age) {
    keys[size] = key;
    keyHighBits[size] = highBits;
    times[size] = time;
    ages[size] = age;
    if (++size == keys.length || textBytes > maxTextBytes) {
      drain();
    }
  }

  /**
   * Skips a row. Drains the chunk every {@code SKIPPED_ROWS_PER_DRAIN} calls to signal progress.
   */
  public void skip() {
    if (++skippedRowCount % SKIPPED_ROWS_PER_DRAIN == 0) {
      drain();
    }
  }

  public void drain() {
    drainedRowCount += size;
    consumer.accept(this);
    discard();
  }

  /**
   * Returns the number of rows passed to the consumer. While it is unchanged, a failed read can be
   * discarded and retried.
   */
  public long getDrainedRowCount() {
    return drainedRowCount;
  }

  public boolean hasSkippedRows() {
    return skippedRowCount > 0;
  }

  public void discard() {
    if (textBytes > 0) {
      // Stale text would stay reachable, outside maxTextBytes, until its row is overwritten.
      for (ColumnVector column : columns) {
        column.clearBoxed(size);
      }
    }
    size = 0;
    textBytes = 0;
  }

  /**
   * Groups the rows by partition, after those that belong to none.
   *
   * @return the start offset of each group, followed by the end offset of the last group
   */
  public int[] groupBy(KeyPartitioner partitioner, int partitionCount) {
    int[] starts = new int[partitionCount + 2];
    for (int row = 0; row < size; row++) {
      userIndexes[row] = partitioner.findPartition(keys[row], keyHighBits[row]);
      starts[userIndexes[row] + 2]++;
    }
    for (int group = 2; group < starts.length; group++) {
      starts[group] += starts[group - 1];
    }
    for (int row = 0; row < size; row++) {
      rowOrder[starts[userIndexes[row] + 1]++] = row;
    }
    return starts;
  }
}
