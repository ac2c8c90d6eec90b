package io.retag.mysql.source;

import static java.util.Objects.requireNonNull;

import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlSyntax;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntSupplier;

/**
 * Bisects an integer primary key range until the optimizer's row estimate is small. An estimate
 * costs two index dives, whereas counting would read the table twice. A gap of any width takes at
 * most 64 bisections.
 */
final class BisectingTableSplitter implements TableSplitter {

  private final Table table;
  private final Column key;
  private final String qualifiedKey;
  private final IntSupplier rowsPerStep;
  private final AsOfSession session;
  private final KeyRange outerRange;
  private final KeyRange initialRange;
  private final Deque<KeyRange> pendingRanges = new ArrayDeque<>();

  BisectingTableSplitter(
      FromClause from,
      Column key,
      KeyRange outerRange,
      AsOfSession session,
      IntSupplier rowsPerStep) {
    this.table = from.table();
    this.qualifiedKey = from.scope().formatColumn(key);
    this.rowsPerStep = rowsPerStep;
    this.key = key;
    this.session = session;
    this.outerRange = outerRange;
    initialRange =
        findOccupiedRange(table, key, outerRange, session)
            .orElse(new KeyRange(UserKey.of(0), UserKey.of(1)));
    pendingRanges.add(initialRange);
  }

  /** Returns the smallest range that has every row of {@code range}; empty if there is none. */
  static Optional<KeyRange> findOccupiedRange(
      Table table, Column key, KeyRange range, AsOfSession session) {
    String sql =
        "SELECT MIN(%s), MAX(%1$s) FROM %s WHERE %s"
            .formatted(
                key.toSql(), table.toSql(), SqlSyntax.formatRangeCondition(key.toSql(), range));
    return session
        .execute(s ->
            s.queryList(
                sql,
                row ->
                    row.getString(1) == null
                        ? Optional.<KeyRange>empty()
                        : Optional.of(
                            KeyRange.inclusive(
                                new IntegerKey(new BigInteger(row.getString(1))),
                                new IntegerKey(new BigInteger(row.getString(2)))))))
        .getFirst();
  }

  @Override
  public Optional<String> nextCondition() {
    return nextRange().map(range -> SqlSyntax.formatRangeCondition(qualifiedKey, range));
  }

  Optional<KeyRange> nextRange() {
    for (KeyRange range = pendingRanges.poll(); range != null; range = pendingRanges.poll()) {
      IntegerKey from = (IntegerKey) requireNonNull(range.from());
      BigInteger width = range.getWidth().orElseThrow();
      String condition = SqlSyntax.formatRangeCondition(key.toSql(), range);
      int rowCount = rowsPerStep.getAsInt();
      // InnoDB doubles its estimate of a long range.
      if (width.compareTo(BigInteger.valueOf(rowCount)) <= 0
          || session.estimateRowCount(table, table.findPrimaryKey().orElseThrow(), condition)
              <= 2L * rowCount) {
        // The first and last ranges extend to rows that were inserted since the bounds were read.
        return Optional.of(
            new KeyRange(
                from.equals(initialRange.from()) ? outerRange.from() : from,
                Objects.equals(range.to(), initialRange.to()) ? outerRange.to() : range.to()));
      }
      IntegerKey middle = from.plus(width.shiftRight(1));
      pendingRanges.push(range.startingAt(middle));
      pendingRanges.push(range.endingBefore(middle));
    }
    return Optional.empty();
  }

  @Override
  public String getIndexHint() {
    return " FORCE INDEX (PRIMARY)";
  }
}
