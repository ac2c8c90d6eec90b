package io.retag.mysql.connection;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.MysqlDataSource;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import io.retag.application.port.CancelledException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connection pool of one database. Tracks each thread's active connection. */
final class ConnectionPool implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(1);

  private final ConnectionFactory factory;
  private final Duration socketTimeout;
  private final HikariDataSource dataSource;
  private final Map<Thread, JdbcConnection> activeConnections = new ConcurrentHashMap<>();
  private final Set<CompletableFuture<?>> cleanupTasks = ConcurrentHashMap.newKeySet();
  private volatile String isolationLevel = "READ COMMITTED";

  ConnectionPool(String name, ConnectionFactory factory, int size, Duration socketTimeout) {
    this.factory = factory;
    this.socketTimeout = socketTimeout;
    HikariConfig config = new HikariConfig();
    config.setPoolName("retag-" + name);
    config.setDataSource(
        new MysqlDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return openConnection();
          }

          // The pool waits this many seconds for its own thread, and warns if that has not ended.
          @Override
          public int getLoginTimeout() {
            return 5;
          }
        });
    // executeWithConnection evicts it. The pool would also log a stack trace for each aborted
    // statement.
    config.setExceptionOverride(
        new SQLExceptionOverride() {
          @java.lang.Override
          public SQLExceptionOverride.Override adjudicate(SQLException e) {
            return SQLExceptionOverride.Override.DO_NOT_EVICT;
          }
        });
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(0);
    config.setIdleTimeout(Duration.ofMinutes(1).toMillis());
    config.setConnectionTimeout(Duration.ofSeconds(5).toMillis());
    config.setValidationTimeout(Duration.ofSeconds(1).toMillis());
    config.setInitializationFailTimeout(-1);
    dataSource = new HikariDataSource(config);
  }

  private Connection openConnection() throws SQLException {
    // Set sql_mode at connect time, so that the driver escapes strings for the same mode.
    Connection connection =
        factory.connect(
            socketTimeout, SessionSettings.AT_CONNECT + "," + SessionSettings.STRICT_SQL_MODE);
    try {
      new Session(connection).execute("SET SESSION TRANSACTION ISOLATION LEVEL " + isolationLevel);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** Applies to new connections. A statement-based binlog rejects writes under READ COMMITTED. */
  void selectIsolationLevel(ServerMetadata metadata) {
    isolationLevel = metadata.statementBinlog() ? "REPEATABLE READ" : "READ COMMITTED";
  }

  /** Closes the idle connections now, and each active one when its call ends. */
  void evictConnections() {
    dataSource.getHikariPoolMXBean().softEvictConnections();
  }

  /** Evicts the connection if {@code callback} throws, which also rolls back its transaction. */
  <T> T executeWithConnection(SqlExecutor.SessionCallback<T> callback) throws SQLException {
    CancelledException.throwIfInterrupted();
    Connection connection = dataSource.getConnection();
    JdbcConnection physical = connection.unwrap(JdbcConnection.class);
    activeConnections.put(Thread.currentThread(), physical);
    long connectionId = physical.getId();
    boolean succeeded = false;
    try {
      T result = callback.execute(new Session(connection));
      succeeded = true;
      return result;
    } catch (SQLException | RuntimeException e) {
      if (SqlErrors.isSocketTimeout(e)) {
        // Otherwise each retry would leave another instance of the slow statement running.
        killQueryAsync(connectionId, socketTimeout.minusSeconds(2));
      } else if (SqlErrors.isReadOnly(e)) {
        // The other connections lead to the same demoted primary.
        evictConnections();
      }
      throw e;
    } finally {
      if (activeConnections.remove(Thread.currentThread()) != null && succeeded) {
        connection.close();
      } else {
        physical.abortInternal();
        dataSource.evictConnection(connection);
      }
    }
  }

  void abort(Thread thread) {
    JdbcConnection connection = activeConnections.remove(thread);
    if (connection == null) {
      return;
    }
    long connectionId = connection.getId();
    try {
      connection.abortInternal();
    } catch (SQLException e) {
      LOG.debug("The connection was closed already", e);
    }
    // The server detects a closed socket, and releases locks, only when the statement ends.
    killQueryAsync(connectionId, Duration.ZERO);
  }

  private void killQueryAsync(long connectionId, Duration minRunTime) {
    cleanupTasks.removeIf(Future::isDone);
    cleanupTasks.add(
        CompletableFuture.runAsync(
            () -> killQuery(connectionId, minRunTime), ConnectionPool::startDaemon));
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task, "retag-pool");
    thread.setDaemon(true);
    thread.start();
  }

  private void killQuery(long connectionId, Duration minRunTime) {
    // After a failover, connectionId may identify another client's connection.
    String ownershipQuery =
        "SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = %d AND %s AND TIME >= %d"
            .formatted(connectionId, SqlSyntax.OWN_ACCOUNT_CONDITION, minRunTime.toSeconds());
    try (Connection connection = factory.connect(KILL_TIMEOUT, SessionSettings.AT_CONNECT)) {
      Session session = new Session(connection);
      session.execute("START TRANSACTION");
      if (session.queryInteger(ownershipQuery).isPresent()) {
        session.execute("KILL QUERY " + connectionId);
      }
    } catch (SQLException e) {
      LOG.debug("Statement {} was not killed: {}", connectionId, SqlErrors.describe(e));
    }
  }

  @Override
  public void close() {
    // Close asynchronously: during an outage, close() blocks on the pending connection attempt.
    cleanupTasks.add(CompletableFuture.runAsync(dataSource::close, ConnectionPool::startDaemon));
    CompletableFuture.allOf(cleanupTasks.toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, KILL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
