package io.retag.mysql.target;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.result.Row;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A target that keeps all of a user's values in one row, or the same values in each of several. */
abstract class UserRowMapping implements TargetMapping {
  private final TargetTable table;
  private final StoredTags unmodified;

  UserRowMapping(TargetTable table) {
    this.table = table;
    this.unmodified =
        StoredTags.ofRepeated(ValueFormat.Unmodified.VALUE, table.definition().values().size());
  }

  abstract StoredTags decodeRow(ColumnValueDecoder decoder, Row row);

  /** Returns the values of a row that holds nothing of the job's. */
  StoredTags getEmptyValues() {
    return StoredTags.EMPTY;
  }

  /**
   * Whether {@link #update} itself detects a row that has changed since it was read. Otherwise its
   * rows are locked, and its patches rebased.
   */
  boolean updatesOptimistically(BatchStatementExecutor statements) {
    return false;
  }

  /** Preserves what other writers store in the rows. */
  abstract void update(List<Patch> patches, BatchStatementExecutor statements) throws SQLException;

  /** Returns the values of {@link TargetTable#columns} in a new row. */
  abstract RowChange toNewRow(Patch patch);

  @Override
  public TargetTable table() {
    return table;
  }

  @Override
  public StoredTags getAbsentValues() {
    return table.newRows() == null ? unmodified : getEmptyValues().withoutRow();
  }

  @Override
  public RowDecoder createDecoder() {
    return new RowDecoder() {
      private final ColumnValueDecoder decoder = new ColumnValueDecoder();
      private @Nullable StoredTags merged;

      @Override
      public void addRow(Row row, boolean excluded) {
        if (!excluded) {
          StoredTags stored = decodeRow(decoder, row);
          merged = merged == null ? stored : merged.merge(stored);
        }
      }

      @Override
      public StoredTags finishUser() {
        StoredTags stored = requireNonNullElse(merged, unmodified);
        merged = null;
        return stored;
      }
    };
  }

  @Override
  public void write(List<Patch> requested, BatchStatementExecutor statements) throws SQLException {
    NewRows newRows = table.newRows();
    // Otherwise only a locking read prevents a second row.
    boolean insertDetectsRow = newRows != null && table.hasUniqueKey() && !newRows.sharesTable();
    boolean updateDetectsChange = updatesOptimistically(statements);
    List<Patch> patches =
        new TargetKeyReader(this)
            .lockAndRebase(
                requested,
                patch ->
                    patch.needsRow()
                        ? statements.needsLockingReads() || !insertDetectsRow
                        : !updateDetectsChange,
                statements);
    Map<Boolean, List<Patch>> byNeedsRow =
        patches.stream().collect(Collectors.partitioningBy(Patch::needsRow));
    List<Patch> existing = requireNonNull(byNeedsRow.get(false));
    if (!existing.isEmpty()) {
      update(existing, statements);
    }
    List<RowChange> inserted =
        new RowInserter(table, statements)
            .insert(
                requireNonNull(byNeedsRow.get(true)).stream().map(this::toNewRow).toList(),
                change -> {
                  if (!table.lockRows(List.of(change.patch()), statements).isEmpty()) {
                    throw new BatchStatementExecutor.StaleReadException();
                  }
                  return false;
                });
    statements.recordWritten(table, RowChange.getPatches(inserted));
  }
}
