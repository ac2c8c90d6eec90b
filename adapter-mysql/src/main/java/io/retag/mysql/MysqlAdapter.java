package io.retag.mysql;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.DistributedLockStore;
import io.retag.application.port.RunRepository;
import io.retag.application.port.ShardLeases;
import io.retag.application.port.StatementCanceller;
import io.retag.application.port.TableBinder;
import io.retag.application.settings.Settings;
import io.retag.mysql.connection.SqlExecutorRegistry;
import io.retag.mysql.metadata.MysqlDistributedLockStore;
import io.retag.mysql.metadata.MysqlRunRepository;
import io.retag.mysql.metadata.MysqlShardLeases;
import io.retag.mysql.migration.SchemaMigrator;

/** Creates the outbound ports for the configured databases. Connections are opened lazily. */
public final class MysqlAdapter implements AutoCloseable {
  private final Settings settings;
  private final SqlExecutorRegistry executors;
  private final SchemaMigrator migrator;

  public MysqlAdapter(Settings settings) {
    this.settings = settings;
    this.executors = new SqlExecutorRegistry(settings.databases().values(), settings.run());
    this.migrator = new SchemaMigrator(executors.getMain());
  }

  public RunRepository createRunRepository() {
    return new MysqlRunRepository(executors, migrator);
  }

  public ChangeLog createChangeLog() {
    return new MysqlChangeLog(executors, settings.job());
  }

  public ShardLeases createShardLeases() {
    return new MysqlShardLeases(executors.getMain());
  }

  public DistributedLockStore createLockStore() {
    return new MysqlDistributedLockStore(executors.getMain());
  }

  public TableBinder createTableBinder() {
    return new MysqlTableBinder(executors, settings.job());
  }

  public DatabaseMonitor createMonitor() {
    return new MysqlDatabaseMonitor(executors, settings.job());
  }

  public StatementCanceller createCanceller() {
    return executors;
  }

  @Override
  public void close() {
    executors.close();
  }
}
