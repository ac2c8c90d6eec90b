package io.retag.application.port;

import io.retag.domain.shard.Shard;
import java.time.Duration;
import java.util.Collection;

/**
 * Ownership of shards, timed by the database's clock. No call blocks for long on another's lock.
 */
public interface ShardLeases {
  /**
   * Stores {@code next}, unclaimable for {@code duration}, if the stored epoch and step are those
   * of {@code expected}.
   */
  boolean compareAndSet(long run, Shard expected, Shard next, Duration duration);

  /** Extends the lease of each shard that is still running under the same epoch and owner. */
  void renew(long run, Collection<Shard> shards, Duration lease);

  /** Releases each shard that is still running under the same epoch and owner. */
  void release(long run, Collection<Shard> shards);
}
