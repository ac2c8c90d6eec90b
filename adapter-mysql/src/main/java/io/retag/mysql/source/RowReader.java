package io.retag.mysql.source;

import com.mysql.cj.result.Row;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.SourceProjection;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.key.FingerprintReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decodes one statement's rows into a chunk, skipping rows that no feature can use. */
final class RowReader implements Consumer<Row> {
  private static final int SKIPPED = -1;

  private final ColumnValueDecoder decoder = new ColumnValueDecoder();
  private final FingerprintReader keyReader;
  private final @Nullable TimeColumn time;
  private final boolean orderByInstant;
  private final InputColumn[] inputs;
  private final int[] maxAges;
  private final EventChunk chunk;

  RowReader(
      SourceTable table,
      FingerprintReader keyReader,
      SourceProjection projection,
      boolean orderByInstant,
      EventChunk chunk) {
    this.keyReader = keyReader;
    this.time = table.time();
    this.orderByInstant = orderByInstant;
    this.inputs = projection.inputs().stream().map(table::getInput).toArray(InputColumn[]::new);
    this.maxAges = projection.inputs().stream().mapToInt(projection::getMaxAge).toArray();
    this.chunk = chunk;
  }

  @Override
  public void accept(Row row) {
    if (readRow(row) == SKIPPED) {
      chunk.skip();
    }
  }

  /** Returns the byte count of the row's text, or {@link #SKIPPED}. */
  int readRow(Row row) {
    if (!keyReader.readFingerprint(decoder, row, 0)) {
      return SKIPPED;
    }
    long key = decoder.getLong();
    long eventTime = 0;
    int age = 1;
    int firstInputIndex = 1;
    if (time != null) {
      eventTime = time.readAndVerifyUnit(decoder, row, firstInputIndex++);
      age = eventTime == TimeColumn.NO_TIME ? TimeColumn.EXCLUDED_AGE : time.getAge(eventTime);
      if (age == TimeColumn.EXCLUDED_AGE) {
        return SKIPPED;
      }
      eventTime = orderByInstant ? time.toInstant(eventTime) : eventTime;
    }
    int textBytes = 0;
    for (int input = 0; input < inputs.length; input++) {
      if (age > maxAges[input]) {
        chunk.getColumn(input).setNull(chunk.size());
      } else {
        textBytes +=
            inputs[input].read(
                decoder, row, firstInputIndex + input, chunk.getColumn(input), chunk.size());
      }
    }
    chunk.addTextBytes(textBytes);
    chunk.add(key, decoder.getHighBits(), eventTime, age);
    return textBytes;
  }
}
