package io.retag.mysql.metadata;

import io.retag.domain.run.RunState;
import io.retag.domain.shard.RunPhase;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.ibatis.annotations.Delete;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.jspecify.annotations.Nullable;

interface RunMapper {
  String SELECT_RUNS =
      "SELECT id, job, as_of, label, state, phase, revision, basis, COALESCE(thresholds, '{}') AS thresholds,"
          + " COALESCE(problem, '') AS problem, started_at, ended_at FROM retag_run ";
  String WHERE_REVISION = " WHERE id = #{id} AND revision = #{revision}";

  record RunRow(
      long id,
      String job,
      LocalDate asOf,
      String label,
      RunState state,
      RunPhase phase,
      long revision,
      String basis,
      String thresholds,
      String problem,
      Instant startedAt,
      @Nullable Instant endedAt) {}

  @Select("SELECT UTC_TIMESTAMP(3)")
  Instant selectCurrentTime();

  @Select(SELECT_RUNS + "WHERE id = #{id}")
  @Nullable RunRow selectByNumber(long id);

  @Select(SELECT_RUNS + "WHERE job = #{job} AND as_of = #{asOf} AND label = #{label}")
  @Nullable RunRow selectByIdentity(String job, LocalDate asOf, String label);

  @Select(
      SELECT_RUNS
          + "WHERE job = #{job} AND (#{includesRolledBack} OR state <> 'ROLLED_BACK') ORDER BY id DESC LIMIT #{limit}")
  List<RunRow> selectRecent(String job, int limit, boolean includesRolledBack);

  @Select("SELECT COUNT(*) FROM retag_run WHERE id = #{id} AND phase = 'ROLLBACK'")
  boolean isInRollback(long id);

  @Update(
      "UPDATE retag_run SET state = 'RUNNING', phase = 'ROLLBACK', problem = '', ended_at = NULL, revision = revision + 1"
          + WHERE_REVISION)
  boolean startRollback(long id, long revision);

  @Update(
      "UPDATE retag_segment SET status = 'SUSPECT' WHERE status = 'CLOSED' AND cache_id IN (SELECT id FROM retag_cache WHERE job = #{job})")
  void markCacheSuspect(String job);

  @Select(SELECT_RUNS + "WHERE job = #{job} AND state = 'SUCCEEDED' ORDER BY id DESC LIMIT 1")
  @Nullable RunRow selectLastSucceeded(String job);

  record RunStateRow(long id, RunState state) {}

  @Select("SELECT id, state FROM retag_run WHERE job = #{job} ORDER BY id DESC")
  List<RunStateRow> selectStates(String job);

  @Select(
      "SELECT id FROM retag_run WHERE job = #{job} AND state IN ('RUNNING', 'PAUSED', 'FAILED') FOR UPDATE")
  List<Long> lockUnfinished(String job);

  /** Locks the job's row exclusively, inserting it if absent. */
  @Insert(
      "INSERT INTO retag_job (job, latest_run) VALUES (#{job}, 0) ON DUPLICATE KEY UPDATE job = job")
  void lockJob(String job);

  @Select("SELECT latest_run FROM retag_job WHERE job = #{job} LOCK IN SHARE MODE")
  long shareLockLatest(String job);

  @Update("UPDATE retag_job SET latest_run = #{id} WHERE job = #{job}")
  void setLatest(String job, long id);

  @Insert(
      "INSERT INTO retag_run (job, as_of, label, state, phase, basis, started_at)"
          + " VALUES (#{job}, #{asOf}, #{label}, 'RUNNING', #{phase}, #{manifest}, UTC_TIMESTAMP(3))")
  void insert(String job, LocalDate asOf, String label, RunPhase phase, String manifest);

  @Update(
      "UPDATE retag_run SET state = 'SUPERSEDED', revision = revision + 1,"
          + " ended_at = COALESCE(ended_at, UTC_TIMESTAMP(3)) WHERE id = #{id}")
  void supersede(long id);

  @Update(
      "UPDATE retag_run SET state = #{state}, problem = #{problem}, revision = revision + 1,"
          + " ended_at = IF(#{state} IN ('RUNNING', 'PAUSED'), NULL, UTC_TIMESTAMP(3))"
          + WHERE_REVISION)
  boolean setState(long id, long revision, RunState state, String problem);

  @Update(
      "UPDATE retag_run SET phase = 'TAGS', thresholds = #{thresholds}, revision = revision + 1"
          + WHERE_REVISION)
  boolean startTagging(long id, long revision, String thresholds);

  @Select(SELECT_RUNS + "WHERE id IN (SELECT latest_run FROM retag_job)")
  List<RunRow> selectLatestOfEachJob();

  @Select(
      "SELECT MAX(r.id) FROM retag_run r JOIN retag_part p ON p.run_id = r.id AND p.kind = #{kind} WHERE r.job = #{job} AND r.state = 'SUCCEEDED'")
  @Nullable Long selectLastSucceededWithStatistics(String job, String kind);

  @Delete("DELETE FROM retag_part WHERE run_id = #{run} AND kind = #{kind}")
  void deleteStatistics(long run, String kind);

  @Update("UPDATE retag_run SET phase = 'CACHE', revision = revision + 1" + WHERE_REVISION)
  boolean continueCachePhase(long id, long revision);

  /** The user shards have the phase that follows. */
  @Update(
      "UPDATE retag_run SET phase = (SELECT phase FROM retag_shard WHERE run_id = #{id} AND shard = 0), revision = revision + 1"
          + WHERE_REVISION)
  boolean endCachePhase(long id, long revision);
}
