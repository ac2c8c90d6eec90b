package io.retag.mysql.target;

import io.retag.domain.target.Patch;
import java.sql.SQLException;
import java.util.List;

/** Patches existing rows, preserving foreign JSON members, even if written concurrently. */
interface ColumnPatcher {
  /** See {@link UserRowMapping#updatesOptimistically}. */
  default boolean isOptimistic(BatchStatementExecutor statements) {
    return false;
  }

  /** {@code patches} are one group of {@link BatchStatementExecutor#sendInGroups}. */
  void patch(List<Patch> patches, BatchStatementExecutor statements) throws SQLException;
}
