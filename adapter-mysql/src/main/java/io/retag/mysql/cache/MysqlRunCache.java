package io.retag.mysql.cache;

import static java.util.stream.Collectors.toMap;

import io.retag.application.port.EventCache;
import io.retag.application.port.EventSource;
import io.retag.domain.cache.SegmentPlanner;
import io.retag.domain.key.KeyRange;
import io.retag.domain.run.Run;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.key.BlockLocator;
import io.retag.mysql.metadata.CacheShardTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** The caches of one run's incremental sources, in that run's layout. */
final class MysqlRunCache implements EventCache.RunCache {
  private final SqlExecutor main;
  private final Run openedRun;
  private final BlockLayout layout;
  private final BlockLocator locator;
  private final SequencedMap<EventSource, List<TableCache>> tablesBySource;

  /**
   * {@code tablesBySource} has every source of the job, and no tables for one that is read whole.
   */
  MysqlRunCache(
      SqlExecutor main,
      Run run,
      BlockLayout layout,
      BlockLocator locator,
      SequencedMap<EventSource, List<TableCache>> tablesBySource) {
    this.main = main;
    this.openedRun = run;
    this.layout = layout;
    this.locator = locator;
    this.tablesBySource = tablesBySource;
  }

  long getRunNumber() {
    return openedRun.number();
  }

  private Stream<TableCache> streamTables() {
    return tablesBySource.values().stream().flatMap(List::stream);
  }

  @Override
  public boolean planRound(Run run, SegmentPlanner.Round round, Runnable keepAlive) {
    return new RoundPlanner(main, run, layout, round)
        .planAndStore(streamTables().toList(), keepAlive);
  }

  @Override
  public EventCache.SegmentCopy copySegment(
      int shard, KeyRange range, long maxBytes, Runnable keepAlive, Runnable beforeStatement) {
    CacheMapper.CacheRow row =
        main.execute(session ->
                Optional.ofNullable(
                    session
                        .getMapper(CacheMapper.class)
                        .selectCache(CacheShardTable.readCacheId(session, getRunNumber(), shard))))
            .orElseThrow(TableCache::createChangedFailure);
    TableCache table =
        streamTables()
            .filter(candidate -> candidate.signature().equals(row.signature()))
            .findFirst()
            .orElseThrow(TableCache::createChangedFailure);
    return new SegmentReader(main, table, row, locator, getAsOfDay())
        .read(range, maxBytes, keepAlive, beforeStatement);
  }

  @Override
  public List<EventSource> getSources() {
    Map<String, Long> idsBySignature =
        main
            .execute(
                session -> session.getMapper(CacheMapper.class).selectCaches(openedRun.id().job()))
            .stream()
            .filter(row -> row.plannedRun() >= getRunNumber())
            .collect(toMap(CacheMapper.CacheRow::signature, CacheMapper.CacheRow::id));
    List<EventSource> sources = new ArrayList<>();
    tablesBySource.forEach((source, tables) -> {
      List<Long> ids =
          tables.stream()
              .map(table ->
                  Optional.ofNullable(idsBySignature.get(table.signature()))
                      .orElseThrow(TableCache::createChangedFailure))
              .toList();
      sources.add(
          tables.isEmpty()
              ? source
              : new CachedEventSource(
                  source, main, ids, tables.getFirst().format(), locator, getAsOfDay()));
    });
    return sources;
  }

  private long getAsOfDay() {
    return openedRun.id().asOf().toEpochDay();
  }
}
