package io.retag.mysql.target;

import io.retag.domain.target.Patch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Merges in the client, because MySQL would normalize foreign JSON numbers. */
record TextPatcher(TargetTable target, Merger merger) implements ColumnPatcher {
  /**
   * @param characterCount as the server counts them
   * @param lossy whether writing {@code text} back would change the stored bytes
   */
  record LockedRow(
      int patchIndex, String text, long characterCount, boolean lossy, String digest) {}

  interface Merger {
    /** Returns null if the row needs no write, or after passing a reason to {@code rejector}. */
    @Nullable RowChange merge(Patch patch, LockedRow row, Consumer<String> rejector);
  }

  @Override
  public void patch(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {
    String digest =
        target.hasUniqueKey()
            ? "''"
            : "SHA2(COALESCE(%s, ''), 224)".formatted(target.column().toSql());
    List<LockedRow> rows =
        statements.executeLockingRead(
            target.formatLockingRead(formatColumns() + ", " + digest, patches, "TRUE"),
            TextPatcher::mapRow);
    rows.sort(Comparator.comparingInt(LockedRow::patchIndex));
    List<RowChange> merged = new ArrayList<>();
    for (LockedRow row : rows) {
      Patch patch = patches.get(row.patchIndex);
      RowChange change = merger.merge(patch, row, reason -> statements.reject(patch, reason));
      if (change != null) {
        merged.add(
            row.digest.isEmpty() ? change : change.restrictTo(digest + " = '" + row.digest + "'"));
      }
    }
    statements.sendChanges(
        merged,
        changes -> {
          List<Patch> sent = RowChange.getPatches(changes);
          statements.executeWrite(
              "UPDATE %s SET %s = %s WHERE %s"
                  .formatted(
                      target.toSql(),
                      target.column().toSql(),
                      target.formatValueByKey(changes),
                      target.formatRowCondition(sent, statements.canKillWrites())),
              RowChange.getParameters(changes));
        });
    statements.recordWritten(target, RowChange.getPatches(merged).stream().distinct().toList());
  }

  private String formatColumns() {
    String charset = target.column().charset();
    String lossy =
        charset.isEmpty() || charset.startsWith("utf8")
            ? "FALSE"
            : "CAST(CONVERT(CONVERT(%1$s USING utf8mb4) USING "
                + charset
                + ") AS BINARY) <> CAST(%1$s AS BINARY)";
    return ("%1$s, CHAR_LENGTH(%1$s), " + lossy).formatted(target.column().toSql());
  }

  private static LockedRow mapRow(ResultSet row) throws SQLException {
    String text = Objects.toString(row.getString(2), "");
    // MySQL's UTF-8 accepts encoded surrogates, which Java decodes as U+FFFD.
    return new LockedRow(
        row.getInt(1),
        text,
        row.getLong(3),
        row.getBoolean(4) || text.indexOf(0xFFFD) >= 0,
        row.getString(5));
  }
}
