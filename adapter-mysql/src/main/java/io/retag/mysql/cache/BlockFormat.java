package io.retag.mysql.cache;

import static java.util.stream.Collectors.joining;

import io.retag.application.port.EventSource;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.feature.ValueDictionary;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.value.VectorType;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The stored form of one segment's rows for one block of users: the byte count, the row count, and
 * a column each for the key, the epoch day, the key's high bits and the time where needed, and each
 * input. A change to it needs a new {@link #VERSION}.
 *
 * @param projection the inputs, in their stored order
 */
record BlockFormat(
    SourceProjection projection, List<VectorType> types, boolean hasHighBits, boolean hasTimes) {
  private static final int VERSION = 1;

  /** The order of the inputs does not depend on that of the file. */
  static BlockFormat of(EventSource source, List<Feature> features, boolean hasStringKeys) {
    SourceProjection projection =
        new SourceProjection(
            features,
            SourceProjection.of(features).inputs().stream()
                .sorted(
                    Comparator.comparing(SourceProjection.Input::sql)
                        .thenComparing(SourceProjection.Input::role))
                .toList());
    return new BlockFormat(
        projection,
        projection.inputs().stream().map(source::getType).toList(),
        hasStringKeys,
        projection.comparesTimes());
  }

  /** Returns everything that decides which rows and values a block has. */
  String describe() {
    return VERSION
        + " "
        + hasTimes
        + " "
        + projection.getWindowDays()
        + IntStream.range(0, types.size())
            .mapToObj(index -> {
              SourceProjection.Input input = projection.inputs().get(index);
              VectorType type = types.get(index);
              return "\n%s %d %s %d %s"
                  .formatted(
                      input.role(),
                      projection.getMaxAge(input),
                      type.type(),
                      type.scale(),
                      input.sql());
            })
            .collect(joining());
  }

  /** Includes the space that InnoDB leaves free in its pages. */
  long estimateBytesPerRow() {
    return (hasHighBits ? 22 : 4) + (hasTimes ? 4 : 0) + 2L * types.size();
  }

  int getFirstInputColumn() {
    return 2 + (hasHighBits ? 1 : 0) + (hasTimes ? 1 : 0);
  }

  /** Writes the columns of {@code chunk}'s row, other than its inputs, from {@code offset}. */
  void copyFixedColumns(EventChunk chunk, int row, long asOfDay, long[] rows, int offset) {
    int column = offset;
    rows[column++] = chunk.getKey(row);
    rows[column++] = asOfDay - chunk.getAge(row);
    if (hasHighBits) {
      rows[column++] = chunk.getKeyHighBits(row);
    }
    if (hasTimes) {
      rows[column] = chunk.getTime(row);
    }
  }

  /** {@code rows} holds the columns row by row, each input as a code of its dictionary. */
  byte[] encode(long[] rows, int rowCount, List<ValueDictionary> dictionaries) {
    int firstInputColumn = getFirstInputColumn();
    int columnCount = firstInputColumn + types.size();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(0);
      out.writeInt(rowCount);
      long[] values = new long[rowCount];
      for (int column = 0; column < columnCount; column++) {
        for (int row = 0; row < rowCount; row++) {
          values[row] = rows[row * columnCount + column];
        }
        if (column < firstInputColumn) {
          PackedLongs.write(values, out);
        } else {
          PackedValues.write(values, dictionaries.get(column - firstInputColumn), out);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteBuffer.wrap(bytes.toByteArray()).putInt(0, bytes.size()).array();
  }

  /** Returns the length of the block that starts at the position of {@code firstFragment}. */
  static int readByteCount(ByteBuffer firstFragment) {
    return firstFragment.getInt(firstFragment.position());
  }

  /**
   * Adds the rows of {@code users} that are at most {@code maxAge} days old to {@code chunk}.
   *
   * @param block starts at index 0, and has eight bytes of padding
   * @param storedIndexes the stored input of each column of {@code chunk}
   */
  void decode(
      byte[] block,
      UserKeyIndex users,
      long asOfDay,
      int maxAge,
      int[] storedIndexes,
      EventChunk chunk) {
    ByteBuffer in = ByteBuffer.wrap(block).position(Integer.BYTES);
    int rowCount = in.getInt();
    PackedLongs keys = new PackedLongs(in, rowCount);
    PackedLongs days = new PackedLongs(in, rowCount);
    PackedLongs highBits = hasHighBits ? new PackedLongs(in, rowCount) : null;
    PackedLongs times = hasTimes ? new PackedLongs(in, rowCount) : null;
    PackedValues[] inputs = new PackedValues[types.size()];
    for (int input = 0; input < inputs.length; input++) {
      inputs[input] = new PackedValues(in, rowCount, types.get(input));
    }
    for (int row = 0; row < rowCount; row++) {
      long key = keys.get(row);
      long keyHighBits = highBits == null ? 0 : highBits.get(row);
      long age = asOfDay - days.get(row);
      if (age <= maxAge && users.indexOf(key, keyHighBits) >= 0) {
        for (int column = 0; column < storedIndexes.length; column++) {
          chunk.addTextBytes(
              inputs[storedIndexes[column]].copyValue(row, chunk.getColumn(column), chunk.size()));
        }
        chunk.add(key, keyHighBits, times == null ? 0 : times.get(row), (int) age);
      }
    }
  }
}
