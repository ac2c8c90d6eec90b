package io.retag.mysql.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackedLongsTest {
  @Test
  void restoresValuesOfEveryWidthAndStep() throws IOException {
    Random random = new Random(7);
    for (int width = 0; width <= Long.SIZE; width++) {
      for (long step : new long[] {1, 1_000_000}) {
        long min = random.nextLong();
        long mask = width == Long.SIZE ? -1 : (1L << width) - 1;
        long[] values =
            random.longs(1 + random.nextInt(40)).map(bits -> min + step * (bits & mask)).toArray();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PackedLongs.write(values, new DataOutputStream(bytes));
        ByteBuffer in =
            ByteBuffer.wrap(Arrays.copyOf(bytes.toByteArray(), bytes.size() + Long.BYTES));

        PackedLongs packed = new PackedLongs(in, values.length);

        assertThat(IntStream.range(0, values.length).mapToLong(packed::get).toArray())
            .as("width %d, step %d", width, step)
            .isEqualTo(values);
        assertThat(in.position()).isEqualTo(bytes.size());
      }
    }
  }
}
