package io.retag.mysql.metadata;

import io.retag.application.port.Failure;
import io.retag.domain.key.KeyRange;
import io.retag.domain.run.Run;
import io.retag.domain.shard.RunPhase;
import io.retag.mysql.connection.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores the shards of a run's cache phase, each with the id of the cached table whose rows it
 * copies.
 */
public final class CacheShardTable {
  private static final String KIND = "cache.table";

  public record CacheShard(long cacheId, KeyRange range) {}

  private CacheShardTable() {}

  /**
   * Adds {@code shards}, or ends the phase if there are none. Returns false if the run's revision
   * has changed.
   */
  public static boolean tryAddRound(Session session, Run run, List<CacheShard> shards)
      throws SQLException {
    RunMapper runs = session.getMapper(RunMapper.class);
    if (shards.isEmpty()) {

      return runs.endCachePhase(run.number(), run.revision());
    } else if (!runs.continueCachePhase(run.number(), run.revision())) {
      return false;
    }
    int firstNumber = session.getMapper(ShardMapper.class).selectMaxNumber(run.number()) + 1;
    MysqlRunRepository.insertShards(
        session,
        run.number(),
        firstNumber,
        RunPhase.CACHE,
        shards.stream().map(CacheShard::range).toList());
    List<@Nullable Object[]> rows = new ArrayList<>();
    shards.forEach(shard ->
        rows.add(
            new Object[] {
              run.number(), KIND, firstNumber + rows.size(), 0, 0, Long.toString(shard.cacheId)
            }));
    session.insertAll(StatisticsChunkTable.INSERT, rows);
    return true;
  }

  public static long readCacheId(Session session, long run, int shard) throws SQLException {
    return session
        .queryInteger(
            "SELECT data FROM retag_part WHERE run_id = %d AND kind = '%s' AND shard = %d"
                .formatted(run, KIND, shard))
        .orElseThrow(() ->
            new Failure("cache shard " + shard + " no longer exists, because its run has ended."))
        .longValue();
  }
}
