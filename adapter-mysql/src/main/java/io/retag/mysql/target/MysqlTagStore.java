package io.retag.mysql.target;

import io.retag.application.port.TagStore;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.target.Patch;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.metadata.MysqlTransaction;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code slots} has the indexes of each target's values among the job's. */
public record MysqlTagStore(SqlExecutor main, List<TargetMapping> targets, List<int[]> slots)
    implements TagStore {
  @Override
  public <T> T runTransaction(Function<Transaction, T> callback) {
    return main.runTransactionWithLockRetries(
        session -> callback.apply(new MysqlTransaction(session, this::write)));
  }

  private WriteResult write(Session session, List<Patch> patches) throws SQLException {
    if (patches.isEmpty()) {
      return WriteResult.EMPTY;
    }
    BatchStatementExecutor statements = new BatchStatementExecutor(main, session, patches);
    return statements.sendInGroups(
        patches,
        group -> {
          for (int index = 0; index < targets.size(); index++) {
            List<Patch> changed = selectTarget(group, index);
            if (!changed.isEmpty()) {
              targets.get(index).write(changed, statements);
            }
          }
        });
  }

  private List<Patch> selectTarget(List<Patch> patches, int index) {
    return targets.size() == 1
        ? patches
        : patches.stream()
            .flatMap(patch -> Stream.ofNullable(patch.selectTarget(index, slots.get(index))))
            .toList();
  }

  @Override
  public List<Mistake> checkWritable() {
    return targets.stream()
        .flatMap(target -> new WritabilityCheck(main, target).findErrors().stream())
        .toList();
  }
}
