package io.retag.application.run;

import io.retag.application.commit.ShardFence;
import io.retag.domain.shard.Shard;
import java.util.concurrent.atomic.AtomicBoolean;

/** A shard that this process has claimed. */
final class ShardLease {
  private final ShardFence fence;
  private final long claimedAt;
  private final AtomicBoolean progressed = new AtomicBoolean(true);

  ShardLease(ShardFence fence, long claimedAt) {

    this.fence = fence;
    this.claimedAt = claimedAt;
  }

  ShardFence getFence() {
    return fence;
  }

  Shard getShard() {
    return fence.getShard();
  }

  long getClaimedAt() {
    return claimedAt;
  }

  /**
   * Resets the progress flag. A commit renews the lease itself, and the heartbeat must not wait for
   * its lock.
   */
  boolean pollRenewalNeeded() {
    return !fence.isLocked() && progressed.getAndSet(false);
  }

  boolean hasProgressed() {
    return progressed.get();
  }

  void recordProgress() {
    progressed.set(true);
  }
}
