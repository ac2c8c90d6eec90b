package io.retag.mysql.metadata;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.EventCache;
import io.retag.application.port.TagStore;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.Patch;
import io.retag.mysql.changelog.ChangeTable;
import io.retag.mysql.connection.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fence and checkpoint statements of a transaction that writes tags. */
public record MysqlTransaction(Session session, TargetWriter writer)
    implements TagStore.Transaction {
  /** This adapter's segment copies. */
  public interface StorableSegment extends EventCache.SegmentCopy {
    boolean store(Session session) throws SQLException;
  }

  public interface TargetWriter {
    TagStore.WriteResult write(Session session, List<Patch> patches) throws SQLException;
  }

  @Override
  public Optional<Shard> lockShard(long run, int shard) {
    return Optional.ofNullable(session.getMapper(ShardMapper.class).lock(run, shard))
        .map(ShardMapper.ShardRow::toShard);
  }

  @Override
  public long lockLatestRun(String job) {
    RunMapper runs = session.getMapper(RunMapper.class);
    long latest = runs.shareLockLatest(job);
    return runs.isInRollback(latest) ? 0 : latest;
  }

  @Override
  public TagStore.WriteResult write(List<Patch> patches) {
    return session.executeUnchecked(_ -> writer.write(session, patches));
  }

  @Override
  public void appendChanges(ChangeLog.Position position, List<UserChange> changes) {
    session.executeUnchecked(_ -> ChangeTable.append(session, position, changes));
  }

  @Override
  public void storeSegment(EventCache.SegmentCopy segment) {
    session.executeUnchecked(((StorableSegment) segment)::store);
  }

  @Override
  public void storeCheckpoint(
      long run, Shard locked, TagStore.Checkpoint checkpoint, Duration lease) {
    Shard next = checkpoint.shard();
    List<@Nullable Object[]> rejections = new ArrayList<>();
    checkpoint
        .rejections()
        .forEach(
            rejection -> rejections.add(new Object[] {run, rejection.user(), rejection.reason()}));
    boolean stored =
        session.executeUnchecked(_ -> {
          StatisticsChunkTable.insert(
              session, run, next.number(), next.step(), checkpoint.chunks());
          session.insertAll(
              "INSERT INTO retag_rejection (run_id, user_key, reason) VALUES (?, ?, ?)",
              rejections);
          return session
              .getMapper(ShardMapper.class)
              .compareAndSet(run, locked, next, lease.toMillis());
        });
    if (!stored) {
      throw new IllegalStateException("shard " + locked.number() + " changed while it was locked");
    }
  }
}
