package io.retag.application.commit;

import io.retag.application.port.Failure;
import io.retag.application.port.TagStore;
import io.retag.application.throttle.Throttle;
import java.util.List;

/** The only writer of tags, of their change log, and of the event cache's segments. */
public record BatchCommitter(TagStore store, Throttle throttle) {
  /**
   * Commits one batch's write sets. Returns false as soon as {@code fence} refuses a transaction.
   *
   * @throws Failure if other transactions hold rows for longer than the fence's lock timeout
   */
  public <R> boolean commit(List<WriteSet> writeSets, CommitFence<R> fence, Runnable keepAlive) {

    return new BatchCommit<>(store, throttle, fence, keepAlive).execute(writeSets);
  }
}
