package io.retag.mysql.cache;

import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A column of longs, stored as bit-packed multiples of a step above their minimum. */
final class PackedLongs {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A wider value could straddle nine bytes. */
  private static final int MAX_UNALIGNED_WIDTH = 56;

  private final byte[] bytes;
  private final int offset;
  private final long min;
  private final long step;
  private final int width;
  private final long mask;

  /** Advances {@code in} past the column. Its array must extend eight bytes beyond it. */
  PackedLongs(ByteBuffer in, int count) {
    min = in.getLong();
    step = in.getLong();
    width = in.get();
    mask = width == Long.SIZE ? -1 : (1L << width) - 1;
    offset = in.arrayOffset() + in.position();
    bytes = in.array();
    in.position(in.position() + countBytes(count, width));
  }

  long get(int index) {
    long bit = (long) index * width;
    return min
        + step * (((long) LONGS.get(bytes, offset + (int) (bit >>> 3)) >>> (bit & 7)) & mask);
  }

  static void write(long[] values, DataOutputStream out) throws IOException {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (long value : values) {
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    long step = max - min > 0 ? findStep(values, min) : 1;
    int significantBits = Long.SIZE - Long.numberOfLeadingZeros((max - min) / step);
    int width = significantBits > MAX_UNALIGNED_WIDTH ? Long.SIZE : significantBits;
    byte[] packed = new byte[countBytes(values.length, width) + Long.BYTES];
    long word = 0;
    int wordBits = 0;
    int position = 0;
    for (long value : values) {
      word |= (step == 1 ? value - min : (value - min) / step) << wordBits;
      LONGS.set(packed, position, word);
      wordBits += width;
      position += wordBits >>> 3;
      word = width == Long.SIZE ? 0 : word >>> (wordBits & ~7);
      wordBits &= 7;
    }
    out.writeLong(min);
    out.writeLong(step);
    out.writeByte(width);
    out.write(packed, 0, packed.length - Long.BYTES);
  }

  /**
   * Returns the greatest common divisor of the distances from {@code min}, such as a second for
   * times.
   */
  private static long findStep(long[] values, long min) {
    long step = 0;
    for (int index = 0; index < values.length && step != 1; index++) {
      for (long distance = values[index] - min; distance != 0; ) {
        long remainder = step % distance;
        step = distance;
        distance = remainder;
      }
    }
    return step;
  }

  private static int countBytes(int count, int width) {
    return Math.toIntExact(Math.ceilDiv((long) count * width, Byte.SIZE));
  }
}
