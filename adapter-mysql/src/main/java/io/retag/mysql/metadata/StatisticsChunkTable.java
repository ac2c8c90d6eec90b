package io.retag.mysql.metadata;

import io.retag.application.port.StatisticsChunk;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import java.io.ByteArrayOutputStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Accesses retag_part. A run's chunks can be large, so they are read in pages. */
public final class StatisticsChunkTable {
  /** The shard number of the chunks that belong to the whole run. */
  static final int WHOLE_RUN = -1;

  static final String INSERT =
      "INSERT INTO retag_part (run_id, kind, shard, step, seq, data) VALUES (?, ?, ?, ?, ?, ?)";

  private static final int PAGE_SIZE = 100;

  @SuppressWarnings("ArrayRecordComponent")
  private record ChunkRow(String nextPageCondition, byte[] data) {}

  private StatisticsChunkTable() {}

  static void insert(Session session, long run, int shard, long step, List<StatisticsChunk> chunks)
      throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (StatisticsChunk chunk : chunks) {
      rows.add(new Object[] {run, chunk.kind(), shard, step, rows.size(), chunk.data()});
    }
    session.insertAll(INSERT, rows);
  }

  public static void read(SqlExecutor executor, long run, String kind, Consumer<byte[]> reader) {
    String keysetCondition = "TRUE";
    List<ChunkRow> page;
    do {
      String sql =
          "SELECT shard, step, seq, data FROM retag_part WHERE run_id = %d AND kind = '%s' AND (%s) ORDER BY shard, step, seq LIMIT %d"
              .formatted(run, kind, keysetCondition, PAGE_SIZE);
      page = executor.execute(session -> session.queryList(sql, StatisticsChunkTable::mapRow));
      for (ChunkRow chunk : page) {
        reader.accept(chunk.data);
        keysetCondition = chunk.nextPageCondition;
      }
    } while (page.size() == PAGE_SIZE);
  }

  /** The inverse of {@link StatisticsChunk#split}. */
  public static byte[] readBytes(SqlExecutor executor, long run, String kind) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    read(executor, run, kind, bytes::writeBytes);
    return bytes.toByteArray();
  }

  private static ChunkRow mapRow(ResultSet row) throws SQLException {
    return new ChunkRow(
        "shard > %d OR shard = %1$d AND (step > %d OR step = %2$d AND seq > %d)"
            .formatted(row.getInt(1), row.getLong(2), row.getInt(3)),
        row.getBytes(4));
  }
}
