package io.retag.application.fake;

import static io.retag.domain.expression.Expression.Builtin.PERCENTILE;
import static io.retag.domain.expression.Expression.Relation.GREATER;
import static org.mockito.Mockito.mock;

import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.EventCache;
import io.retag.application.port.EventSource;
import io.retag.application.port.LoadProbe;
import io.retag.application.port.TagStore;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.application.settings.RunSettings;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.expression.Expression;
import io.retag.domain.expression.TagRules;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.Feature;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.IntegerKeyIndex;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Source;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardingStrategy;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import io.retag.domain.target.TestTargets;
import io.retag.domain.value.ValueFormat;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Users, their orders and their tags in memory, with rules for them and an oracle. */
public final class InMemoryUserStore implements UserTable, TagStore {
  public static final LocalDate FIRST_AS_OF = LocalDate.of(2026, 12, 20);

  public record Order(long user, LocalDate day, long amount) {}

  public final InMemoryRunRepository runs = new InMemoryRunRepository();
  public final List<Order> orders = new ArrayList<>();
  public final TreeMap<Long, StoredTags> tags = new TreeMap<>();
  public final AtomicInteger scanCount = new AtomicInteger();
  public final AtomicLong writeCount = new AtomicLong();
  public volatile EventSource.Indexing indexing = EventSource.Indexing.COVERING;
  public volatile Consumer<KeyRange> beforeRead = users -> {};

  /** Called for each commit that passes the fence, with its run and the locked shard. */
  public volatile BiConsumer<Long, Shard> onCommit = (run, held) -> {};

  /** Called instead of {@link #onCommit} for a commit that does not move the cursor. */
  public volatile BiConsumer<Long, Shard> onPartialCommit = (run, held) -> {};

  /** Whether another transaction holds a user's row. Asked once per attempted patch. */
  public volatile Predicate<UserKey> isLocked = _ -> false;

  /** The number of patches after which a transaction defers the rest. */
  public volatile IntSupplier maxPatchCount = () -> Integer.MAX_VALUE;

  /** Changes the shard that the fence sees, to plant a fault. */
  public volatile UnaryOperator<Shard> onLock = UnaryOperator.identity();

  private final boolean percentile;

  /** With {@code percentile}, a big spender is one above the median, else one above 100. */
  public InMemoryUserStore(Random random, int users, int ordersPerUser, boolean percentile) {
    this.percentile = percentile;
    for (long key = -5;
        tags.size() < users;
        key += 1 + random.nextInt(random.nextInt(9) == 0 ? 1_000_000 : 2)) {
      tags.put(key, StoredTags.EMPTY);
    }
    List<Long> keys = List.copyOf(tags.keySet());
    for (int order = 0; order < users * ordersPerUser; order++) {
      orders.add(
          new Order(
              keys.get(random.nextInt(users)),
              FIRST_AS_OF.plusDays(random.nextInt(10) - 5),
              random.nextInt(100)));
    }
  }

  public JobDefinition createJob() {
    Expression spend = new Expression.Name("spend");
    Expression threshold =
        percentile
            ? new Expression.Call(
                PERCENTILE, List.of(spend, new Expression.Literal(new BigDecimal("0.5"))))
            : new Expression.Literal(BigDecimal.valueOf(100));
    Map<String, Expression> expressions = new LinkedHashMap<>();
    expressions.put("big", new Expression.Comparison(GREATER, spend, threshold));
    expressions.put("prices", new Expression.Name("prices"));
    return new JobDefinition(
        "job",
        ZoneOffset.UTC,
        TestTargets.createJsonTarget(List.copyOf(expressions.keySet())),
        null,
        List.of(
            new Source(
                "orders",
                "main",
                List.of("orders"),
                null,
                null,
                "user_id",
                "created_at",
                null,
                null,
                null,
                ZoneOffset.UTC,
                0,
                Source.ReadStrategy.AUTO,
                true,
                null)),
        List.of(
            new Feature("spend", "orders", AggregateFunction.SUM, "amount", 0, null, 0, null),
            new Feature(
                "prices", "orders", AggregateFunction.COUNT_DISTINCT, "amount", 0, null, 0, null)),
        new TagRules(expressions, Set.of("spend", "prices")));
  }

  public BoundTables bindTables(LocalDate asOf) {
    return bindTables(asOf, this, this);
  }

  /** Binds this store's source with other ports for its users and tags. */
  public BoundTables bindTables(LocalDate asOf, UserTable users, TagStore tagStore) {
    return new BoundTables(
        asOf,
        users,
        tagStore,
        List.of(new InMemoryEventSource(createJob().sources().get(0), this, asOf)),
        mock(EventCache.class),
        new BoundTables.LoadProbes(mock(LoadProbe.class), List.of()),
        Collections.nCopies(createJob().getOwnedKeys().size(), ValueFormat.JSON),
        List.of());
  }

  public TestPorts createPorts() {
    return new TestPorts(runs, runs, runs, (asOf, _) -> bindTables(asOf));
  }

  /** Settings for a few dozen users. */
  public static RunSettings createSettings(
      int shardUsers, int batchUsers, Duration lease, int maxAttempts) {
    return new RunSettings(
        3,
        lease,
        ShardingStrategy.BALANCED,
        0,
        Map.of(),
        shardUsers,
        batchUsers,
        Duration.ofMinutes(1),
        maxAttempts,
        Duration.ZERO,
        2,
        0,
        0,
        60,
        30,
        0);
  }

  /** The users whose stored tags are not those of a plain computation. */
  public synchronized List<Long> findMismatchedUsers(LocalDate asOf) {
    Map<Long, List<Long>> amounts = new HashMap<>();
    tags.keySet().forEach(user -> amounts.put(user, new ArrayList<>()));
    orders.stream()
        .filter(order -> order.day.isBefore(asOf))
        .forEach(order -> amounts.get(order.user).add(order.amount));
    ToLongFunction<Long> spend =
        user -> amounts.get(user).stream().mapToLong(amount -> amount).sum();
    long[] sorted = tags.keySet().stream().mapToLong(spend).sorted().toArray();
    double threshold =
        percentile ? (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2.0 : 100;
    return tags.keySet().stream()
        .filter(user ->
            !Arrays.asList(tags.get(user).get(0), tags.get(user).get(1))
                .equals(
                    List.of(
                        spend.applyAsLong(user) > threshold,
                        BigDecimal.valueOf(new HashSet<>(amounts.get(user)).size()))))
        .toList();
  }

  private Stream<Long> streamKeys(KeyRange range) {
    return (range.from() == null ? tags : tags.tailMap(toLong(range.from())))
        .keySet().stream().takeWhile(key -> range.mayContain(UserKey.of(key)));
  }

  @Override
  public synchronized UserPage readPage(KeyRange range, int limit) {
    long[] keys = streamKeys(range).limit(limit).mapToLong(key -> key).toArray();
    UserKey next = keys.length < limit ? null : UserKey.of(keys[limit - 1] + 1);
    return UserPage.ofMembers(
        new IntegerKeyIndex(KeyEncoding.SIGNED, keys),
        LongStream.of(keys).mapToObj(tags::get).toList(),
        next != null && range.mayContain(next) ? next : null);
  }

  @Override
  public UserPage readKeys(KeyRange range, int limit) {
    UserPage page = readPage(range, limit);
    return UserPage.ofMembers(page.users(), List.of(), page.resumeKey());
  }

  @Override
  public synchronized Optional<UserKey> findKeyAt(KeyRange range, int skip) {
    return streamKeys(range).skip(skip).findFirst().map(UserKey::of);
  }

  @Override
  public synchronized Optional<UserKey> findMaxKey() {
    return Optional.ofNullable(tags.lastEntry()).map(last -> UserKey.of(last.getKey()));
  }

  @Override
  public long estimateCount(KeyRange range) {
    return count(range, Long.MAX_VALUE);
  }

  @Override
  public synchronized long count(KeyRange range, long atMost) {
    return streamKeys(range).limit(atMost).count();
  }

  @Override
  public <T> T runTransaction(Function<Transaction, T> work) {
    synchronized (runs) {
      return work.apply(
          new Transaction() {
            @Override
            public void storeSegment(EventCache.SegmentCopy segment) {
              throw new AssertionError("the in-memory source is not incremental");
            }

            @Override
            public void appendChanges(ChangeLog.Position position, List<UserChange> changes) {
              throw new AssertionError("the in-memory runs have no change log");
            }

            @Override
            public Optional<Shard> lockShard(long run, int shard) {
              Shard stored = runs.loadSnapshot(run).shards().get(shard);
              return Optional.of(onLock.apply(stored));
            }

            @Override
            public long lockLatestRun(String job) {
              return runs.requireLatest(job).number();
            }

            @Override
            public WriteResult write(List<Patch> patches) {
              return applyPatches(patches);
            }

            @Override
            public void storeCheckpoint(
                long run, Shard locked, Checkpoint checkpoint, Duration lease) {
              Shard next = checkpoint.shard();
              boolean partial =
                  next.state() == Shard.State.RUNNING
                      && Objects.equals(next.cursor(), locked.cursor());
              (partial ? onPartialCommit : onCommit).accept(run, locked);
              runs.storeCheckpoint(run, locked, checkpoint, lease);
            }
          });
    }
  }

  public synchronized WriteResult applyPatches(List<Patch> patches) {
    List<Patch> attempted = patches.subList(0, Math.min(patches.size(), maxPatchCount.getAsInt()));
    if (attempted.stream().map(Patch::getUser).anyMatch(isLocked)) {
      throw new LockTimeoutException(attempted, Duration.ofMillis(400));
    }
    WriteResult written =
        new WriteResult(
            new ArrayList<>(),
            new ArrayList<>(),
            patches.subList(attempted.size(), patches.size()));
    for (Patch patch : attempted) {
      StoredTags stored = tags.get(toLong(patch.getUser()));
      if (stored == StoredTags.NOT_AN_OBJECT) {
        written
            .rejected()
            .add(new Rejection(patch.getUser(), StoredTags.NOT_AN_OBJECT.getRejectionReason()));
      } else if (stored != null) {
        Object[] values = IntStream.range(0, 2).mapToObj(patch::getNewValue).toArray();
        tags.put(toLong(patch.getUser()), new StoredTags(values));
        written.applied().add(UserChange.of(patch, List.of("big", "prices")));
        writeCount.incrementAndGet();
      }
    }
    return written;
  }

  @Override
  public List<Mistake> checkWritable() {
    return List.of();
  }

  private static long toLong(UserKey key) {
    return ((IntegerKey) key).value().longValueExact();
  }

  @Override
  public synchronized List<StoredTags> readValues(List<UserKey> keys) {
    return keys.stream().map(key -> tags.get(toLong(key))).toList();
  }

  @Override
  public boolean isDescending(UserKey first, UserKey last) {
    return toLong(first) > toLong(last);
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
  public ColumnReader openColumns(List<String> names) {
    throw new AssertionError("the in-memory users have no columns");
  }
}
