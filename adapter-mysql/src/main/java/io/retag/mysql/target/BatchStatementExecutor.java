package io.retag.mysql.target;

import io.retag.application.port.TagStore;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlErrors;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.StatementTimer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends one transaction's changes in statements bounded in rows, bytes and time, and collects each
 * user's outcome. A group of users is written to every target or to none. If the server rejects a
 * row, the group is bisected to isolate that user.
 */
final class BatchStatementExecutor {
  /** Bounded because FIELD() searches the statement's keys linearly for each row. */
  static final int MAX_ROWS_PER_STATEMENT = 200;

  private static final int MAX_DENSE_ROWS_PER_STATEMENT = 1_000;

  /** Bounds the heap that a statement needs, and the stored values that it reads and rewrites. */
  private static final long MAX_BYTES_PER_STATEMENT = 1 << 20;

  // Together, these keep a transaction's row locks below one second.
  private static final Duration DEFERRAL_THRESHOLD = Duration.ofMillis(350);
  private static final Duration STATEMENT_TIMEOUT = Duration.ofMillis(400);
  private static final Duration TRANSACTION_TIMEOUT = Duration.ofMillis(800);

  /** A row changed after it was read. The group is undone, and sent again with locking reads. */
  static final class StaleReadException extends RuntimeException {}

  interface Sender<T> {
    void send(List<T> rows) throws SQLException;
  }

  private final SqlExecutor executor;
  private final Session session;
  private final boolean hasSeveralUsers;
  private final int maxRowsPerStatement;
  private final long startNanos = System.nanoTime();
  private final List<UserChange> applied = new ArrayList<>();
  private final List<Rejection> rejected = new ArrayList<>();
  private final List<Patch> deferred = new ArrayList<>();
  private final Map<UserKey, UserChange> groupWrites = new HashMap<>();
  private final Map<UserKey, String> groupRejections = new LinkedHashMap<>();
  private List<Patch> group = List.of();
  private boolean hasStaleRead;

  BatchStatementExecutor(SqlExecutor executor, Session session, List<Patch> patches)
      throws SQLException {
    this.executor = executor;
    this.session = session;
    this.hasSeveralUsers = patches.size() > 1;
    this.maxRowsPerStatement =
        KeyLookup.isDense(KeyLookup.listUsers(patches))
            ? MAX_DENSE_ROWS_PER_STATEMENT
            : MAX_ROWS_PER_STATEMENT;
    // The timeout of a single user, and the fallback if a timed-out statement cannot be killed.
    session.execute("SET innodb_lock_wait_timeout=1");
  }

  /** Passes {@code patches} to {@code sender} in groups whose stored values fit one statement. */
  TagStore.WriteResult sendInGroups(List<Patch> patches, Sender<Patch> sender) throws SQLException {
    for (List<Patch> shortValues :
        split(patches, Patch::getStoredLength, MAX_BYTES_PER_STATEMENT)) {
      for (List<Patch> users :
          split(
              shortValues,
              patch -> RowChange.estimateKeyBytes(patch.getUser()),
              executor.getMetadata().maxAllowedPacket() / 2)) {
        sendOrBisect(users, sender);
      }
    }
    return new TagStore.WriteResult(applied, rejected, deferred);
  }

  /** The changes of one call to {@code sender} are all plain text, or all expressions. */
  void sendChanges(List<RowChange> changes, Sender<RowChange> sender) throws SQLException {
    long maxBytes =
        Math.min(4 * MAX_BYTES_PER_STATEMENT, executor.getMetadata().maxAllowedPacket() / 2);
    for (List<RowChange> sameKind :
        changes.stream().collect(Collectors.partitioningBy(RowChange::isPlainText)).values()) {
      for (List<RowChange> statement : split(sameKind, RowChange::estimateBytes, maxBytes)) {
        sender.send(statement);
      }
    }
  }

  private <T> List<List<T>> split(List<T> rows, ToLongFunction<T> sizer, long maxBytes) {
    List<List<T>> groups = new ArrayList<>();
    long bytes = 0;
    for (T row : rows) {
      long size = sizer.applyAsLong(row);
      if (groups.isEmpty()
          || groups.getLast().size() == maxRowsPerStatement
          || bytes + size > maxBytes) {
        groups.add(new ArrayList<>());
        bytes = 0;
      }
      groups.getLast().add(row);
      bytes += size;
    }
    return groups;
  }

  private void sendOrBisect(List<Patch> users, Sender<Patch> sender) throws SQLException {
    if (users.isEmpty() || shouldDefer()) {
      deferred.addAll(users);
      return;
    }
    group = users;
    boolean hadStaleRead = hasStaleRead;
    groupWrites.clear();
    groupRejections.clear();
    session.execute("SAVEPOINT user_group");
    try {
      sender.send(users);
      if (groupRejections.isEmpty()) {
        users.stream()
            .map(patch -> groupWrites.get(patch.getUser()))
            .filter(Objects::nonNull)
            .forEach(applied::add);
        return;
      }
    } catch (StaleReadException _) {
      hasStaleRead = true;
    } catch (SQLException e) {
      if (!RowErrors.isRowError(e)) {
        throw e;
      } else if (users.size() == 1) {
        reject(users.getFirst(), RowErrors.formatReason(e));
      }
    }
    session.execute("ROLLBACK TO SAVEPOINT user_group");
    groupRejections.forEach((user, reason) -> rejected.add(new Rejection(user, reason)));
    List<Patch> remaining =
        users.stream().filter(patch -> !groupRejections.containsKey(patch.getUser())).toList();
    int middle =
        groupRejections.isEmpty() && hadStaleRead == hasStaleRead ? remaining.size() / 2 : 0;
    sendOrBisect(remaining.subList(0, middle), sender);
    sendOrBisect(remaining.subList(middle, remaining.size()), sender);
  }

  /** Whether every row must be locked and read again before it is written. */
  boolean needsLockingReads() {
    return hasStaleRead;
  }

  ServerMetadata getMetadata() {
    return executor.getMetadata();
  }

  /** Never before the first outcome, so that every transaction makes progress. */
  private boolean shouldDefer() {
    return (!applied.isEmpty() || !rejected.isEmpty())
        && System.nanoTime() - startNanos > DEFERRAL_THRESHOLD.toNanos();
  }

  /**
   * False on MySQL 5.7. There, a write that is killed while its foreign key check waits for a lock
   * retries in a busy loop, and can bring the server down. A trigger may contain such a write.
   */
  boolean canKillWrites() {
    ServerMetadata metadata = executor.getMetadata();
    return metadata.mariaDb() || metadata.version() >= 80_000;
  }

  /** Executes a write, and returns the matched row count. */
  int executeWrite(String sql, List<? extends @Nullable String> parameters) throws SQLException {
    return executeTimed(canKillWrites(), _ -> session.update(sql, parameters));
  }

  <T> T executeLockingRead(SqlExecutor.SessionCallback<T> reader) throws SQLException {
    return executeTimed(true, reader);
  }

  <T> List<T> executeLockingRead(String sql, Session.RowMapper<T> mapper) throws SQLException {
    return executeLockingRead(_ -> session.queryList(sql, mapper));
  }

  /** A transaction with a single user blocks no other row, so its statements may be slow. */
  private <T> T executeTimed(boolean killable, SqlExecutor.SessionCallback<T> statement)
      throws SQLException {
    long statementStartNanos = System.nanoTime();
    long timeoutNanos =
        Math.clamp(
            startNanos + TRANSACTION_TIMEOUT.toNanos() - statementStartNanos,
            STATEMENT_TIMEOUT.toNanos() / 8,
            STATEMENT_TIMEOUT.toNanos());
    StatementTimer timer =
        killable && hasSeveralUsers
            ? new StatementTimer(executor, Duration.ofNanos(timeoutNanos))
            : null;
    try {
      T result = statement.execute(session);
      if (timer == null || !timer.stopAndCheckTimeout()) {
        return result;
      }
    } catch (SQLException | RuntimeException e) {
      boolean aborted = timer != null && timer.stopAndCheckTimeout();
      if (!aborted && !SqlErrors.hasErrorCode(e, SqlErrors.LOCK_WAIT_TIMEOUT)) {
        throw e;
      }
    }
    // Without the SQLException as its cause, which the executor would retry.
    throw new TagStore.LockTimeoutException(
        group, Duration.ofNanos(System.nanoTime() - statementStartNanos));
  }

  /** The old values of {@code patches} must be those that their rows held under the lock. */
  void recordWritten(TargetTable table, List<Patch> patches) {
    List<String> names = table.listValueNames();
    patches.forEach(patch -> recordWritten(UserChange.of(patch, names)));
  }

  void recordWritten(UserChange change) {
    groupWrites.merge(change.user(), change, UserChange::concat);
  }

  /** Undoes the user's writes to every target, once the group has been sent. */
  void reject(Patch patch, String reason) {
    groupRejections.putIfAbsent(patch.getUser(), reason);
  }
}
