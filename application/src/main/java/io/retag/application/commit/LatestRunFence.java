package io.retag.application.commit;

import io.retag.application.port.TagStore;
import io.retag.domain.run.Run;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Permits writes until a run later than {@code run} is created, or its rollback starts. */
public record LatestRunFence(Run run, Consumer<TagStore.WriteResult> listener)
    implements CommitFence<TagStore.WriteResult> {
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(30);

  @Override
  public Optional<TagStore.WriteResult> execute(
      TagStore.Transaction transaction, WriteSet writeSet, Supplier<TagStore.WriteResult> write) {
    if (transaction.lockLatestRun(run.id().job()) != run.number()) {
      return Optional.empty();
    }
    if (writeSet.logPosition() != null) {
      transaction.lockShard(run.number(), writeSet.logPosition().shard());
    }
    return Optional.of(write.get());
  }

  @Override
  public void onCommitted(TagStore.WriteResult result) {
    listener.accept(result);
  }

  @Override
  public Duration getLockTimeout() {
    return LOCK_TIMEOUT;
  }
}
