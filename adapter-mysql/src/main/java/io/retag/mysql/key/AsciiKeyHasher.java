package io.retag.mysql.key;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.mysql.cj.result.Row;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.decoding.KeyHasher;
import org.jspecify.annotations.Nullable;

/**
 * Computes the weight strings of ASCII keys in the client, because WEIGHT_STRING adds a third to
 * the server's cost of a row. It skips other keys. Not thread-safe.
 */
public final class AsciiKeyHasher implements FingerprintReader {
  private final int[] weights;
  private final int padWeight;
  private final KeyHasher hasher;
  private byte[] buffer = new byte[0];
  private boolean skipped;
  private byte[] previousKey = new byte[0];
  private @Nullable HashValue128 previousHash;

  /** Each of {@code weights} has two bytes, or is -1 for a character that the collation ignores. */
  AsciiKeyHasher(int[] weights, boolean ignoresTrailingSpaces, KeyHasher hasher) {
    this.weights = weights;
    this.padWeight = ignoresTrailingSpaces ? weights[' '] : -1;
    this.hasher = hasher;
  }

  /** Returns a condition for the rows that this reader skips. */
  public static String formatSkippedCondition(String column) {
    return "LENGTH(%s) <> CHAR_LENGTH(%1$s)".formatted(column);
  }

  public boolean hasSkippedKeys() {
    return skipped;
  }

  @Override
  public boolean readFingerprint(ColumnValueDecoder decoder, Row row, int index) {
    if (decoder.read(row, index) != ColumnValueDecoder.Kind.BYTES) {
      return false;
    }
    // An index returns a user's rows consecutively.
    if (previousHash == null || !decoder.hasBytes(previousKey)) {
      previousKey = decoder.copyBytes();
      previousHash = computeHash(previousKey);
    }
    if (previousHash == null) {
      skipped = true;
      return false;
    }
    decoder.setHash(previousHash);
    return true;
  }

  /** Returns null unless {@code key} is ASCII. */
  private @Nullable HashValue128 computeHash(byte[] key) {
    int length = key.length;
    if (buffer.length < 2 * length) {
      buffer = new byte[2 * length];
    }
    int end = 0;
    int trimmedEnd = 0;
    for (byte character : key) {
      if (character < 0) {
        return null;
      }
      int weight = weights[character];
      if (weight >= 0) {
        buffer[end++] = (byte) (weight >> 8);
        buffer[end++] = (byte) weight;
        trimmedEnd = weight == padWeight ? trimmedEnd : end;
      }
    }
    return hasher.computeHash(buffer, 0, trimmedEnd);
  }
}
