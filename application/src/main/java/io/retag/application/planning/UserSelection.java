package io.retag.application.planning;

import io.retag.application.port.UserTable;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.shard.ShardPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The users of a local pipeline run. Both counts are estimates. */
public record UserSelection(List<KeyRange> ranges, long userCount, long totalUserCount) {
  public static final int DEFAULT_SAMPLE_SIZE = 20_000;

  /** More ranges spread a sample more evenly; each costs a few queries. */
  private static final int SAMPLE_RANGE_COUNT = 100;

  public static UserSelection all(ShardPlan plan) {
    return new UserSelection(plan.ranges(), plan.userCount(), plan.userCount());
  }

  /**
   * Returns the parts of the shards of {@code plan} that lie in {@code range}, which has both
   * bounds or none.
   */
  public static UserSelection within(KeyRange range, UserTable table, ShardPlan plan) {
    if (range.from() == null || range.to() == null) {
      return all(plan);
    }
    List<KeyRange> ranges =
        new ArrayList<>(
            plan.ranges()
                .subList(
                    ShardLocator.findShard(range.from(), plan, table),
                    ShardLocator.findShard(range.to(), plan, table) + 1));
    ranges.set(0, ranges.getFirst().startingAt(range.from()));
    ranges.add(ranges.removeLast().endingBefore(range.to()));
    long shardSize = plan.userCount() / plan.ranges().size() + 1;
    return new UserSelection(
        ranges,
        ranges.size() > 2 ? (ranges.size() - 1) * shardSize : table.count(range, 2 * shardSize),
        plan.userCount());
  }

  /**
   * Selects about {@code size} users, in ranges spread evenly over the plan, or all if there are
   * fewer.
   */
  public static UserSelection sample(UserTable table, ShardPlan plan, int size) {
    if (plan.userCount() <= size) {
      return all(plan);
    }
    int shards = plan.ranges().size();
    int rangeCount = Math.min(SAMPLE_RANGE_COUNT, size);
    int length = size / rangeCount;
    int perShard = (rangeCount + shards - 1) / shards;
    int gap = (int) Math.max(0, plan.userCount() / shards / perShard - length);
    List<KeyRange> ranges = new ArrayList<>();
    KeyRange remaining = null;
    for (int rangeIndex = 0, lastShard = -1; rangeIndex < rangeCount; rangeIndex++) {
      int shard = (int) ((long) rangeIndex * shards / rangeCount);
      if (shard != lastShard) {
        remaining = plan.ranges().get(shard);
        lastShard = shard;
      } else if (remaining != null) {
        remaining = table.findKeyAt(remaining, gap).map(remaining::startingAt).orElse(null);
      }
      if (remaining != null) {
        Optional<UserKey> end = table.findKeyAt(remaining, length);
        ranges.add(end.map(remaining::endingBefore).orElse(remaining));
        remaining = end.map(remaining::startingAt).orElse(null);
      }
    }
    return new UserSelection(ranges, (long) ranges.size() * length, plan.userCount());
  }

  public boolean includesAllUsers() {
    return ShardPlan.coversKeySpace(ranges);
  }
}
