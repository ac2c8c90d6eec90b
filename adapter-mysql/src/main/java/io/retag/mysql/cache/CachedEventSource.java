package io.retag.mysql.cache;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.application.port.EventSource;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.Source;
import io.retag.domain.value.VectorType;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.key.BlockLocator;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A source whose rows come from the event cache. Everything else is answered by its {@code tables}.
 */
record CachedEventSource(
    EventSource tables,
    SqlExecutor main,
    List<Long> cacheIds,
    BlockFormat format,
    BlockLocator locator,
    long asOfDay)
    implements EventSource {
  @Override
  public Indexing getIndexing(SourceProjection projection) {
    return Indexing.CACHED;
  }

  @Override
  public void read(SourceProjection projection, UserKeyIndex users, EventChunk rows) {
    BitSet blockIds = new BitSet();
    for (int index = 0; index < users.size(); index++) {
      blockIds.set(locator.findBlockId(users.getLowBits(index), users.getHighBits(index)));
    }
    String sql =
        "SELECT data FROM retag_block FORCE INDEX (PRIMARY) WHERE cache_id IN (%s) AND block IN (%s) ORDER BY cache_id, block, segment_id, fragment"
            .formatted(
                cacheIds.stream().map(String::valueOf).collect(joining(",")),
                blockIds.stream().mapToObj(Integer::toString).collect(joining(",")));
    int[] storedIndexes =
        projection.inputs().stream().mapToInt(format.projection().inputs()::indexOf).toArray();
    int maxAge = projection.features().stream().mapToInt(Feature::getMaxAge).max().orElse(0);
    long drainedRowCount = rows.getDrainedRowCount();
    main.execute(
        "",
        () -> rows.getDrainedRowCount() == drainedRowCount,
        session -> {
          rows.discard();
          session.stream(
              sql,
              new BlockAssembler(
                  block -> format.decode(block, users, asOfDay, maxAge, storedIndexes, rows)));
          return true;
        });
    rows.drain();
  }

  /** Joins consecutive fragments into blocks, in one reused array. */
  private static final class BlockAssembler implements Consumer<Row> {
    private final ColumnValueDecoder decoder = new ColumnValueDecoder();
    private final Consumer<byte[]> consumer;
    private byte[] block = new byte[0];
    private int length;
    private int expectedLength;

    BlockAssembler(Consumer<byte[]> consumer) {
      this.consumer = consumer;
    }

    @Override
    public void accept(Row row) {
      decoder.read(row, 0);
      ByteBuffer fragment = decoder.getBytes();
      if (length == 0) {
        expectedLength = BlockFormat.readByteCount(fragment);
        block =
            block.length < expectedLength + Long.BYTES
                ? new byte[expectedLength + Long.BYTES]
                : block;
      }
      fragment.get(block, length, decoder.getLength());
      length += decoder.getLength();
      if (length == expectedLength) {
        length = 0;
        consumer.accept(block);
      }
    }
  }

  @Override
  public Source getSource() {
    return tables.getSource();
  }

  @Override
  public List<String> getTables() {
    return tables.getTables();
  }

  @Override
  public VectorType getType(SourceProjection.Input input) {
    return tables.getType(input);
  }

  @Override
  public List<String> suggestIndexes(SourceProjection projection) {
    return List.of();
  }

  @Override
  public Scan startScan(SourceProjection projection, KeyRange users) {
    return tables.startScan(projection, users);
  }

  @Override
  public List<String> findEmptyTables() {
    return tables.findEmptyTables();
  }

  @Override
  public boolean hasEventWithin(int days) {
    return tables.hasEventWithin(days);
  }

  @Override
  public long countUntimedRows(int rows) {
    return tables.countUntimedRows(rows);
  }

  @Override
  public List<Mistake> reviewSample(SourceProjection projection) {
    return tables.reviewSample(projection);
  }

  @Override
  public Optional<String> findWrittenColumn(
      Feature feature, String targetTable, String targetColumn) {
    return tables.findWrittenColumn(feature, targetTable, targetColumn);
  }
}
