package io.retag.domain.shard;

import java.util.Locale;

/**
 * A run processes its shards once for tags, and once before that if the rules have percentiles.
 * With incremental sources, it first processes shards of their primary keys.
 */
public enum RunPhase {
  CACHE,
  PERCENTILES,
  TAGS,
  /** Undoes the run, with a new shard for each of its user shards. No other phase follows. */
  ROLLBACK;

  /** Whether the phase has shards apart from those that the run was planned with. */
  public boolean hasOwnShards() {
    return this == CACHE || this == ROLLBACK;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
