package io.retag.mysql.connection;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.CancelledException;
import io.retag.application.port.Failure;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.RunSettings;
import io.retag.domain.mistake.Mistakes;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Executes SQL on one database. A callback holds exactly one connection, so the pool cannot
 * deadlock at any size. Callbacks may be retried and must be idempotent.
 *
 * <p>Reads run in a transaction too, which begins before the session variables are set: a proxy
 * keeps a transaction on one session of the primary, and may route any other statement elsewhere.
 */
public final class SqlExecutor implements AutoCloseable {

  /** In addition to the workers: takeovers, snapshot polling, lease renewal and load monitoring. */
  private static final int MAIN_EXTRA_CONNECTION_COUNT = 4;

  /** In addition to the workers: takeovers and load monitoring. */
  private static final int OTHER_EXTRA_CONNECTION_COUNT = 2;

  /** Ends a frozen reader's metadata locks, and exceeds the idle time of a pooled connection. */
  private static final long MIN_IDLE_TIMEOUT_SECONDS = 120;

  private static final Pattern PINNED_CLOCK = Pattern.compile("\\btimestamp\\s*=\\s*-?\\d");

  public interface SessionCallback<T> {
    T execute(Session session) throws SQLException;
  }

  private record ServerState(ServerMetadata metadata, SessionSettings settings) {}

  private record Connections(ConnectionFactory factory, ConnectionPool pool) {}

  /** The statements before and after a callback. */
  private record Scope(List<String> prologue, List<String> epilogue) {
    static final Scope AUTOCOMMIT = new Scope(List.of(), List.of());

    /** The keyword WORK distinguishes it from a write transaction in a statement log. */
    static final Scope READ = new Scope(List.of("START TRANSACTION"), List.of("COMMIT WORK"));

    /** Not declared READ ONLY, because MaxScale routes such a transaction to a replica. */
    static final Scope SNAPSHOT =
        new Scope(
            List.of(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                "START TRANSACTION WITH CONSISTENT SNAPSHOT"),
            List.of("ROLLBACK"));
  }

  private final DatabaseSettings database;
  private final RunSettings runSettings;
  private final long leaseSeconds;
  private final long lockWaitSeconds;
  private final SqlRetryPolicy retryPolicy;
  private final long idleTimeoutSeconds;
  private volatile @Nullable Connections connections;
  private volatile boolean closed;
  private volatile @Nullable ServerState serverState;

  SqlExecutor(DatabaseSettings database, RunSettings runSettings) {
    this.database = database;
    this.runSettings = runSettings;
    this.leaseSeconds = Math.max(1, runSettings.lease().toSeconds());
    this.lockWaitSeconds = Math.max(1, leaseSeconds / 3);
    this.idleTimeoutSeconds = Math.max(MIN_IDLE_TIMEOUT_SECONDS, leaseSeconds);
    this.retryPolicy =
        new SqlRetryPolicy(database.name(), runSettings.outageTimeout(), getSocketTimeout());
  }

  public DatabaseSettings getSettings() {
    return database;
  }

  public ServerMetadata getMetadata() {
    return getServerState().metadata;
  }

  public int getPoolSize() {
    return runSettings.workerCount()
        + (database.name().equals(DatabaseSettings.MAIN)
            ? MAIN_EXTRA_CONNECTION_COUNT
            : OTHER_EXTRA_CONNECTION_COUNT);
  }

  /**
   * Runs {@code callback} with the server's current timestamp. Its locks last until it returns, so
   * writes to rows that other processes need use {@link #runTransactionWithLockRetries} or
   * autocommit.
   */
  public <T> T execute(SessionCallback<T> callback) {
    return execute("", () -> true, callback);
  }

  /** Like {@link #execute}, for fast statements: a socket timeout counts as an outage. */
  public <T> T executeShortStatement(SessionCallback<T> callback) {
    return execute(Scope.READ, "", () -> true, SqlExecutor::isUnreachable, callback);
  }

  /** For fast writes whose row locks must last for one statement, even if this process freezes. */
  public <T> T executeInAutocommit(SessionCallback<T> callback) {
    return execute(Scope.AUTOCOMMIT, "", () -> true, SqlExecutor::isUnreachable, callback);
  }

  private static boolean isUnreachable(Throwable throwable) {
    return SqlErrors.isOutage(throwable) || SqlErrors.isSocketTimeout(throwable);
  }

  /** Like {@link #executeInAutocommit}, but returns {@code fallback} after a 1 s lock wait. */
  public <T> T executeUnlessLocked(T fallback, SessionCallback<T> callback) {
    return execute(
        Scope.AUTOCOMMIT,
        "innodb_lock_wait_timeout=1",
        () -> true,
        SqlExecutor::isUnreachable,
        session -> {
          try {
            return callback.execute(session);
          } catch (SQLException | RuntimeException e) {
            if (SqlErrors.isContention(e)) {
              return fallback;
            }
            throw e;
          }
        });
  }

  /**
   * Runs {@code callback} in a transaction and retries lock wait timeouts. The server closes an
   * idle lock holder after wait_timeout, which equals run.lease_seconds.
   */
  public <T> T runTransactionWithLockRetries(SessionCallback<T> callback) {
    return execute(
        new Scope(
            List.of("START TRANSACTION"),
            List.of("COMMIT", "SET wait_timeout=" + idleTimeoutSeconds)),
        "wait_timeout=" + leaseSeconds,
        () -> true,
        SqlErrors::isOutage,
        callback);
  }

  /**
   * @param settings assignments that override {@link SessionSettings} for this call only, such as
   *     {@code timestamp}, {@code time_zone} and {@code sql_mode}; may be empty
   * @param retryable whether a failed call may be retried
   */
  public <T> T execute(String settings, BooleanSupplier retryable, SessionCallback<T> callback) {
    return execute(Scope.READ, settings, retryable, SqlErrors::isOutage, callback);
  }

  /**
   * Like {@link #execute(String, BooleanSupplier, SessionCallback)}, in one consistent snapshot.
   * Metadata locks are held until {@code callback} returns, and any write is rolled back.
   */
  public <T> T executeInSnapshot(
      String settings, BooleanSupplier retryable, SessionCallback<T> callback) {
    return execute(Scope.SNAPSHOT, settings, retryable, SqlErrors::isOutage, callback);
  }

  private <T> T execute(
      Scope scope,
      String settings,
      BooleanSupplier retryable,
      Predicate<Throwable> isOutage,
      SessionCallback<T> callback) {
    SessionSettings defaults = getServerState().settings;
    ConnectionPool pool = requireNonNull(connections).pool;
    boolean pinsClock = PINNED_CLOCK.matcher(settings).find();
    String overrides =
        "innodb_lock_wait_timeout=%d, lock_wait_timeout=%1$d, net_read_timeout=%d, net_write_timeout=%2$d, wait_timeout=%d%s"
            .formatted(
                lockWaitSeconds,
                leaseSeconds,
                idleTimeoutSeconds,
                settings.isEmpty() ? "" : ", " + settings);
    return retryPolicy.execute(
        retryable,
        isOutage,
        () ->
            pool.executeWithConnection(session -> {
              for (String sql : scope.prologue) {
                session.execute(sql);
              }
              defaults.apply(session, overrides, pinsClock);
              T result = callback.execute(session);
              if (pinsClock) {
                // Otherwise the process list shows the idle connection as hours old.
                session.execute("SET timestamp=DEFAULT");
              }
              for (String sql : scope.epilogue) {
                session.execute(sql);
              }
              return result;
            }));
  }

  /** Executes the side-effect-free {@code statements} and returns the first permanent error. */
  public Optional<String> findStatementError(List<String> statements) {
    return findStatementError("", statements);
  }

  public Optional<String> findStatementError(String settings, List<String> statements) {
    return execute(
        settings,
        () -> true,
        session -> {
          try {
            for (String sql : statements) {
              session.execute(sql);
            }
            return Optional.empty();
          } catch (SQLException e) {
            if (!SqlErrors.isPermanent(e)) {
              throw e;
            }
            return Optional.of(SqlErrors.describe(e));
          }
        });
  }

  /** Returns the maximum wait for a server response. */
  private Duration getSocketTimeout() {
    return Duration.ofSeconds(Math.max(leaseSeconds, lockWaitSeconds + 4));
  }

  private ServerState getServerState() {
    ServerState state = serverState;
    return state != null ? state : loadServerState();
  }

  void invalidateMetadata() {
    serverState = null;
  }

  /** Does not retry the first connection, so that an invalid URL or password fails fast. */
  private synchronized ServerState loadServerState() {
    ServerState state = serverState;
    if (state != null) {
      return state;
    }
    Connections current = connections;
    try {
      if (current == null) {
        ConnectionFactory factory = new ConnectionFactory(database);
        state = readServerState(factory);
        current =
            new Connections(
                factory,
                new ConnectionPool(database.name(), factory, getPoolSize(), getSocketTimeout()));
      } else {
        state = reloadServerState(current);
      }
    } catch (SQLException e) {
      throw translateConnectError(e);
    }
    current.pool.selectIsolationLevel(state.metadata);
    connections = current;
    if (closed) {
      // close() ran during the first connection attempt, and found no pool.
      current.pool.close();
      throw new CancelledException();
    }
    serverState = state;
    return state;
  }

  private ServerState reloadServerState(Connections current) {
    return retryPolicy.execute(
        () -> true,
        SqlExecutor::isUnreachable,
        () -> {
          // They have the former max_allowed_packet, and count toward max_user_connections.
          current.pool.evictConnections();
          try {
            return readServerState(current.factory);
          } catch (SQLException e) {
            if (isUnreachable(e)) {
              throw e;
            }
            throw translateConnectError(e);
          }
        });
  }

  /** Uses a new connection, which still has the server's sql_mode and time_zone. */
  private ServerState readServerState(ConnectionFactory factory) throws SQLException {
    try (Connection connection = factory.connect(getSocketTimeout(), SessionSettings.AT_CONNECT)) {
      Session session = new Session(connection);
      session.execute("START TRANSACTION");
      Map<String, String> variables =
          SessionSettings.readVariables(session, ServerMetadata.IDENTITY_VARIABLES);
      ServerMetadata metadata = ServerMetadata.read(session, variables);
      if (metadata.schema().isEmpty() && database.name().equals(DatabaseSettings.MAIN)) {
        throw new Mistakes(
            "databases.main.url",
            "the url of database \"main\" names no schema. End it with /SCHEMA.");
      }
      SessionSettings settings =
          new SessionSettings(database.name(), variables, metadata.timeZone());
      settings.verify(session);
      session.execute("ROLLBACK");
      return new ServerState(metadata, settings);
    }
  }

  private RuntimeException translateConnectError(SQLException e) {
    String cause =
        "cannot connect to database \"%s\": %s. ".formatted(database.name(), SqlErrors.describe(e));
    Optional<String> loginAdvice = SqlErrors.findLoginAdvice(e);
    if (loginAdvice.isEmpty() && (isUnreachable(e) || SqlErrors.isKilled(e))) {
      return new Failure(
          cause
              + SqlErrors.findAvailabilityAdvice(e)
                  .orElse(
                      "Check its url, that the server is running, and that it is below max_connections."),
          e);
    }
    return new Mistakes(
        "databases." + database.name(),
        cause + loginAdvice.orElse("Check its url, user and password."));
  }

  void abort(Thread thread) {
    Connections current = connections;
    if (current != null) {
      current.pool.abort(thread);
    }
  }

  @Override
  public void close() {
    closed = true;
    Connections current = connections;
    if (current != null) {
      current.pool.close();
    }
  }
}
