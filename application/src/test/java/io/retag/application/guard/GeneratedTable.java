package io.retag.application.guard;

import io.retag.application.port.LoadProbe;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.domain.guard.LoadProfileBuilder;
import io.retag.domain.guard.LoadTraits;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.StoredTags;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A table whose rows are computed from each user's number, so that a million users take no memory.
 */
final class GeneratedTable implements LoadProbe, UserTable {
  record Event(long user, int day, long time, int status) {}

  final int userCount;
  private final LoadTraits traits;
  private final LongFunction<Stream<Event>> eventsOfUser;

  GeneratedTable(int userCount, LoadTraits traits, LongFunction<Stream<Event>> eventsOfUser) {
    this.userCount = userCount;
    this.traits = traits;
    this.eventsOfUser = eventsOfUser;
  }

  GeneratedTable transform(Function<Event, Stream<Event>> change) {
    return new GeneratedTable(userCount, traits, user -> eventsOfUser.apply(user).flatMap(change));
  }

  private static long toLong(UserKey key, long unbounded) {
    return key == null ? unbounded : ((IntegerKey) key).value().longValueExact();
  }

  private Stream<Event> streamEvents(KeyRange range) {
    return LongStream.range(
            toLong(range.from(), 0), Math.min(userCount, toLong(range.to(), userCount)))
        .boxed()
        .flatMap(eventsOfUser::apply);
  }

  @Override
  public LoadTraits getTraits() {
    return traits;
  }

  @Override
  public void startWatching() {}

  @Override
  public boolean supportsKeyRanges() {
    return true;
  }

  @Override
  public long[] countRows(List<KeyRange> ranges, int limit) {
    return ranges.stream().mapToLong(range -> streamEvents(range).limit(limit).count()).toArray();
  }

  @Override
  public void readSample(
      List<KeyRange> ranges, LoadProfileBuilder builder, Runnable beforeStatement) {
    ranges.stream()
        .flatMap(this::streamEvents)
        .forEach(event ->
            builder.addRow(
                "events",
                UserKey.of(event.user),
                event.day,
                event.time,
                event.status == 0 ? 1 : 0,
                0,
                0));
  }

  @Override
  public List<UserKey> readFirstKeys(int limit) {
    return streamEvents(KeyRange.ALL)
        .limit(limit)
        .<UserKey>map(event -> UserKey.of(event.user))
        .toList();
  }

  @Override
  public boolean hasAnyKey(List<UserKey> keys) {
    return keys.stream().anyMatch(key -> toLong(key, 0) < userCount);
  }

  /** Of a large table, only the first users are searched, which is enough for uniform data. */
  private boolean hasEvent(Predicate<Event> condition) {
    return streamEvents(KeyRange.ALL).limit(60_000).anyMatch(condition);
  }

  @Override
  public boolean hasRowMatching(LoadTraits.Condition condition) {
    return hasEvent(event -> event.status == 0);
  }

  @Override
  public boolean hasRowBetween(LocalDate first, LocalDate last) {
    return hasEvent(event -> event.day >= first.toEpochDay() && event.day <= last.toEpochDay());
  }

  @Override
  public boolean hasRowIn(String table) {
    return hasEvent(_ -> true);
  }

  @Override
  public Optional<UserKey> findKeyAt(KeyRange range, int offset) {
    return Optional.<UserKey>of(UserKey.of(toLong(range.from(), 0) + offset))
        .filter(key -> range.mayContain(key) && toLong(key, 0) < userCount);
  }

  @Override
  public UserPage readPage(KeyRange range, int limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public UserPage readKeys(KeyRange range, int limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<UserKey> findMaxKey() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long count(KeyRange range, long limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long estimateCount(KeyRange range) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String getKeyType() {
    return "";
  }

  @Override
  public UserKey parseKey(String text) {
    return UserKey.of(Long.parseLong(text));
  }

  @Override
  public KeyRange parseKeyRange(String text) {
    return KeyRange.inclusive(parseKey(text), parseKey(text));
  }

  @Override
  public List<StoredTags> readValues(List<UserKey> keys) {
    throw new AssertionError("the load guard reads no tags");
  }

  @Override
  public boolean isDescending(UserKey first, UserKey last) {
    return UserKey.INTEGER_ORDER.compare(first, last) > 0;
  }

  @Override
  public ColumnReader openColumns(List<String> names) {
    throw new AssertionError("the in-memory users have no columns");
  }
}
