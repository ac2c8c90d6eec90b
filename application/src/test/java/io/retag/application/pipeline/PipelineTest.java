package io.retag.application.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.fake.InMemoryUserStore;
import io.retag.application.fake.ServiceFixture;
import io.retag.application.local.LocalWorkQueue;
import io.retag.application.port.EventSource;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However little memory there is, and however a source is read, each user comes out once. */
class PipelineTest {
  private static final int USER_COUNT = 2_000;
  private static final LocalDate AS_OF = InMemoryUserStore.FIRST_AS_OF.plusDays(5);

  private final InMemoryUserStore store =
      new InMemoryUserStore(new Random(2), USER_COUNT, 10, false);
  private final AtomicLong taggedCount = new AtomicLong();

  private final ServiceFixture services =
      ServiceFixture.create(
          store, InMemoryUserStore.createSettings(100, 60, Duration.ofHours(1), 1));

  private void runPipeline(long memoryBytes, List<KeyRange> ranges, long userCount) {
    Consumer<Batch> sink =
        batch -> {
          TagDiff diff = TagDiff.of(batch);
          taggedCount.addAndGet(diff.userCount());
          store.applyPatches(diff.patches());
        };
    WorkQueue queue = new LocalWorkQueue(ranges, userCount, USER_COUNT, sink, () -> {});
    try (PipelineContext base = services.contexts.open(_ -> {})) {
      var context =
          new PipelineContext(
              base.settings(),
              base.scheduler(),
              base.scope(),
              new MemoryBudget(memoryBytes),
              base.throttle(),
              base.log());
      Pipeline pipeline =
          new Pipeline(
              context, ExecutionPlan.forTags(store.createJob(), store.bindTables(AS_OF), Map.of()));
      while (queue.estimateUnclaimedUserCount() > 0) {
        pipeline.processAvailableTasks(queue);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "COVERING, 100000000, 0, 0",
    "COVERING, 3000, 0, 0",
    "PARTIAL, 100000000, 1, 1",
    "PARTIAL, 200000, 3, 5",
    "PARTIAL, 20000, 0, 1",
    "NONE, 20000, 20, 60"
  })
  void scanCountDependsOnMemoryBudget(
      EventSource.Indexing indexing, long memory, int minScanCount, int maxScanCount) {
    store.indexing = indexing;

    runPipeline(memory, services.planner.plan(store, () -> {}).ranges(), USER_COUNT);

    assertThat(store.findMismatchedUsers(AS_OF)).isEmpty();
    assertThat(taggedCount).hasValue(USER_COUNT);
    assertThat(store.scanCount).hasValueBetween(minScanCount, maxScanCount);
  }

  @Test
  void scansSingleLargeShardOnce() {
    store.indexing = EventSource.Indexing.PARTIAL;

    runPipeline(100_000_000, List.of(KeyRange.ALL), USER_COUNT);

    assertThat(store.findMismatchedUsers(AS_OF)).isEmpty();
    assertThat(store.scanCount).hasValue(1);
  }

  @Test
  void readsFewUsersByIndex() {
    store.indexing = EventSource.Indexing.PARTIAL;

    runPipeline(
        100_000_000,
        List.of(KeyRange.ALL.endingBefore(store.findKeyAt(KeyRange.ALL, 50).orElseThrow())),
        50);

    assertThat(store.findMismatchedUsers(AS_OF)).hasSize(USER_COUNT - 50);
    assertThat(store.scanCount).hasValue(0);
  }

  @Test
  void skipsUserInsertedDuringScan() {
    store.indexing = EventSource.Indexing.PARTIAL;
    store.beforeRead =
        users -> {
          synchronized (store) {
            store.tags.put(-9L, StoredTags.EMPTY);
          }
        };

    runPipeline(100_000_000, List.of(KeyRange.ALL), USER_COUNT);

    assertThat(store.findMismatchedUsers(AS_OF)).containsExactly(-9L);
    assertThat(store.tags.get(-9L)).isSameAs(StoredTags.EMPTY);
  }

  @ParameterizedTest
  @CsvSource({"4000, 2", "4001, 3"})
  void splitsLargeBatchIntoTransactions(int users, int transactions) {
    InMemoryUserStore large = new InMemoryUserStore(new Random(2), users, 1, false);
    ExecutionPlan computation =
        ExecutionPlan.forTags(large.createJob(), large.bindTables(AS_OF), Map.of());
    List<IntegerKey> keys = large.tags.keySet().stream().map(UserKey::of).toList();

    List<TagDiff> pieces =
        TagDiff.splitIntoTransactions(
            new BatchReader(computation, new MemoryBudget(Long.MAX_VALUE))
                .read(KeyRange.ALL, 5_000));

    assertThat(pieces)
        .hasSize(transactions)
        .flatMap(TagDiff::patches)
        .map(Patch::getUser)
        .isEqualTo(keys);
    assertThat(pieces.get(0).resumeKey()).isEqualTo(keys.get(TagDiff.MAX_PATCHES_PER_TRANSACTION));
    assertThat(pieces.get(transactions - 1).resumeKey()).isNull();
  }
}
