package io.retag.mysql.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.domain.feature.ValueDictionary;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.VectorType;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A column of a source's values. Each is a code: 0 for NULL, then the boxed values, then the packed
 * ones from their minimum.
 */
final class PackedValues {
  private final Object[] boxed;
  private final int[] textBytes;
  private final long packedOffset;
  private final PackedLongs codes;

  /** Advances {@code in} past the column. */
  PackedValues(ByteBuffer in, int count, VectorType type) {
    boxed = new Object[in.getInt() + 1];
    textBytes = new int[boxed.length];
    for (int code = 1; code < boxed.length; code++) {
      textBytes[code] = in.getInt();
      byte[] utf8 = new byte[textBytes[code]];
      in.get(utf8);
      String text = new String(utf8, UTF_8);
      boxed[code] = type.type() == ValueType.TEXT ? text : new BigDecimal(text);
    }
    packedOffset = in.getLong() - boxed.length;
    codes = new PackedLongs(in, count);
  }

  /** Returns the byte count of a boxed value, else 0. */
  int copyValue(int index, ColumnVector vector, int row) {
    long code = codes.get(index);
    if (code >= boxed.length) {
      vector.setPacked(row, code + packedOffset);
      return 0;
    }
    vector.setValue(row, boxed[(int) code]);
    return textBytes[(int) code];
  }

  /** Overwrites {@code values}, which are codes of {@code dictionary} or NULL. */
  static void write(long[] values, ValueDictionary dictionary, DataOutputStream out)
      throws IOException {
    long min = VectorType.LIMIT;
    // By distance from VectorType.LIMIT, which is small enough to box without allocation.
    Map<Integer, Integer> localCodes = new LinkedHashMap<>();
    for (int index = 0; index < values.length; index++) {
      if (values[index] >= VectorType.LIMIT) {
        Integer localCode = localCodes.get((int) (values[index] - VectorType.LIMIT));
        if (localCode == null) {
          localCode = localCodes.size() + 1;
          localCodes.put((int) (values[index] - VectorType.LIMIT), localCode);
        }
        values[index] = VectorType.LIMIT + localCode;
      } else if (values[index] != ColumnVector.NULL) {
        min = Math.min(min, values[index]);
      }
    }
    out.writeInt(localCodes.size());
    for (int code : localCodes.keySet()) {
      byte[] text = dictionary.decode(VectorType.LIMIT + code).toString().getBytes(UTF_8);
      out.writeInt(text.length);
      out.write(text);
    }
    out.writeLong(min);
    for (int index = 0; index < values.length; index++) {
      long value = values[index];
      values[index] =
          value == ColumnVector.NULL
              ? 0
              : value >= VectorType.LIMIT
                  ? value - VectorType.LIMIT
                  : value - min + localCodes.size() + 1;
    }
    PackedLongs.write(values, out);
  }
}
