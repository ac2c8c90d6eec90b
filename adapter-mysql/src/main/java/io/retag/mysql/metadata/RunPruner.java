package io.retag.mysql.metadata;

import io.retag.domain.run.RunState;
import io.retag.mysql.changelog.ChangeTable;
import io.retag.mysql.connection.SqlExecutor;
import java.util.List;
import java.util.stream.Stream;

/** Deletes old runs' records in short statements. */
record RunPruner(SqlExecutor executor) {
  private static final int DELETE_BATCH_SIZE = 500;

  void prune(String job, int runCount, int logCount) {
    List<RunMapper.RunStateRow> runs =
        executor.executeShortStatement(
            session -> session.getMapper(RunMapper.class).selectStates(job));
    boolean passedLastSucceeded = false;
    // A rollback of every logged run leaves the succeeded run before them as the baseline.
    boolean passedBaseline = false;
    int age = 0;
    for (RunMapper.RunStateRow run : runs) {
      String condition = "run_id = " + run.id();
      boolean succeeded = run.state() == RunState.SUCCEEDED;
      boolean rolledBack = run.state() == RunState.ROLLED_BACK;
      if (rolledBack || (age >= logCount && (succeeded || passedLastSucceeded))) {
        executor.executeShortStatement(session ->
            session.update(
                "DELETE FROM retag_part WHERE %s AND kind = ?".formatted(condition),
                List.of(ChangeTable.HEADER_KIND)));
        deleteInBatches("retag_change", condition);
      }
      if (passedBaseline && age >= runCount) {
        Stream.of("retag_part", "retag_rejection", "retag_stint", "retag_shard")
            .forEach(table -> deleteInBatches(table, condition));
        deleteInBatches("retag_run", "id = " + run.id());
      } else if (passedLastSucceeded) {
        deleteInBatches("retag_part", condition + " AND kind LIKE 'sample.%'");
      } else if (succeeded) {
        deleteInBatches(
            "retag_part", condition + " AND shard <> " + StatisticsChunkTable.WHOLE_RUN);
      }
      passedLastSucceeded |= succeeded;
      passedBaseline |= succeeded && age >= logCount;
      age += rolledBack ? 0 : 1;
    }
  }

  private void deleteInBatches(String table, String condition) {
    String sql = "DELETE FROM %s WHERE %s LIMIT %d".formatted(table, condition, DELETE_BATCH_SIZE);
    int deletedCount;
    do {
      deletedCount = executor.executeShortStatement(session -> session.update(sql, List.of()));
    } while (deletedCount == DELETE_BATCH_SIZE);
  }
}
