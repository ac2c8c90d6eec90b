package io.retag.application.planning;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.UserTable;
import io.retag.domain.key.UserKey;
import io.retag.domain.shard.ShardPlan;
import java.util.function.IntFunction;

/** Finds a key's shard by binary search, because only the database can order string keys. */
public final class ShardLocator {
  private ShardLocator() {}

  public static int findShard(UserKey key, ShardPlan plan, UserTable users) {
    return findShard(
        key, plan.ranges().size(), shard -> requireNonNull(plan.ranges().get(shard).from()), users);
  }

  /** {@code startFinder} returns a shard's first key, and is not called for shard 0. */
  public static int findShard(
      UserKey key, int shardCount, IntFunction<UserKey> startFinder, UserTable users) {
    int low = 0;
    for (int high = shardCount - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (users.isDescending(startFinder.apply(middle), key)) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }
}
