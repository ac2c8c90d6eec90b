package io.retag.mysql.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.domain.changelog.DeletedRows;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row per user and id. Ids are compared by the server, under their column's collation. */
final class RelationMapping implements TargetMapping {
  /** {@code id} is an index of {@code idLiterals}. */
  private record UserId(UserKey user, int id) {}

  private final TargetTable table;
  private final List<String> idLiterals;
  private final String idList;
  private final StoredTags empty;
  private final List<String> names;
  private final WholeRowFormat wholeRowFormat;

  RelationMapping(TargetTable table, List<String> idLiterals) {
    this.table = table;
    this.names = table.listValueNames();
    this.wholeRowFormat = new WholeRowFormat(table);
    this.idLiterals = idLiterals;
    this.idList = String.join(",", idLiterals);
    this.empty = StoredTags.ofRepeated(false, idLiterals.size());
  }

  @Override
  public TargetTable table() {
    return table;
  }

  @Override
  public List<ValueFormat> getFormats() {
    return Collections.nCopies(idLiterals.size(), ValueFormat.MEMBERSHIP);
  }

  /** The id's position from 1. */
  @Override
  public List<String> formatSelectList() {
    return List.of("FIELD(%s,%s)".formatted(table.column().toSql(), idList));
  }

  @Override
  public String formatRowFilter() {
    return "%s IN (%s)".formatted(table.column().toSql(), idList);
  }

  @Override
  public int getMaxRowsPerUser() {
    return idLiterals.size() + 1;
  }

  @Override
  public StoredTags getAbsentValues() {
    return empty;
  }

  @Override
  public RowDecoder createDecoder() {
    int idCount = idLiterals.size();
    return new RowDecoder() {
      private final ColumnValueDecoder decoder = new ColumnValueDecoder();
      private final Map<BitSet, StoredTags> instances = new HashMap<>();

      // The user's ids, followed by those in excluded rows.
      private final BitSet ids = new BitSet();

      @Override
      public void addRow(Row row, boolean excluded) {
        decoder.read(row, 1);
        ids.set((int) decoder.getLong() - 1 + (excluded ? idCount : 0));
      }

      @Override
      public StoredTags finishUser() {
        StoredTags stored = instances.get(ids);
        if (stored == null) {
          stored =
              new StoredTags(
                  IntStream.range(0, idCount)
                      .mapToObj(index ->
                          !ids.get(index) && ids.get(idCount + index)
                              ? ValueFormat.Unmodified.VALUE
                              : (Object) ids.get(index))
                      .toArray());
          instances.put((BitSet) ids.clone(), stored);
        }
        ids.clear();
        return stored;
      }
    };
  }

  /** Compares with the locked rows, because no unique index may prevent a duplicate. */
  @Override
  public void write(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {
    List<RowChange> deletions = new ArrayList<>();
    List<RowChange> insertions = new ArrayList<>();
    List<RowChange> restorations = new ArrayList<>();
    IdentityHashMap<RowChange, Integer> insertedIds = new IdentityHashMap<>();
    for (Patch patch : new TargetKeyReader(this).lockAndRebase(patches, _ -> true, statements)) {
      for (int id = 0; id < idLiterals.size(); id++) {
        if (!patch.isChanged(id)) {
          continue;
        }
        RowChange change = new RowChange(patch, idLiterals.get(id), List.of());
        if (patch.getNewValue(id) instanceof DeletedRows(var rows)) {
          List<RowChange> wholeRows =
              rows.stream().map(row -> wholeRowFormat.toNewRow(patch, row)).toList();
          restorations.addAll(wholeRows);
          if (Objects.equals(patch.getOldValue(id), true)) {
            deletions.add(change); // A repair has inserted another row for the id.
          }
          for (RowChange row : wholeRows) {
            insertedIds.put(row, id);
          }
        } else if (Objects.equals(patch.getNewValue(id), true)) {
          insertions.add(change);
          insertedIds.put(change, id);
        } else {
          deletions.add(change);
        }
      }
    }
    // First, so that a unique index on the key alone admits the user's new id.
    Set<UserId> keptIds = new HashSet<>();
    statements.sendChanges(deletions, changes -> sendDelete(changes, keptIds, statements));
    restorations.removeIf(change ->
        keptIds.contains(
            new UserId(change.patch().getUser(), requireNonNull(insertedIds.get(change)))));
    List<RowChange> inserted =
        new ArrayList<>(
            new RowInserter(table, statements)
                .insert(
                    insertions,
                    change ->
                        !statements
                            .executeLockingRead(
                                table.formatLockingRead(
                                    "1",
                                    List.of(change.patch()),
                                    table.column().toSql() + " = " + change.sql()),
                                _ -> true)
                            .isEmpty()));
    inserted.addAll(
        new RowInserter(table, wholeRowFormat.getColumns(), new LinkedHashMap<>(), statements)
            .insert(restorations, _ -> false));
    Set<UserId> recordedIds = new HashSet<>();
    for (RowChange change : inserted) {
      UserId owner = new UserId(change.patch().getUser(), requireNonNull(insertedIds.get(change)));
      if (recordedIds.add(owner)) {
        DeletedRows restored =
            change.patch().getNewValue(owner.id) instanceof DeletedRows rows ? rows : null;
        statements.recordWritten(
            new UserChange(
                owner.user, List.of(new ValueChange(names.get(owner.id), false, true, restored))));
      }
    }
  }

  /**
   * Adds to {@code keptIds} each id that a rollback leaves, because another writer has added a row
   * for it.
   */
  private void sendDelete(
      List<RowChange> changes, Set<UserId> keptIds, BatchStatementExecutor statements)
      throws SQLException {
    List<Patch> sent = RowChange.getPatches(changes).stream().distinct().toList();
    Map<UserId, List<Map<String, @Nullable String>>> deletedRows = new LinkedHashMap<>();
    statements.executeLockingRead(
        table.formatLockingRead(
            formatSelectList().getFirst() + ", " + wholeRowFormat.formatSelectList(),
            sent,
            formatPairCondition(
                changes.stream()
                    .map(change -> formatPair(change.patch().getUser(), change.sql())))),
        row -> {
          Patch patch = sent.get(row.getInt(1));
          UserId owner = new UserId(patch.getUser(), row.getInt(2) - 1);
          if (patch.isConditional() && deletedRows.containsKey(owner)) {
            keptIds.add(owner);
          }
          return deletedRows
              .computeIfAbsent(owner, _ -> new ArrayList<>())
              .add(wholeRowFormat.readRow(row, 3));
        });
    deletedRows.keySet().removeAll(keptIds);
    if (deletedRows.isEmpty()) {
      return;
    }
    // Only the multiple-table syntax takes an index hint.
    statements.executeWrite(
        "DELETE %s FROM %s WHERE %s AND %s"
            .formatted(
                table.table().toSql(),
                table.toSql(),
                table.formatRowCondition(sent, false),
                formatPairCondition(
                    deletedRows.keySet().stream()
                        .map(owner -> formatPair(owner.user, idLiterals.get(owner.id))))),
        List.of());
    deletedRows.forEach((owner, rows) ->
        statements.recordWritten(
            new UserChange(
                owner.user,
                List.of(
                    new ValueChange(names.get(owner.id), true, false, new DeletedRows(rows))))));
  }

  private static String formatPair(UserKey user, String idLiteral) {
    return "(" + SqlSyntax.formatKey(user) + "," + idLiteral + ")";
  }

  private String formatPairCondition(Stream<String> pairs) {
    return pairs.collect(
        joining(",", "(%s, %s) IN (".formatted(table.key().toSql(), table.column().toSql()), ")"));
  }
}
