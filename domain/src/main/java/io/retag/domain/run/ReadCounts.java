package io.retag.domain.run;

import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * The rows that a run has read.
 *
 * @param staleBlockCount the blocks of closed segments that differed from their table. Each has at
 *     least one row that changed after {@code lookback_days}
 */
public record ReadCounts(long sourceRowCount, long cacheRowCount, long staleBlockCount) {
  public static final ReadCounts NONE = new ReadCounts(0, 0, 0);

  public ReadCounts plus(ReadCounts other) {
    return new ReadCounts(
        sourceRowCount + other.sourceRowCount,
        cacheRowCount + other.cacheRowCount,
        staleBlockCount + other.staleBlockCount);
  }

  /** The format is persisted. */
  public byte[] encode() {
    return ByteBuffer.allocate(3 * Long.BYTES)
        .putLong(sourceRowCount)
        .putLong(cacheRowCount)
        .putLong(staleBlockCount)
        .array();
  }

  public static ReadCounts decode(byte[] encoded) {
    ByteBuffer in = ByteBuffer.wrap(encoded);
    return new ReadCounts(in.getLong(), in.getLong(), in.getLong());
  }

  /** Returns a phrase such as "120 rows from the sources". */
  public String describe() {
    return String.format(Locale.ROOT, "%,d rows from the sources", sourceRowCount)
        + (cacheRowCount == 0
            ? ""
            : String.format(Locale.ROOT, " and %,d from the cache", cacheRowCount))
        + (staleBlockCount == 0
            ? ""
            : String.format(
                Locale.ROOT,
                "; at least %,d rows had changed after lookback_days, and were corrected in the cache",
                staleBlockCount));
  }
}
