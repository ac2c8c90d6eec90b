package io.retag.application.commit;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.Failure;
import io.retag.application.port.TagStore;
import io.retag.application.throttle.Throttle;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The transactions of one batch: normally one per write set. A statement that times out is bisected
 * over further transactions until each locked user is isolated. Those users are retried last, one
 * per transaction, so that no other row is locked during the wait. The cursor passes a write set
 * only when it and all earlier ones are written.
 */
final class BatchCommit<R> {
  private static final Logger LOG = LoggerFactory.getLogger(BatchCommit.class);

  private static final class FenceRefusedException extends RuntimeException {}

  /** A write set that the cursor has not passed, with the rejections of its transactions so far. */
  private record PendingWriteSet(WriteSet writeSet, List<Rejection> rejections) {}

  private record LockedUser(PendingWriteSet pending, Patch patch) {}

  private final TagStore store;
  private final Throttle throttle;
  private final CommitFence<R> fence;
  private final Runnable keepAlive;
  private final List<PendingWriteSet> pendingWriteSets = new ArrayList<>();
  private final Deque<LockedUser> lockedUsers = new ArrayDeque<>();
  private Duration lockWaitTime = Duration.ZERO;

  BatchCommit(TagStore store, Throttle throttle, CommitFence<R> fence, Runnable keepAlive) {
    this.store = store;
    this.throttle = throttle;
    this.fence = fence;
    this.keepAlive = keepAlive;
  }

  /** Returns false as soon as the fence refuses a transaction. */
  boolean execute(List<WriteSet> writeSets) {
    try {
      writeSets.forEach(this::writeUnlockedUsers);
      if (!lockedUsers.isEmpty()) {
        LOG.info(
            "Retrying user {}, whose row is locked by another transaction.",
            lockedUsers.getFirst().patch.getUser());
      }
      while (lockedUsers.poll() instanceof LockedUser(var pending, var patch)) {
        retryPatches(pending, List.of(patch));
      }
      advanceCursor();
      return true;
    } catch (FenceRefusedException _) {
      return false;
    }
  }

  private void writeUnlockedUsers(WriteSet writeSet) {
    throttle.awaitWrite(writeSet.getWriteWeight(), keepAlive);
    PendingWriteSet pending = new PendingWriteSet(writeSet, new ArrayList<>());
    WriteSet attempt = lockedUsers.isEmpty() ? writeSet : writeSet.toPartial(writeSet.patches());
    Deque<List<Patch>> remaining = new ArrayDeque<>(attemptWrite(pending, attempt));
    if (remaining.isEmpty() && lockedUsers.isEmpty()) {
      return;
    }
    pendingWriteSets.add(pending);
    while (!remaining.isEmpty()) {
      retryPatches(pending, remaining.removeFirst()).reversed().forEach(remaining::addFirst);
    }
    if (lockedUsers.isEmpty()) {
      advanceCursor();
    }
  }

  private List<List<Patch>> retryPatches(PendingWriteSet pending, List<Patch> patches) {
    keepAlive.run();
    // The write rate was charged for these rows before their first attempt.
    throttle.awaitRead(keepAlive);
    return attemptWrite(pending, pending.writeSet.toPartial(patches));
  }

  /** Returns the unwritten patches, a list per further transaction, except for a locked user's. */
  private List<List<Patch>> attemptWrite(PendingWriteSet pending, WriteSet attempt) {
    try {
      TagStore.WriteResult result = commitTransaction(attempt);
      pending.rejections.addAll(result.rejected());
      return result.deferred().isEmpty() ? List.of() : List.of(result.deferred());
    } catch (TagStore.LockTimeoutException e) {
      // An empty checkpoint renews the lease, which the heartbeat skips during a transaction.
      commitTransaction(attempt.toPartial(List.of()));
      if (attempt.patches().size() > 1) {
        return bisectPatches(attempt.patches(), e.getPatches());
      }
      addLockedUser(new LockedUser(pending, attempt.patches().getFirst()), e.getWaitTime());
      return List.of();
    }
  }

  private static List<List<Patch>> bisectPatches(List<Patch> patches, List<Patch> timedOut) {
    Set<Patch> excluded = Set.copyOf(timedOut);
    int middle = timedOut.size() / 2;
    return Stream.of(
            patches.stream().filter(patch -> !excluded.contains(patch)).toList(),
            timedOut.subList(0, middle),
            timedOut.subList(middle, timedOut.size()))
        .filter(subset -> !subset.isEmpty())
        .toList();
  }

  private void addLockedUser(LockedUser user, Duration waitTime) {
    // The first wait never fails the batch, so that its other users are written at any timeout.
    boolean isFirstWait = lockWaitTime.isZero();
    lockWaitTime = lockWaitTime.plus(waitTime);
    if (!isFirstWait && lockWaitTime.compareTo(fence.getLockTimeout()) > 0) {
      throw new Failure(
          ("Lock wait timeout exceeded: after %d s, another transaction still holds a lock that the row of user %s needs."
                  + " Find it in information_schema.INNODB_TRX, end it, and rerun the command.")
              .formatted(lockWaitTime.toSeconds(), user.patch.getUser()));
    }
    lockedUsers.add(user);
  }

  private void advanceCursor() {
    pendingWriteSets.forEach(
        pending -> commitTransaction(pending.writeSet.toCompletion(pending.rejections)));
    pendingWriteSets.clear();
  }

  private TagStore.WriteResult commitTransaction(WriteSet writeSet) {
    // The retry of a commit whose reply was lost does not write, so the last write's result stands.
    AtomicReference<TagStore.WriteResult> lastResult =
        new AtomicReference<>(TagStore.WriteResult.EMPTY);
    Optional<R> committed =
        store.runTransaction(transaction ->
            fence.execute(
                transaction,
                writeSet,
                () -> {
                  if (writeSet.segment() != null) {
                    transaction.storeSegment(writeSet.segment());
                  }
                  TagStore.WriteResult result = transaction.write(writeSet.patches());
                  if (writeSet.logPosition() != null && !result.applied().isEmpty()) {
                    transaction.appendChanges(writeSet.logPosition(), result.applied());
                  }
                  lastResult.set(result);
                  return result;
                }));
    fence.onCommitted(committed.orElseThrow(FenceRefusedException::new));
    return requireNonNull(lastResult.get());
  }
}
