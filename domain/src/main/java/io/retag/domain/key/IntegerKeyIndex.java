package io.retag.domain.key;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Distinct packed keys in ascending order. */
public final class IntegerKeyIndex implements UserKeyIndex {
  private final KeyEncoding encoding;
  private final long[] keys;
  private final int shift;

  /**
   * The index of the first key in each bucket of the key span. Empty if the keys are contiguous.
   */
  private final int[] bucketStarts;

  public IntegerKeyIndex(KeyEncoding encoding, long[] sortedKeys) {
    this.encoding = encoding;
    this.keys = sortedKeys;
    int size = keys.length;
    for (int index = 1; index < size; index++) {
      if (keys[index - 1] >= keys[index]) {
        throw new IllegalArgumentException(
            "key " + encoding.format(keys[index]) + " is out of order");
      }
    }
    long span = size == 0 ? -1 : keys[size - 1] - keys[0];
    if (span == size - 1L) {
      shift = 0;
      bucketStarts = new int[0];
      return;
    }
    shift = Math.max(0, Long.numberOfLeadingZeros(size) - Long.numberOfLeadingZeros(span));
    bucketStarts = new int[(int) (span >>> shift) + 2];
    for (long key : keys) {
      bucketStarts[getBucket(key) + 1]++;
    }
    for (int bucket = 1; bucket < bucketStarts.length; bucket++) {
      bucketStarts[bucket] += bucketStarts[bucket - 1];
    }
  }

  @Override
  public int size() {
    return keys.length;
  }

  @Override
  public long getLowBits(int index) {
    return keys[index];
  }

  @Override
  public long getHighBits(int index) {
    return 0;
  }

  @Override
  public UserKey getKey(int index) {
    return encoding.unpack(keys[index]);
  }

  @Override
  public UserKeyIndex select(UserKeyIndex[] sources, int[] indexes) {
    return new IntegerKeyIndex(
        encoding,
        IntStream.range(0, indexes.length)
            .mapToLong(slot -> sources[slot].getLowBits(indexes[slot]))
            .toArray());
  }

  @Override
  public int indexOf(long key, long highBits) {
    // For contiguous keys, computing the index saves a scan one cache miss per row.
    if (bucketStarts.length == 0 && keys.length > 0) {
      return key >= keys[0] && key <= keys[keys.length - 1] ? (int) (key - keys[0]) : -1;
    }
    int index = floorIndexOf(key);
    return index >= 0 && keys[index] == key ? index : -1;
  }

  /** Returns the index of the greatest key that is at most {@code key}, or -1. */
  public int floorIndexOf(long key) {
    if (keys.length == 0 || key < keys[0]) {
      return -1;
    } else if (key >= keys[keys.length - 1]) {
      return keys.length - 1;
    } else if (bucketStarts.length == 0) {
      return (int) (key - keys[0]);
    }
    int bucket = getBucket(key);
    int searchResult =
        Arrays.binarySearch(keys, bucketStarts[bucket], bucketStarts[bucket + 1], key);
    return searchResult >= 0 ? searchResult : -searchResult - 2;
  }

  @Override
  public long getEstimatedBytes() {
    return 8L * keys.length + 4L * bucketStarts.length;
  }

  private int getBucket(long key) {
    return (int) ((key - keys[0]) >>> shift);
  }
}
