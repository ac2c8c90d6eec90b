package io.retag.application.local;

import io.retag.application.concurrent.TaskScope;
import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.port.StoredTagReader;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.application.settings.RunSettings;
import io.retag.domain.expression.Expression;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the stored tags of all targets, in short statements. The result is not a snapshot. */
public record TargetScanner(JobDefinition job, RunSettings settings, TaskScopeFactory scopes) {
  /** Bounds the memory of one statement's rows. */
  private static final int VALUES_PER_STATEMENT = 200_000;

  /**
   * Users in key order, each with its mapped values. {@code resumeKey} is null if they end the
   * range.
   */
  public record Page<T>(UserKeyIndex users, List<T> rows, @Nullable UserKey resumeKey) {}

  /**
   * Reads ranges in parallel, and passes them to {@code sink} in key order, on this thread, until
   * it returns false.
   *
   * @param rowMapper null leaves the user out. It may be asked once for many equal rows
   * @see UserTable#openStoredTags
   */
  public <T> void scan(
      UserTable users,
      Expression filterHint,
      Map<String, ValueType> types,
      Function<StoredTags, @Nullable T> rowMapper,
      Predicate<Page<T>> sink) {
    int rowsPerRange = VALUES_PER_STATEMENT / Math.max(10, job.getOwnedKeys().size());
    StoredTagReader reader = users.openStoredTags(filterHint, types);
    int limit = 2 * rowsPerRange + 1;
    KeyRangeIterator ranges = new KeyRangeIterator(reader::findKeyAt, rowsPerRange);
    CachingMapper<T> mapper = new CachingMapper<>(rowMapper);
    Deque<Map.Entry<KeyRange, Future<Page<T>>>> pending = new ArrayDeque<>();
    try (TaskScope scope = scopes.open()) {
      while (ranges.hasNext() || !pending.isEmpty()) {
        if (ranges.hasNext() && pending.size() < settings.workerCount()) {
          KeyRange range = ranges.next();
          pending.add(
              Map.entry(
                  range,
                  scope.start(
                      "target-reader", () -> mapPage(reader.readPage(range, limit), mapper))));
        } else {
          var next = pending.remove();
          Page<T> page = scope.getResult(next.getValue());
          while (true) {
            if (!sink.test(page)) {
              return;
            }
            if (page.resumeKey() == null) {
              break;
            }
            page =
                mapPage(reader.readPage(next.getKey().startingAt(page.resumeKey()), limit), mapper);
          }
        }
      }
    }
  }

  /** Users with equal short values mostly share one instance, which is mapped once. */
  private static final class CachingMapper<T> {
    private static final int MAX_CACHED_BYTES = 4 << 20;
    private static final int MIN_ENTRY_BYTES = 128;

    private final Function<StoredTags, @Nullable T> rowMapper;
    private final Map<StoredTags, Optional<T>> cache = new ConcurrentHashMap<>();
    private final AtomicLong cachedBytes = new AtomicLong();

    CachingMapper(Function<StoredTags, @Nullable T> rowMapper) {
      this.rowMapper = rowMapper;
    }

    Optional<T> map(StoredTags tags) {
      Optional<T> row = cache.get(tags);
      if (row == null) {
        row = Optional.ofNullable(rowMapper.apply(tags));
        if (cachedBytes.addAndGet(Math.max(MIN_ENTRY_BYTES, tags.getDocumentLength()))
            > MAX_CACHED_BYTES) {
          cachedBytes.set(0);
          cache.clear();
        }
        cache.put(tags, row);
      }
      return row;
    }
  }

  private static <T> Page<T> mapPage(UserPage page, CachingMapper<T> mapper) {
    List<T> rows = new ArrayList<>();
    int[] indexes = new int[page.stored().size()];
    for (int index = 0; index < indexes.length; index++) {
      indexes[rows.size()] = index;
      mapper.map(page.stored().get(index)).ifPresent(rows::add);
    }
    return new Page<>(
        page.users().select(Arrays.copyOf(indexes, rows.size())), rows, page.resumeKey());
  }
}
