package io.retag.mysql.metadata;

import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.target.Rejection;
import java.time.Instant;
import java.util.List;
import org.apache.ibatis.annotations.Delete;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.jspecify.annotations.Nullable;

interface ShardMapper {
  String SELECT_SHARDS =
      "SELECT shard, from_key, to_key, phase, state, epoch, step, owner, cursor_key, users, changed,"
          + " rejected, attempts, error, claimed_at, active_at, held_until FROM retag_shard WHERE run_id = #{run}";
  String WHERE_OWNED =
      " WHERE run_id = #{run} AND (${shards}) AND owner = #{owner} AND state = 'RUNNING'";
  String SET_PENDING =
      "UPDATE retag_shard SET state = 'PENDING', step = step + 1, held_until = '1970-01-01'";

  record ShardRow(
      int number,
      @Nullable UserKey from,
      @Nullable UserKey to,
      RunPhase phase,
      Shard.State state,
      long epoch,
      long step,
      String owner,
      @Nullable UserKey cursor,
      long users,
      long changed,
      long rejected,
      int attempts,
      String error,
      Instant claimed,
      Instant active,
      Instant heldUntil) {

    Shard toShard() {
      return new Shard(
          number,
          new KeyRange(from, to),
          phase,
          state,
          epoch,
          step,
          owner,
          cursor,
          new Counts(users, changed, rejected),
          attempts,
          error,
          new Shard.Times(claimed, active, heldUntil));
    }
  }

  @Select(SELECT_SHARDS + " AND shard < #{userShardCount} ORDER BY shard")
  List<ShardRow> selectUserShards(long run, int userShardCount);

  @Select(SELECT_SHARDS + " AND phase = 'CACHE' AND state <> 'STOPPED' ORDER BY shard")
  List<ShardRow> selectCacheShards(long run);

  @Select(SELECT_SHARDS + " AND phase = 'ROLLBACK' ORDER BY shard")
  List<ShardRow> selectRollbackShards(long run);

  @Update(
      SET_PENDING
          + ", attempts = 0, error = '' WHERE run_id = #{run} AND phase = 'ROLLBACK' AND state IN ('FAILED', 'STOPPED')")
  void resumeRollback(long run);

  @Select("SELECT from_key FROM retag_shard WHERE run_id = #{run} AND shard = #{shard}")
  @Nullable UserKey selectStart(long run, int shard);

  @Select("SELECT MAX(shard) FROM retag_shard WHERE run_id = #{run}")
  int selectMaxNumber(long run);

  /** The run then plans its cache phase again. */
  @Update(
      "UPDATE retag_shard SET state = 'STOPPED', epoch = epoch + 1 WHERE run_id = #{run} AND phase = 'CACHE'")
  void stopCacheShards(long run);

  /** A worker that has not noticed its run's failure must not read the cache while it changes. */
  @Update(
      SET_PENDING + ", epoch = epoch + 1 WHERE run_id = #{run} AND state IN ('PENDING', 'RUNNING')")
  void revokeLeases(long run);

  @Select(SELECT_SHARDS + " AND shard = #{shard} FOR UPDATE")
  @Nullable ShardRow lock(long run, int shard);

  @Select(
      "SELECT COALESCE(SUM(users), 0) AS users, COALESCE(SUM(changed), 0) AS changed, COALESCE(SUM(rejected), 0) AS rejected"
          + " FROM retag_shard WHERE run_id = #{run} AND phase = 'TAGS'")
  Counts selectCounts(long run);

  // MySQL assigns left to right, so claimed_at sees the old epoch.
  @Update(
      """
      UPDATE retag_shard SET
        claimed_at = IF(epoch < #{next.epoch}, UTC_TIMESTAMP(3), claimed_at),
        active_at = UTC_TIMESTAMP(3),
        held_until = UTC_TIMESTAMP(3) + INTERVAL #{leaseMillis} * 1000 MICROSECOND,
        state = #{next.state}, epoch = #{next.epoch}, step = #{next.step}, owner = #{next.owner},
        cursor_key = #{next.cursor}, users = #{next.counts.users}, changed = #{next.counts.changed},
        rejected = #{next.counts.rejected}, attempts = #{next.attempts}, error = LEFT(#{next.error}, 1000)
      WHERE run_id = #{run} AND shard = #{expected.number} AND epoch = #{expected.epoch} AND step = #{expected.step}
      """)
  boolean compareAndSet(long run, Shard expected, Shard next, long leaseMillis);

  @Update(
      "UPDATE retag_shard SET active_at = UTC_TIMESTAMP(3),"
          + " held_until = UTC_TIMESTAMP(3) + INTERVAL #{millis} * 1000 MICROSECOND"
          + WHERE_OWNED)
  int renew(long run, String owner, String shards, long millis);

  @Update(SET_PENDING + ", active_at = UTC_TIMESTAMP(3)" + WHERE_OWNED)
  int release(long run, String owner, String shards);

  /** Waits for the lock of a commit in flight. */
  @Update(
      "UPDATE retag_shard SET state = 'STOPPED', epoch = epoch + 1"
          + " WHERE run_id = #{run} AND state IN ('PENDING', 'RUNNING')")
  void stopUnfinished(long run);

  @Update(
      SET_PENDING
          + ", phase = 'TAGS', owner = '', cursor_key = NULL, users = 0 WHERE run_id = #{run} AND phase <> 'CACHE'")
  void startTagging(long run);

  @Update(SET_PENDING + ", attempts = 0, error = '' WHERE run_id = #{run} AND state = 'FAILED'")
  void retryFailed(long run);

  @Update(
      SET_PENDING
          + ", cursor_key = NULL, users = 0, rejected = 0 WHERE run_id = #{run} AND rejected > 0")
  void restartRejected(long run);

  @Insert(
      "INSERT IGNORE INTO retag_stint (run_id, shard, epoch, owner, claimed_at, active_at)"
          + " VALUES (#{run}, #{claim.shard}, #{epoch}, #{claim.owner}, #{claim.from}, #{claim.to})")
  void insertClaim(long run, long epoch, ShardClaim claim);

  @Select("SELECT shard, owner, claimed_at, active_at FROM retag_stint WHERE run_id = #{run}")
  List<ShardClaim> selectClaims(long run);

  @Delete("DELETE FROM retag_stint WHERE run_id = #{run}")
  void deleteClaims(long run);

  @Select(
      "SELECT user_key, reason FROM retag_rejection WHERE run_id = #{run} ORDER BY user_key + 0, user_key LIMIT #{limit}")
  List<Rejection> selectRejections(long run, int limit);

  @Delete("DELETE FROM retag_rejection WHERE run_id = #{run}")
  void deleteRejections(long run);

  @Delete(
      "DELETE FROM retag_part WHERE run_id = #{run} AND kind = #{kind}"
          + " AND shard IN (SELECT shard FROM retag_shard WHERE run_id = #{run} AND rejected > 0)")
  void deleteStatisticsOfRejected(long run, String kind);
}
