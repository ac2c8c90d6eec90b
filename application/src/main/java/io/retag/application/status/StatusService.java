package io.retag.application.status;

import static java.util.Objects.requireNonNullElse;

import io.retag.application.port.RunRepository;
import io.retag.application.run.Progress;
import io.retag.application.tagging.RunStatistics;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Shard;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads the status of the latest run. */
public record StatusService(JobDefinition job, RunRepository runs) {
  private static final int SLOWEST_SHARD_COUNT = 5;
  private static final int MAX_LISTED_COUNT = 20;
  private static final int EARLIER_RUN_COUNT = 7;

  /** Empty if the job has no run yet. */
  public Optional<RunStatus> readStatus() {
    List<Run> recent = runs.findRecentIncludingRolledBack(job.job(), 1 + EARLIER_RUN_COUNT);
    if (recent.isEmpty()) {
      return Optional.empty();
    }
    RunSnapshot snapshot =
        runs.loadSnapshot(runs.findLatest(job.job()).orElse(recent.getFirst()).number());
    Run run = snapshot.run();
    Duration elapsed =
        Duration.between(run.startedAt(), requireNonNullElse(run.endedAt(), snapshot.now()));
    String waitReason = run.state() == RunState.PAUSED ? "the run is paused" : "";
    return Optional.of(
        new RunStatus(
            run,
            snapshot.now(),
            Progress.of(snapshot, snapshot.sumCounts().users(), elapsed, waitReason),
            RunStatistics.loadReadCounts(runs, run),
            snapshot.getShardsInState(Shard.State.RUNNING).stream()
                .filter(shard -> !shard.isClaimable(snapshot.now()))
                .map(Shard::owner)
                .distinct()
                .sorted()
                .toList(),
            findSlowestShards(snapshot),
            snapshot.getPhaseShards().stream()
                .filter(shard -> !shard.error().isEmpty())
                .limit(MAX_LISTED_COUNT)
                .toList(),
            runs.findRejections(run.number(), MAX_LISTED_COUNT),
            recent.stream()
                .filter(other -> other.number() != run.number())
                .map(
                    earlier -> new RunStatus.EarlierRun(earlier, runs.loadCounts(earlier.number())))
                .toList()));
  }

  private static List<RunStatus.TimedShard> findSlowestShards(RunSnapshot snapshot) {
    return snapshot.getPhaseShards().stream()
        .filter(shard -> shard.state() == Shard.State.RUNNING || shard.state() == Shard.State.DONE)
        .map(shard ->
            new RunStatus.TimedShard(
                shard,
                Duration.between(
                    shard.times().claimed(),
                    shard.state() == Shard.State.RUNNING
                        ? snapshot.now()
                        : shard.times().active())))
        .sorted(Comparator.comparing(RunStatus.TimedShard::duration).reversed())
        .limit(SLOWEST_SHARD_COUNT)
        .toList();
  }
}
