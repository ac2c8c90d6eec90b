package io.retag.mysql.cache;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Splits a value into rows that fit a packet. */
final class Fragments {
  private Fragments() {}

  static List<byte[]> split(byte[] bytes, int maxLength) {
    return IntStream.range(0, Math.ceilDiv(bytes.length, maxLength))
        .mapToObj(index ->
            Arrays.copyOfRange(
                bytes, index * maxLength, Math.min(bytes.length, (index + 1) * maxLength)))
        .toList();
  }
}
