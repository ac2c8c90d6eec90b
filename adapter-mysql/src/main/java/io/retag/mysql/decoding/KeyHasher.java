package io.retag.mysql.decoding;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;

/**
 * Computes the fingerprints of one job's string keys from their weight strings. The seed is random,
 * so that no chosen keys collide.
 */
public final class KeyHasher {
  public static final int BLOCK_ID_BITS = 20;

  private static final int BLOCK_SHIFT = Long.SIZE - BLOCK_ID_BITS;

  /** {@code blockIds} has one element more than {@code sortedBounds}. */
  @SuppressWarnings("ArrayRecordComponent")
  private record State(Hasher128 hasher, byte[][] sortedBounds, int[] blockIds) {}

  private volatile State state =
      new State(Hashing.xxh3_128(new SecureRandom().nextLong()), new byte[0][], new int[1]);

  /**
   * Makes fingerprints equal in every process, and includes in each the id of its key's block.
   * Earlier fingerprints become invalid. Equal keys always share a block, even where bytes sort
   * differently from the collation.
   *
   * @param bounds the weight string at which each block but the first starts
   */
  public void useBlocks(long seed, List<byte[]> bounds, int[] blockIds) {
    state =
        new State(
            Hashing.xxh3_128(seed),
            bounds.stream().sorted(Arrays::compareUnsigned).toArray(byte[][]::new),
            blockIds);
  }

  public static int getBlockId(long highBits) {
    return (int) (highBits >>> BLOCK_SHIFT);
  }

  public HashValue128 computeHash(byte[] weights, int offset, int length) {
    State current = state;
    int low = 0;
    for (int high = current.sortedBounds.length; low < high; ) {
      int middle = (low + high) >>> 1;
      byte[] bound = current.sortedBounds[middle];
      if (Arrays.compareUnsigned(bound, 0, bound.length, weights, offset, offset + length) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    HashValue128 hash = current.hasher.hashBytesTo128Bits(weights, offset, length);
    return new HashValue128(
        (long) current.blockIds[low] << BLOCK_SHIFT
            | hash.getMostSignificantBits() >>> BLOCK_ID_BITS,
        hash.getLeastSignificantBits());
  }
}
