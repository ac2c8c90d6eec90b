package io.retag.application.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.retag.application.fake.InMemoryUserStore;
import io.retag.application.throttle.Throttle;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BatchCommitterTest {
  private final InMemoryUserStore store = new InMemoryUserStore(new Random(1), 8, 0, false);
  private final List<UserKey> users =
      store.tags.keySet().stream().<UserKey>map(UserKey::of).toList();

  private WriteSet createWriteSet(int from, int to) {
    return new WriteSet(
        users.subList(from, to).stream()
            .map(user -> new Patch(user, StoredTags.EMPTY, new Object[] {true, null}, true))
            .toList(),
        to < users.size() ? users.get(to) : null,
        result ->
            new WriteSet.Summary(
                new Counts(to - from, result.applied().size(), result.rejected().size()),
                List.of(),
                result.rejected()));
  }

  @Test
  void writesLaterWriteSetsBeforeLockedUserAndCountsEachOutcomeOnce() {
    Duration lease = Duration.ofHours(1);
    store.runs.create(
        new RunId("job", InMemoryUserStore.FIRST_AS_OF, ""),
        new RunManifest(
            "rules", List.of("a", "b"), 2, Map.of(), Map.of(), 1, 8, "", List.of(), Map.of()),
        RunPhase.TAGS,
        List.of(KeyRange.ALL),
        List.of(),
        0);
    long run = store.runs.requireLatest("job").number();
    Shard pending = store.runs.loadSnapshot(run).shards().getFirst();
    Shard claimed = pending.claim("a", 1);
    store.runs.compareAndSet(run, pending, claimed, lease);
    store.tags.put(store.tags.firstKey(), StoredTags.NOT_AN_OBJECT);
    store.tags.put(store.tags.lastKey(), StoredTags.NOT_AN_OBJECT);
    store.isLocked = user -> user.equals(users.get(1)) && store.writeCount.get() < 5;
    List<Long> writeCountsAtAdvance = new ArrayList<>();
    store.onCommit = (_, _) -> writeCountsAtAdvance.add(store.writeCount.get());
    ShardFence fence = new ShardFence(run, claimed, lease);

    boolean committed =
        new BatchCommitter(store, mock(Throttle.class))
            .commit(List.of(createWriteSet(0, 4), createWriteSet(4, 8)), fence, () -> {});

    assertThat(committed).isTrue();
    assertThat(writeCountsAtAdvance).containsExactly(6L, 6L);
    assertThat(fence.getShard().state()).isEqualTo(Shard.State.DONE);
    assertThat(store.runs.loadCounts(run)).isEqualTo(new Counts(8, 6, 2));
    assertThat(store.runs.findRejections(run, 9))
        .extracting(Rejection::user)
        .containsExactly(users.getFirst(), users.getLast());
  }
}
