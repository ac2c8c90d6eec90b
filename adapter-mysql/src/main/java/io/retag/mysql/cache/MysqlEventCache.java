package io.retag.mysql.cache;

import io.retag.application.port.EventCache;
import io.retag.application.port.EventSource;
import io.retag.application.port.PermanentFailure;
import io.retag.application.port.StatisticsChunk;
import io.retag.application.port.UserTable;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.shard.ShardPlan;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.source.MysqlSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

public final class MysqlEventCache implements EventCache {
  private static final int FRAGMENTS_PER_DELETE = 100;
  private static final int DELETE_WEIGHT = 1_000;

  private final SqlExecutor main;
  private final JobDefinition job;
  private final UserTable users;
  private final KeyColumn userKey;
  private final List<MysqlSource> sources;
  private @Nullable MysqlRunCache openedCache;

  /** {@code userKey} is a column of {@code main}. */
  public MysqlEventCache(
      SqlExecutor main,
      JobDefinition job,
      UserTable users,
      KeyColumn userKey,
      List<MysqlSource> sources) {
    this.main = main;
    this.job = job;
    this.users = users;
    this.userKey = userKey;
    this.sources = sources;
  }

  @Override
  public OptionalLong estimateBytes(EventSource source, SourceProjection projection) {
    long bytesPerRow = createFormat(source).estimateBytesPerRow();
    return sources.stream()
        .filter(source::equals)
        .flatMap(match -> match.listSegmentedTables(projection).stream())
        .mapToLong(table -> bytesPerRow * table.estimateRowCount(KeyRange.ALL))
        .reduce(Long::sum);
  }

  private BlockFormat createFormat(EventSource source) {
    return BlockFormat.of(
        source,
        job.getFeatures(source.getSource()).stream()
            .filter(feature -> job.tags().getUsedFeatures().contains(feature.name()))
            .toList(),
        !userKey.getTypeName().isEmpty());
  }

  @Override
  public List<StatisticsChunk> createLayout(
      @Nullable Run previous, ShardPlan plan, Runnable keepAlive) {
    String keyDescription = userKey.describeFingerprints(main.getMetadata());
    return Optional.ofNullable(previous)
        .flatMap(run -> BlockLayout.load(main, run.number()))
        .filter(layout -> layout.keyDescription().equals(keyDescription))
        .map(layout ->
            layout.splitBlocks(
                BlockLayout.findOversizedBlocks(plan, layout.createLocator(userKey, main)),
                users,
                keepAlive))
        .orElseGet(() -> BlockLayout.create(keyDescription, users, keepAlive))
        .toChunks();
  }

  @Override
  public synchronized RunCache open(Run run) {
    if (openedCache == null || openedCache.getRunNumber() != run.number()) {
      BlockLayout layout =
          BlockLayout.load(main, run.number())
              .filter(stored ->
                  stored.keyDescription().equals(userKey.describeFingerprints(main.getMetadata())))
              .orElseThrow(() ->
                  new PermanentFailure(
                      "the user key or the server's version has changed since run %s was planned, so its event cache no longer matches the users. Start a run with a new label."
                          .formatted(run.id())));
      SequencedMap<EventSource, List<TableCache>> tablesBySource = new LinkedHashMap<>();
      sources.forEach(source -> tablesBySource.put(source, listTableCaches(source, run, layout)));
      openedCache =
          new MysqlRunCache(main, run, layout, layout.createLocator(userKey, main), tablesBySource);
    }
    return openedCache;
  }

  /**
   * The run's manifest decides, because the setting is not part of the rules and may differ between
   * processes.
   */
  private List<TableCache> listTableCaches(MysqlSource source, Run run, BlockLayout layout) {
    Integer lookbackDays = run.manifest().lookbackDays().get(source.getSource().name());
    if (lookbackDays == null) {
      return List.of();
    }
    BlockFormat format = createFormat(source);
    return source.listSegmentedTables(format.projection()).stream()
        .map(table -> TableCache.of(source.getSource(), table, format, lookbackDays, layout))
        .toList();
  }

  @Override
  public boolean detachUnused(Run run) {
    return main.executeInAutocommit(session -> {
      CacheMapper mapper = session.getMapper(CacheMapper.class);
      mapper.detachUnused(job.job(), run.number());
      return !mapper.selectCaches("").isEmpty();
    });
  }

  @Override
  public void deleteDetached(IntConsumer beforeWrite) {
    for (CacheMapper.CacheRow row :
        main.execute(session -> session.getMapper(CacheMapper.class).selectCaches(""))) {
      do {
        beforeWrite.accept(DELETE_WEIGHT);
      } while (main.executeInAutocommit(session ->
          session.getMapper(CacheMapper.class).deleteFirstFragments(row.id(), FRAGMENTS_PER_DELETE))
          == FRAGMENTS_PER_DELETE);
      main.executeInAutocommit(session -> {
        session.getMapper(CacheMapper.class).deleteSegments(row.id());
        session.getMapper(CacheMapper.class).deleteCache(row.id());
        return true;
      });
    }
  }
}
