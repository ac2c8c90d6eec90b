package io.retag.mysql.target;

import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Gatherers;

/** Reads what one target stores for a list of distinct users. */
record TargetKeyReader(TargetMapping mapping) {
  List<StoredTags> read(SqlExecutor main, List<UserKey> users) {
    int usersPerStatement =
        KeyLookup.isDense(users)
            ? users.size()
            : (int)
                Math.clamp(
                    main.getMetadata().maxAllowedPacket()
                        / 2
                        / users.stream().mapToLong(RowChange::estimateKeyBytes).max().orElse(1),
                    1,
                    BatchStatementExecutor.MAX_ROWS_PER_STATEMENT);
    return users.stream()
        .gather(Gatherers.windowFixed(usersPerStatement))
        .flatMap(window -> main.execute(session -> query(session, window, false)).stream())
        .toList();
  }

  /**
   * Locks the rows of the patches that {@code filter} selects, and rebases those on what the rows
   * hold. Omits a patch that then needs no write.
   */
  List<Patch> lockAndRebase(
      List<Patch> patches, Predicate<Patch> filter, BatchStatementExecutor statements)
      throws SQLException {
    List<UserKey> users = KeyLookup.listUsers(patches.stream().filter(filter).toList());
    if (users.isEmpty()) {
      return patches;
    }
    Iterator<StoredTags> locked =
        statements.executeLockingRead(session -> query(session, users, true)).iterator();
    List<Patch> rebased = new ArrayList<>();
    for (Patch patch : patches) {
      StoredTags stored = filter.test(patch) ? locked.next() : null;
      if (stored == null) {
        rebased.add(patch);
      } else if (stored.getRejectionReason() != null) {
        statements.reject(patch, stored.getRejectionReason());
      } else {
        Optional.ofNullable(patch.rebase(stored)).ifPresent(rebased::add);
      }
    }
    return rebased;
  }

  private List<StoredTags> query(Session session, List<UserKey> users, boolean locking)
      throws SQLException {
    TargetTable table = mapping.table();
    String sql =
        "SELECT CAST(%s AS SIGNED), %s FROM %s WHERE %s AND %s ORDER BY %s%s"
            .formatted(
                new KeyLookup(table.key(), users).formatSelection(Integer::toString),
                String.join(", ", mapping.formatSelectList()),
                table.toSql(),
                table.formatUserCondition(users, !locking),
                mapping.formatRowFilter(),
                table.key().toSql(),
                locking ? " FOR UPDATE" : "");
    StoredTags[] stored = new StoredTags[users.size()];
    Arrays.fill(stored, mapping.getAbsentValues());
    ColumnValueDecoder decoder = new ColumnValueDecoder();
    TargetMapping.RowDecoder values = mapping.createDecoder();
    int[] openIndex = {-1};
    session.stream(
        sql,
        row -> {
          decoder.read(row, 0);
          if (openIndex[0] >= 0 && openIndex[0] != decoder.getLong()) {
            stored[openIndex[0]] = values.finishUser();
          }
          openIndex[0] = (int) decoder.getLong();
          values.addRow(row, false);
        });
    if (openIndex[0] >= 0) {
      stored[openIndex[0]] = values.finishUser();
    }
    return List.of(stored);
  }
}
