package io.retag.mysql.source;

import io.retag.domain.key.KeyRange;
import io.retag.mysql.catalog.Column;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** Splits a table into disjoint conditions that cover all rows, each for a short statement. */
interface TableSplitter {
  int ROWS_PER_STEP = 80_000;

  Optional<String> nextCondition();

  default Stream<String> streamConditions() {
    return Stream.generate(this::nextCondition)
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow);
  }

  /** Forces the index that the conditions are on. */
  String getIndexHint();

  /** Splits the driving table. {@code rowsPerStep} is read before each step. */
  static TableSplitter of(FromClause from, AsOfSession session, IntSupplier rowsPerStep) {
    Keyset keyset = Keyset.findPrimary(from).orElse(null);
    if (keyset == null) {
      return new SingleChunkSplitter();
    }
    Column first = keyset.columns().getFirst();
    return first.isInteger() && from.table().findPrimaryKey().orElseThrow().isUniqueOn(first)
        ? new BisectingTableSplitter(from, first, KeyRange.ALL, session, rowsPerStep)
        : new KeysetTableSplitter(keyset, session, rowsPerStep);
  }

  /** With no usable key, the table is one streamed statement. */
  final class SingleChunkSplitter implements TableSplitter {
    private boolean exhausted;

    @Override
    public Optional<String> nextCondition() {
      Optional<String> next = exhausted ? Optional.empty() : Optional.of("TRUE");
      exhausted = true;
      return next;
    }

    @Override
    public String getIndexHint() {
      return "";
    }
  }
}
