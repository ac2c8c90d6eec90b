package io.retag.mysql.metadata;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.StatisticsChunk;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.target.Rejection;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlExecutorRegistry;
import io.retag.mysql.migration.SchemaMigrator;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

public final class MysqlRunRepository implements RunRepository {

  /**
   * No job has this name. Its row serializes the creation of runs, so that two jobs cannot claim
   * one key.
   */
  private static final String CREATION_LOCK = "";

  private final SqlExecutorRegistry executors;
  private final SqlExecutor executor;
  private final SchemaMigrator migrator;

  public MysqlRunRepository(SqlExecutorRegistry executors, SchemaMigrator migrator) {
    this.executors = executors;
    this.executor = executors.getMain();
    this.migrator = migrator;
  }

  @Override
  public void invalidateMetadata() {
    executors.invalidateMetadata();
    migrator.invalidateMetadata();
  }

  @Override
  public void migrateSchema() {
    migrator.migrate();
  }

  @Override
  public List<Mistake> checkPrivileges() {
    return migrator.checkPrivileges();
  }

  @Override
  public Instant getCurrentTime() {
    return executor.executeShortStatement(session -> getRunMapper(session).selectCurrentTime());
  }

  @Override
  public Optional<Run> find(RunId id) {
    return findOne(runs -> runs.selectByIdentity(id.job(), id.asOf(), id.label()));
  }

  @Override
  public Optional<Run> findLastSucceeded(String job) {
    return findOne(runs -> runs.selectLastSucceeded(job));
  }

  private Optional<Run> findOne(Function<RunMapper, RunMapper.@Nullable RunRow> query) {
    return migrator.hasTables()
        ? executor
            .executeShortStatement(
                session -> Optional.ofNullable(query.apply(getRunMapper(session))))
            .map(this::toRun)
        : Optional.empty();
  }

  @Override
  public List<Run> findRecent(String job, int limit) {
    return findRuns(job, limit, false);
  }

  @Override
  public List<Run> findRecentIncludingRolledBack(String job, int limit) {
    return findRuns(job, limit, true);
  }

  private List<Run> findRuns(String job, int limit, boolean includesRolledBack) {
    return migrator.hasTables()
        ? executor
            .executeShortStatement(
                session -> getRunMapper(session).selectRecent(job, limit, includesRolledBack))
            .stream()
            .map(this::toRun)
            .toList()
        : List.of();
  }

  /** Reads the run before and after its shards, so that all belong to one revision. */
  @Override
  public RunSnapshot loadSnapshot(long run) {
    return executor.executeShortStatement(session -> {
      while (true) {
        RunMapper.RunRow row = getRunMapper(session).selectByNumber(run);
        if (row == null) {
          throw createPrunedFailure(run);
        }
        Instant now = getRunMapper(session).selectCurrentTime();
        Run decoded = toRun(row);
        List<ShardMapper.ShardRow> shards =
            getShardMapper(session).selectUserShards(run, decoded.manifest().shardCount());
        List<ShardMapper.ShardRow> ownShards =
            switch (row.phase()) {
              case CACHE -> getShardMapper(session).selectCacheShards(run);
              case ROLLBACK -> getShardMapper(session).selectRollbackShards(run);
              case PERCENTILES, TAGS -> List.of();
            };
        if (row.equals(getRunMapper(session).selectByNumber(run))) {
          return new RunSnapshot(decoded, toShards(shards), toShards(ownShards), now);
        }
      }
    });
  }

  @Override
  public List<Run> findLatestOfEachJob() {
    return migrator.hasTables()
        ? executor
            .executeShortStatement(session -> getRunMapper(session).selectLatestOfEachJob())
            .stream()
            .map(this::toRun)
            .toList()
        : List.of();
  }

  @Override
  public Optional<Long> findLastSucceededWithStatistics(String job, String kind) {
    return migrator.hasTables()
        ? executor.executeShortStatement(session ->
            Optional.ofNullable(getRunMapper(session).selectLastSucceededWithStatistics(job, kind)))
        : Optional.empty();
  }

  @Override
  public void replaceStatistics(long run, List<StatisticsChunk> statistics) {
    executor.runTransactionWithLockRetries(session -> {
      statistics.stream()
          .map(StatisticsChunk::kind)
          .distinct()
          .forEach(kind -> getRunMapper(session).deleteStatistics(run, kind));
      StatisticsChunkTable.insert(session, run, StatisticsChunkTable.WHOLE_RUN, 0, statistics);
      return true;
    });
  }

  @Override
  public Counts loadCounts(long run) {
    return executor.executeShortStatement(session -> getShardMapper(session).selectCounts(run));
  }

  @Override
  public UserKey findShardStart(long run, int shard) {
    return executor
        .executeShortStatement(
            session -> Optional.ofNullable(getShardMapper(session).selectStart(run, shard)))
        .orElseThrow(() -> createPrunedFailure(run));
  }

  private static Failure createPrunedFailure(long run) {
    return new Failure(
        "run id=%d was not found in retag_run; it may have been pruned (run.keep_runs)."
            .formatted(run));
  }

  @Override
  public boolean create(
      RunId id,
      RunManifest manifest,
      RunPhase phase,
      List<KeyRange> ranges,
      List<StatisticsChunk> statistics,
      long expectedLatestRun) {
    return executor.runTransactionWithLockRetries(session -> {
      RunMapper runs = getRunMapper(session);

      runs.lockJob(id.job());
      runs.lockJob(CREATION_LOCK);
      if (runs.selectLatestOfEachJob().stream().anyMatch(run -> run.id() > expectedLatestRun)) {
        return false;
      }
      for (long earlierRun : runs.lockUnfinished(id.job())) {
        runs.supersede(earlierRun);
        getShardMapper(session).stopUnfinished(earlierRun);
      }
      runs.insert(
          id.job(),
          id.asOf(),
          id.label(),
          manifest.usesCache() ? RunPhase.CACHE : phase,
          RunJsonCodec.encodeManifest(manifest));
      long run = requireNonNull(runs.selectByIdentity(id.job(), id.asOf(), id.label())).id();
      runs.setLatest(id.job(), run);
      StatisticsChunkTable.insert(session, run, StatisticsChunkTable.WHOLE_RUN, 0, statistics);
      insertShards(session, run, 0, phase, ranges);
      return true;
    });
  }

  static void insertShards(
      Session session, long run, int firstNumber, RunPhase phase, List<KeyRange> ranges)
      throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (KeyRange range : ranges) {
      rows.add(
          new @Nullable Object[] {
            run, firstNumber + rows.size(), range.from(), range.to(), phase.name()
          });
    }
    session.insertAll(
        "INSERT INTO retag_shard (run_id, shard, from_key, to_key, phase) VALUES (?, ?, ?, ?, ?)",
        rows);
  }

  private static List<Shard> toShards(List<ShardMapper.ShardRow> rows) {
    return rows.stream().map(ShardMapper.ShardRow::toShard).toList();
  }

  @Override
  public boolean setPaused(Run run, boolean paused) {
    return updateState(run, paused ? RunState.PAUSED : RunState.RUNNING, "", _ -> {});
  }

  @Override
  public boolean cancel(Run run) {
    return updateState(
        run,
        RunState.CANCELLED,
        run.problem(),
        session -> getShardMapper(session).stopUnfinished(run.number()));
  }

  @Override
  public boolean markSucceeded(Run run, List<StatisticsChunk> merged) {
    return updateState(
        run,
        RunState.SUCCEEDED,
        "",
        session ->
            StatisticsChunkTable.insert(
                session, run.number(), StatisticsChunkTable.WHOLE_RUN, 0, merged));
  }

  @Override
  public boolean markFailed(Run run, String problem) {
    return updateState(run, RunState.FAILED, problem, _ -> {});
  }

  @Override
  public boolean reopen(Run run) {
    return updateState(
        run,
        RunState.RUNNING,
        "",
        session -> {
          ShardMapper shards = getShardMapper(session);
          if (run.manifest().usesCache()) {
            // The failure may have been fixed in the sources.
            getRunMapper(session).continueCachePhase(run.number(), run.revision() + 1);
            shards.stopCacheShards(run.number());
            shards.revokeLeases(run.number());
          }
          shards.retryFailed(run.number());
          shards.deleteRejections(run.number());
          shards.deleteStatisticsOfRejected(run.number(), StatisticsChunk.VALUES);
          shards.restartRejected(run.number());
        });
  }

  @Override
  public boolean startRollback(Run run) {
    return executor.runTransactionWithLockRetries(session -> {
      RunMapper runs = getRunMapper(session);
      ShardMapper shards = getShardMapper(session);
      runs.lockJob(run.id().job());
      if (runs.shareLockLatest(run.id().job()) != run.number()
          || !runs.startRollback(run.number(), run.revision())) {
        return false;
      }
      if (run.phase() == RunPhase.ROLLBACK) {
        shards.resumeRollback(run.number());
      } else {
        shards.stopUnfinished(run.number());
        insertShards(
            session,
            run.number(),
            shards.selectMaxNumber(run.number()) + 1,
            RunPhase.ROLLBACK,
            toShards(shards.selectUserShards(run.number(), run.manifest().shardCount())).stream()
                .map(Shard::range)
                .toList());
      }
      // The run may have copied a bad load.
      runs.markCacheSuspect(run.id().job());
      return true;
    });
  }

  @Override
  public boolean markRolledBack(Run run) {
    return executor.runTransactionWithLockRetries(session -> {
      RunMapper runs = getRunMapper(session);
      runs.lockJob(run.id().job());
      boolean changed = runs.setState(run.number(), run.revision(), RunState.ROLLED_BACK, "");
      if (changed) {
        runs.setLatest(
            run.id().job(),
            runs.selectRecent(run.id().job(), 1, false).stream()
                .mapToLong(RunMapper.RunRow::id)
                .findFirst()
                .orElse(0));
      }
      return changed;
    });
  }

  @Override
  public void markCacheSuspect(String job) {
    executor.runTransactionWithLockRetries(session -> {
      getRunMapper(session).markCacheSuspect(job);
      return true;
    });
  }

  private interface TransactionCallback {
    void execute(Session session) throws SQLException;
  }

  private boolean updateState(
      Run run, RunState state, String problem, TransactionCallback callback) {
    return executor.runTransactionWithLockRetries(session -> {
      boolean changed =
          getRunMapper(session).setState(run.number(), run.revision(), state, problem);
      if (changed) {
        callback.execute(session);
      }
      return changed;
    });
  }

  @Override
  public boolean startTagging(Run run, Map<String, BigDecimal> thresholds) {
    return executor.runTransactionWithLockRetries(session -> {
      boolean changed =
          getRunMapper(session)
              .startTagging(
                  run.number(), run.revision(), RunJsonCodec.encodeThresholds(thresholds));
      if (changed) {
        getShardMapper(session).startTagging(run.number());
        getShardMapper(session).deleteClaims(run.number());
      }
      return changed;
    });
  }

  @Override
  public void readStatistics(long run, String kind, Consumer<byte[]> reader) {
    StatisticsChunkTable.read(executor, run, kind, reader);
  }

  @Override
  public List<Rejection> findRejections(long run, int limit) {
    return executor.executeShortStatement(
        session -> getShardMapper(session).selectRejections(run, limit));
  }

  @Override
  public List<ShardClaim> findEarlierClaims(long run) {
    return executor.executeShortStatement(session -> getShardMapper(session).selectClaims(run));
  }

  @Override
  public void prune(String job, int runCount, int logCount) {
    new RunPruner(executor).prune(job, runCount, logCount);
  }

  private static RunMapper getRunMapper(Session session) {
    return session.getMapper(RunMapper.class);
  }

  private static ShardMapper getShardMapper(Session session) {
    return session.getMapper(ShardMapper.class);
  }

  private Run toRun(RunMapper.RunRow row) {
    return new Run(
        row.id(),
        new RunId(row.job(), row.asOf(), row.label()),
        RunJsonCodec.decodeManifest(row.basis()),
        row.state(),
        row.phase(),
        row.revision(),
        RunJsonCodec.decodeThresholds(row.thresholds()),
        row.problem(),
        row.startedAt(),
        row.endedAt());
  }
}
