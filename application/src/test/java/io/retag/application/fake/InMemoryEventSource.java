package io.retag.application.fake;

import io.retag.application.port.EventSource;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.Source;
import io.retag.domain.value.VectorType;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A source in memory. Its only input is an order's amount. */
record InMemoryEventSource(Source getSource, InMemoryUserStore store, LocalDate asOf)
    implements EventSource {
  private static final int ROWS_PER_STEP = 500;

  @Override
  public List<String> getTables() {
    return getSource.tables();
  }

  @Override
  public VectorType getType(SourceProjection.Input input) {
    return VectorType.INTEGER;
  }

  @Override
  public Indexing getIndexing(SourceProjection reading) {
    return store.indexing;
  }

  @Override
  public List<String> suggestIndexes(SourceProjection reading) {
    return List.of();
  }

  @Override
  public void read(SourceProjection reading, UserKeyIndex keys, EventChunk rows) {
    KeyRange users = keys.getKeyRange();
    store.beforeRead.accept(users);
    emitRows(
        store.orders.stream().filter(order -> users.mayContain(UserKey.of(order.user()))).toList(),
        reading,
        rows);
  }

  @Override
  public Scan startScan(SourceProjection reading, KeyRange users) {
    store.scanCount.incrementAndGet();
    AtomicInteger next = new AtomicInteger();
    return rows -> {
      store.beforeRead.accept(users);
      int start = next.getAndAdd(ROWS_PER_STEP);
      if (start >= store.orders.size()) {
        return false;
      }
      emitRows(
          store.orders.subList(start, Math.min(store.orders.size(), start + ROWS_PER_STEP)),
          reading,
          rows);
      return true;
    };
  }

  private void emitRows(
      List<InMemoryUserStore.Order> orders, SourceProjection reading, EventChunk rows) {
    for (InMemoryUserStore.Order order : orders) {
      if (order.day().isBefore(asOf)) {
        IntStream.range(0, reading.inputs().size())
            .forEach(input -> rows.getColumn(input).setPacked(rows.size(), order.amount()));
        rows.add(
            order.user(),
            0,
            order.day().toEpochDay(),
            (int) (asOf.toEpochDay() - order.day().toEpochDay()));
      }
    }
    rows.drain();
  }

  @Override
  public List<String> findEmptyTables() {
    return store.orders.isEmpty() ? getTables() : List.of();
  }

  @Override
  public boolean hasEventWithin(int days) {
    return store.orders.stream()
        .anyMatch(
            order -> order.day().isBefore(asOf) && !order.day().isBefore(asOf.minusDays(days)));
  }

  @Override
  public List<Mistake> reviewSample(SourceProjection projection) {
    return List.of();
  }

  @Override
  public Optional<String> findWrittenColumn(
      Feature feature, String targetTable, String targetColumn) {
    return Optional.empty();
  }

  @Override
  public long countUntimedRows(int rows) {
    return 0;
  }
}
