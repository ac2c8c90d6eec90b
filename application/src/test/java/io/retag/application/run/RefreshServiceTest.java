package io.retag.application.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;

import io.retag.application.concurrent.SystemScheduler;
import io.retag.application.fake.InMemoryUserStore;
import io.retag.application.fake.ServiceFixture;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.application.settings.ExecutorId;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardPlan;
import io.retag.domain.target.StoredTags;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.InOrder;

/** End-to-end runs on real threads, with in-memory ports. */
class RefreshServiceTest {
  private static final LocalDate AS_OF = InMemoryUserStore.FIRST_AS_OF;

  private final RunListener listener = mock();
  private InMemoryUserStore store = new InMemoryUserStore(new Random(1), 200, 4, false);

  private RunReport run(LocalDate asOf, String label, RunRequest.Option... options)
      throws InterruptedException {
    return createServices()
        .refresh
        .run(new RunRequest(asOf, label, 0, 1, Set.of(options)), listener);
  }

  private ServiceFixture createServices() {
    return ServiceFixture.create(
        store, InMemoryUserStore.createSettings(25, 7, Duration.ofMinutes(5), 1));
  }

  @Test
  void notifiesListenerOfJoinBeforeEachFinishedShard() throws InterruptedException {
    RunReport report = run(AS_OF, "");

    InOrder order = inOrder(listener);
    order.verify(listener).joined(report.id());
    order
        .verify(listener, times(8))
        .shardFinished(anyInt(), any(), eq(new Counts(25, 25, 0)), any());
  }

  @ParameterizedTest
  @CsvSource({"COVERING, false, 0", "PARTIAL, false, 3", "NONE, true, 6"})
  void eachNightWritesOnlyWhatChanged(EventSource.Indexing indexing, boolean percentile, int passes)
      throws InterruptedException {
    store = new InMemoryUserStore(new Random(1), 200, 4, percentile);
    store.indexing = indexing;
    assertThat(run(AS_OF, "").counts()).isEqualTo(new Counts(200, 200, 0));
    assertThat(run(AS_OF, "").alreadyEnded()).isTrue();
    int changing = store.findMismatchedUsers(AS_OF.plusDays(1)).size();

    assertThat(run(AS_OF.plusDays(1), "").counts()).isEqualTo(new Counts(200, changing, 0));
    assertThat(run(AS_OF.plusDays(1), "again").counts()).isEqualTo(new Counts(200, 0, 0));

    assertThat(changing).isBetween(1, 199);
    assertThat(store.findMismatchedUsers(AS_OF.plusDays(1))).isEmpty();
    assertThat(store.scanCount).hasValue(passes);
  }

  @Test
  void dropsLeaseThatAnotherProcessClaimed() {
    ServiceFixture services = createServices();
    var manifest =
        new RunManifest("", List.of(), 0, Map.of(), Map.of(), 2, 200, "", List.of(), Map.of());
    store.runs.create(
        new RunId("job", AS_OF, ""),
        manifest,
        RunPhase.TAGS,
        ShardPlan.fromSplitPoints(List.of(UserKey.of(0)), 200).ranges(),
        List.of(),
        0);
    try (PipelineContext context = services.contexts.open(_ -> {})) {
      var attempt = new RunAttempt(new RunRequest(AS_OF, "", 0, 1, Set.of()), listener);
      var queue =
          new ShardLeaseQueue(
              attempt,
              store.runs.requireLatest("job"),
              new ExecutorId("me"),
              store.runs,
              null,
              null,
              context);
      queue.refresh(store.runs.loadSnapshot(1));
      List<ShardLease> leases =
          List.of(queue.claimNext().orElseThrow(), queue.claimNext().orElseThrow());
      Shard first = store.runs.loadSnapshot(1).shards().getFirst();
      assertThat(store.runs.compareAndSet(1, first, first.claim("other", 3), Duration.ZERO))
          .isTrue();

      queue.refresh(store.runs.loadSnapshot(1));

      assertThat(leases).map(queue::isHeld).containsExactly(false, true);
    }
  }

  @Test
  void aFailingShardFailsTheRunAndARetryDoesOnlyThatShard() throws InterruptedException {
    UserKey failingUser = UserKey.of(store.tags.firstKey());
    store.beforeRead =
        users -> {
          if (users.mayContain(failingUser)) {
            throw new Failure("boom");
          }
        };
    RunReport failed = run(AS_OF, "");
    assertThat(failed.state()).isEqualTo(RunState.FAILED);
    assertThat(failed.summary()).contains("175 users", "Shard 0, users [min, ", "boom");
    assertThat(run(AS_OF, "", RunRequest.Option.JOIN_ONLY).state()).isEqualTo(RunState.FAILED);

    long firstDone = List.copyOf(store.tags.keySet()).get(25);
    store.beforeRead =
        users ->
            assertThat(UserKey.INTEGER_ORDER.compare(users.from(), UserKey.of(firstDone)))
                .isNegative();

    assertThat(run(AS_OF, "").counts()).isEqualTo(new Counts(200, 200, 0));
  }

  @Test
  void aRejectedUserIsNamedAndVisitedAgain() throws InterruptedException {
    store.tags.put(-5L, StoredTags.NOT_AN_OBJECT);
    assertThat(run(AS_OF, "").summary()).contains("failed", "199 changed, 1 rejected", "user -5");

    store.tags.put(-5L, StoredTags.EMPTY);

    assertThat(run(AS_OF, "").counts()).isEqualTo(new Counts(200, 200, 0));
    assertThat(store.findMismatchedUsers(AS_OF)).isEmpty();
  }

  @Test
  void anInterruptReleasesTheLeasesAndTheSameRequestResumes() throws InterruptedException {
    Thread caller = Thread.currentThread();
    AtomicInteger reads = new AtomicInteger();
    store.beforeRead =
        users -> {
          int read = reads.incrementAndGet();
          if (read == 10) {
            caller.interrupt();
          }
          if (read >= 10) {
            new SystemScheduler().sleep(Duration.ofHours(1));
          }
        };
    assertThatThrownBy(() -> run(AS_OF, "")).isInstanceOf(InterruptedException.class);
    assertThat(store.runs.loadSnapshot(1).getShardsInState(Shard.State.RUNNING)).isEmpty();

    store.beforeRead = users -> {};

    assertThat(run(AS_OF, "").counts()).isEqualTo(new Counts(200, 200, 0));
  }
}
