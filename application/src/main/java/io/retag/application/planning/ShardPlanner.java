package io.retag.application.planning;

import io.retag.application.port.RunRepository;
import io.retag.application.port.UserTable;
import io.retag.application.settings.RunSettings;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.shard.ShardPlan;
import io.retag.domain.shard.ShardingStrategy;

/** Splits the users into shards, outside any transaction. */
public record ShardPlanner(JobDefinition job, RunSettings settings, RunRepository runs) {
  public ShardPlan plan(UserTable users, Runnable keepAlive) {
    ShardPlan balanced = planBalanced(users, keepAlive);
    if (settings.shardingStrategy() == ShardingStrategy.BALANCED) {
      return balanced;
    }
    // The balanced plan counted the users in short statements, which one COUNT(*) would not.
    int size = ShardPlan.computeShardSize(balanced.userCount(), settings.maxShardSize());
    return users.findKeyAt(KeyRange.ALL, 0).orElse(null) instanceof IntegerKey minKey
            && users.findMaxKey().orElse(null) instanceof IntegerKey maxKey
        ? ShardPlan.createEqualWidth(minKey, maxKey, balanced.userCount(), size)
        : balanced;
  }

  /**
   * For work outside a run. A large table's latest plan is accurate enough, and saves a pass over
   * its keys.
   */
  public ShardPlan planOrReuseLatest(UserTable users) {
    return runs.findLatest(job.job())
        .filter(run ->
            run.manifest().keyType().equals(users.getKeyType())
                && run.manifest().shardCount() > ShardPlan.MIN_SHARD_COUNT
                && settings.shardingStrategy() == ShardingStrategy.BALANCED)
        .map(run -> runs.loadSnapshot(run.number()).toPlan())
        .orElseGet(() -> planBalanced(users, () -> {}));
  }

  private ShardPlan planBalanced(UserTable users, Runnable keepAlive) {
    long boundedCount =
        users.count(KeyRange.ALL, (long) settings.maxShardSize() * ShardPlan.MIN_SHARD_COUNT);
    int size = ShardPlan.computeShardSize(boundedCount, settings.maxShardSize());
    return ShardPlan.createBalanced(
        size,
        (range, skip) -> {
          keepAlive.run();
          return users.findKeyAt(range, skip);
        },
        remaining -> users.count(remaining, size),
        range -> {
          keepAlive.run();
          return users.estimateCount(range);
        });
  }
}
