package io.retag.mysql.changelog;

import io.retag.application.port.ChangeLog;
import io.retag.domain.changelog.UserChange;
import io.retag.mysql.connection.Session;
import java.io.ByteArrayOutputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Accesses retag_change, whose rows for one shard concatenate to that shard's entries. */
public final class ChangeTable {
  /**
   * The kind of the chunks in retag_part that describe a run's targets. They exist while its log is
   * complete.
   */
  public static final String HEADER_KIND = "log.header";

  /** Five rows fill an InnoDB page. */
  private static final int FRAGMENT_BYTES = 3_000;

  private ChangeTable() {}

  public static boolean append(
      Session session, ChangeLog.Position position, List<UserChange> changes) throws SQLException {
    byte[] entry = ChangeEncoder.encode(changes);
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (int start = 0; start < entry.length; start += FRAGMENT_BYTES) {
      rows.add(
          new Object[] {
            position.run(),
            position.shard(),
            Arrays.copyOfRange(entry, start, Math.min(entry.length, start + FRAGMENT_BYTES))
          });
    }
    session.insertAll("INSERT INTO retag_change (run_id, shard, data) VALUES (?, ?, ?)", rows);
    return true;
  }

  /** One statement, so that it sees only whole entries. */
  public static List<ChangeLog.Entry> read(Session session, ChangeLog.Position position)
      throws SQLException {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    session
        .queryList(
            "SELECT data FROM retag_change WHERE run_id = %d AND shard = %d ORDER BY id"
                .formatted(position.run(), position.shard()),
            row -> row.getBytes(1))
        .forEach(log::writeBytes);
    return ChangeDecoder.splitEntries(log.toByteArray());
  }
}
