package io.retag.mysql.cache;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.retag.domain.cache.CachedTable;
import io.retag.domain.cache.Segment;
import io.retag.domain.cache.SegmentPlanner;
import io.retag.domain.run.Run;
import io.retag.mysql.catalog.TableIdentityReader;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.metadata.CacheShardTable;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one round of a run's cache phase, and stores it in one transaction. */
final class RoundPlanner {
  /** {@code replacedId} is a damaged cache that the new {@code row} replaces. */
  private record TablePlan(
      CacheMapper.CacheRow row,
      boolean isNew,
      @Nullable Long replacedId,
      SegmentPlanner.Plan plan) {}

  private static final class CacheDetachedException extends RuntimeException {}

  private final SqlExecutor main;
  private final Run run;
  private final BlockLayout layout;
  private final SegmentPlanner.Round round;
  private final Map<SqlExecutor, TableIdentityReader> identityReaders = new HashMap<>();

  RoundPlanner(SqlExecutor main, Run run, BlockLayout layout, SegmentPlanner.Round round) {
    this.main = main;
    this.run = run;
    this.layout = layout;
    this.round = round;
  }

  /** Returns false if the run or a cache changed meanwhile. */
  boolean planAndStore(List<TableCache> tables, Runnable keepAlive) {
    Map<String, CacheMapper.CacheRow> stored =
        main
            .execute(session -> session.getMapper(CacheMapper.class).selectCaches(run.id().job()))
            .stream()
            .collect(toMap(CacheMapper.CacheRow::signature, row -> row));
    String retiredIds =
        Stream.concat(Stream.of(-1), layout.listRetiredIds().stream())
            .map(String::valueOf)
            .collect(joining(","));
    List<TablePlan> plans = new ArrayList<>();
    for (TableCache table : tables) {
      keepAlive.run();
      CacheMapper.CacheRow row = stored.get(table.signature());
      plans.add(
          row == null ? planNewCache(table, null) : planExistingCache(table, row, retiredIds));
    }
    try {
      return main.runTransactionWithLockRetries(session -> store(session, plans));
    } catch (CacheDetachedException _) {
      return false;
    }
  }

  /** The id is random, so that no rows of an earlier cache can become part of it. */
  private TablePlan planNewCache(TableCache table, @Nullable Long replacedId) {
    SegmentPlanner.Plan plan =
        createPlanner(table)
            .createPlan(CachedTable.createEmpty(table.lookbackDays()), List.of(), Set.of());
    return new TablePlan(
        toRow(new SecureRandom().nextLong(Long.MAX_VALUE), table, plan), true, replacedId, plan);
  }

  private TablePlan planExistingCache(
      TableCache table, CacheMapper.CacheRow row, String retiredIds) {
    List<Segment> segments =
        main
            .execute(session -> session.getMapper(CacheMapper.class).selectSegments(row.id()))
            .stream()
            .map(CacheMapper.SegmentRow::toSegment)
            .toList();
    Map<Long, CacheMapper.FragmentCount> counts =
        main
            .execute(session -> {
              session.disableNetworkTimeout();
              return session.getMapper(CacheMapper.class).countFragments(row.id(), retiredIds);
            })
            .stream()
            .collect(toMap(CacheMapper.FragmentCount::segmentId, count -> count));
    Set<Long> invalidIds = new HashSet<>();
    for (Segment segment : segments) {
      CacheMapper.FragmentCount count =
          requireNonNullElse(
              counts.remove(segment.id()), new CacheMapper.FragmentCount(0, 0, false));
      if (count.hasRetiredBlock() || count.fragmentCount() != segment.copy().fragmentCount()) {
        invalidIds.add(segment.id());
      }
    }
    if (!counts.isEmpty()) {
      // These blocks have lost their segment, and would be counted twice.
      return planNewCache(table, row.id());
    }
    CachedTable state =
        row.plannedRun() == run.number() ? row.toCachedTable() : row.toCachedTable().withNextRun();
    SegmentPlanner.Plan plan = createPlanner(table).createPlan(state, segments, invalidIds);
    return new TablePlan(toRow(row.id(), table, plan), false, null, plan);
  }

  private SegmentPlanner createPlanner(TableCache table) {
    TableIdentityReader identities =
        identityReaders.computeIfAbsent(table.table().getExecutor(), TableIdentityReader::new);
    return new SegmentPlanner(
        run.id().asOf(),
        table.lookbackDays(),
        round,
        new MysqlTableEvidence(table, identities, layout.blockIds().size()));
  }

  private CacheMapper.CacheRow toRow(long id, TableCache table, SegmentPlanner.Plan plan) {
    return new CacheMapper.CacheRow(
        id, table.signature(), run.number(), CacheMapper.GSON.toJson(plan.table()));
  }

  private boolean store(Session session, List<TablePlan> plans) throws SQLException {
    List<CacheShardTable.CacheShard> shards =
        plans.stream()
            .flatMap(table ->
                table.plan.ranges().stream()
                    .map(range -> new CacheShardTable.CacheShard(table.row.id(), range)))
            .toList();
    if (!CacheShardTable.tryAddRound(session, run, shards)) {
      return false;
    }
    CacheMapper mapper = session.getMapper(CacheMapper.class);
    for (TablePlan table : plans) {
      Stream.ofNullable(table.replacedId).forEach(mapper::detachCache);
      if (table.isNew) {
        mapper.insertCache(run.id().job(), table.row);
      } else if (!mapper.updateCache(run.id().job(), table.row)) {
        throw new CacheDetachedException();
      }
      table.plan.statuses().forEach(mapper::updateStatus);
      table.plan.deletedIds().forEach(mapper::deleteSegment);
    }
    return true;
  }
}
