package io.retag.benchmarks;

import java.io.IOException;
import java.util.List;

/**
 * Resets retag's own tables, which hold the load guard's baseline and the job's ownership of its
 * tags, so that each timed run starts as that night does in production.
 */
final class RetagMetadata {
  private static final String SNAPSHOT_PREFIX = "snapshot_";

  private final BenchmarkServer server;
  private final BenchmarkSubject retag;
  private final boolean incremental;

  /** A snapshot from an earlier invocation is not reused: its jar or rules may differ. */
  private boolean hasSnapshot;

  /**
   * With {@code incremental}, the first night runs on the tables as they were before the last day.
   */
  RetagMetadata(BenchmarkServer server, BenchmarkSubject retag, boolean incremental) {
    this.incremental = incremental;
    this.server = server;
    this.retag = retag;
  }

  void dropTables() {
    listTables().forEach(table -> server.getJdbc().execute("DROP TABLE " + table));
  }

  /** Runs the first night, untimed, and takes a snapshot of the resulting metadata. */
  void executeFirstRun() throws IOException, InterruptedException {
    dropTables();
    LastDay lastDay = new LastDay(server);
    if (incremental) {
      lastDay.undo();
    }
    retag.forceFirstRun();
    if (incremental) {
      lastDay.saveEditedUsersTags();
      lastDay.redo();
    }
    listTables().forEach(table -> copyTable(table, SNAPSHOT_PREFIX + table));
    hasSnapshot = true;
  }

  /** Resets the metadata to its state after the first night, whose tags the target must hold. */
  void restoreFirstRun() throws IOException, InterruptedException {
    if (!hasSnapshot) {
      executeFirstRun();
    }
    listTables().forEach(table -> copyTable(SNAPSHOT_PREFIX + table, table));
    if (incremental) {
      new LastDay(server).restoreEditedUsersTags();
    }
  }

  private List<String> listTables() {
    return server.findTablesLike("retag\\_%");
  }

  private void copyTable(String source, String destination) {
    server.getJdbc().execute("DROP TABLE IF EXISTS " + destination);
    server.getJdbc().execute("CREATE TABLE %s LIKE %s".formatted(destination, source));
    server.getJdbc().execute("INSERT INTO %s SELECT * FROM %s".formatted(destination, source));
  }
}
