package io.retag.application.status;

import io.retag.application.run.Progress;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.Run;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * How the latest run stands.
 *
 * @param executors those that hold a live lease
 * @param slowestShards the shards that have taken longest, running ones too
 * @param failedShards the shards that have failed, for good or so far
 * @param rejections the first few; the progress has their number
 * @param earlierRuns newest first, with later runs that were rolled back
 */
public record RunStatus(
    Run run,
    Instant now,
    Progress progress,
    ReadCounts readCounts,
    List<String> executors,
    List<TimedShard> slowestShards,
    List<Shard> failedShards,
    List<Rejection> rejections,
    List<EarlierRun> earlierRuns) {

  /** With the time since its last claim. */
  public record TimedShard(Shard shard, Duration duration) {}

  public record EarlierRun(Run run, Counts counts) {}
}
