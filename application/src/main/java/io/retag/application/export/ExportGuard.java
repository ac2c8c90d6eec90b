package io.retag.application.export;

import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.settings.RunSettings;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.StoredTags;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Refuses an export that would mix the tags of two runs. */
public record ExportGuard(JobDefinition job, RunSettings settings, RunRepository runs) {
  /** How far a run has changed the target. */
  private record WriteProgress(RunId run, long changedCount, int doneShardCount, int shardCount) {}

  /** Checks now, and again when {@code export} has been read. */
  UserExport wrapExport(UserExport export) {
    Optional<WriteProgress> initial = findLatestWrites();
    initial
        .filter(writes -> writes.doneShardCount < writes.shardCount)
        .ifPresent(writes -> {
          throw new Failure(
              "run %s has written %d of %d shards, so the export would mix its tags with older ones. Finish it with `retag run`, or add --force."
                  .formatted(writes.run, writes.doneShardCount, writes.shardCount));
        });
    return new UserExport() {
      @Override
      public List<String> getColumns() {
        return export.getColumns();
      }

      @Override
      public <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink) {
        export.stream(rowMapper, sink);
        if (!findLatestWrites().equals(initial)) {
          throw new Failure(
              "a run wrote tags during the export, so the export may mix them with older ones. Export again when the run has ended, or add --force.");
        }
      }
    };
  }

  /** Skips unfinished runs that have changed nothing yet. */
  private Optional<WriteProgress> findLatestWrites() {
    for (Run run : runs.findRecent(job.job(), settings.retainedRunCount())) {
      if (run.phase() == RunPhase.ROLLBACK) {
        throw new Failure(
            "run %s is partly rolled back, so the export would mix its tags with older ones. Finish with `retag rollback` or a new run, or add --force."
                .formatted(run.id()));
      }
      RunSnapshot snapshot = runs.loadSnapshot(run.number());
      long changedCount = snapshot.sumCounts().changed();
      if (changedCount > 0 || snapshot.run().state() == RunState.SUCCEEDED) {
        return Optional.of(
            new WriteProgress(
                run.id(),
                changedCount,
                (int)
                    snapshot.shards().stream()
                        .filter(shard -> shard.state() == Shard.State.DONE)
                        .count(),
                snapshot.shards().size()));
      }
    }
    return Optional.empty();
  }
}
