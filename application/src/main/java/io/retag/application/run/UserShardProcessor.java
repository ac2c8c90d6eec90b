package io.retag.application.run;

import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.Batch;
import io.retag.application.pipeline.Pipeline;
import io.retag.application.pipeline.RangeTask;
import io.retag.application.pipeline.WorkQueue;
import io.retag.application.port.Failure;
import io.retag.domain.key.KeyRange;
import io.retag.domain.shard.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Takes a process's leased shards of users through the pipeline. */
record UserShardProcessor(
    ShardLeaseQueue leases,
    Pipeline pipeline,
    BiFunction<Batch, Shard, List<WriteSet>> writeSetFactory)
    implements PhaseHandler.ShardProcessor, WorkQueue {
  @Override
  public boolean processAvailableShards() {
    return pipeline.processAvailableTasks(this);
  }

  @Override
  public long getTakeoverUserCapacity() {
    return pipeline.getTakeoverUserCapacity();
  }

  @Override
  public Optional<RangeTask> claimNext() {
    return leases.claimNext().map(lease -> new ShardTask(this, lease));
  }

  @Override
  public boolean hasTakenOverTasks() {
    return leases.hasTakenOverShards();
  }

  @Override
  public long estimateUnclaimedUserCount() {
    return leases.countClaimableShards() * leases.estimateShardUserCount();
  }

  @Override
  public long estimateTotalUserCount() {
    return leases.getRun().manifest().userCount();
  }

  @Override
  public Optional<RenewableLock> tryAcquireScanLock() {
    return leases.tryAcquireScanLock();
  }

  private record ShardTask(UserShardProcessor processor, ShardLease lease) implements RangeTask {
    @Override
    public String getName() {
      return Integer.toString(getOrdinal());
    }

    @Override
    public int getOrdinal() {
      return lease.getShard().number();
    }

    @Override
    public KeyRange getRemainingRange() {
      return lease.getShard().getRemainingRange();
    }

    @Override
    public void recordProgress() {
      lease.recordProgress();
    }

    @Override
    public boolean isLost() {
      return !processor.leases.isHeld(lease);
    }

    @Override
    public boolean accept(Batch batch) {
      List<WriteSet> writeSets =
          new ArrayList<>(processor.writeSetFactory.apply(batch, lease.getShard()));
      writeSets.add(writeSets.removeLast().withReadCounts(batch.getReadCounts()));
      return processor.leases.commit(lease, writeSets);
    }

    @Override
    public void recordFailure(Failure cause) {
      processor.leases.recordFailure(lease, cause);
    }

    @Override
    public void release() {
      processor.leases.release(List.of(lease));
    }
  }
}
