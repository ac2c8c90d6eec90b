package io.retag.application.verify;

import io.retag.application.commit.BatchCommitter;
import io.retag.application.commit.LatestRunFence;
import io.retag.application.commit.WriteSet;
import io.retag.application.guard.LoadGuard;
import io.retag.application.guard.OwnershipGuard;
import io.retag.application.history.ChangeLogReader;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.planning.ShardLocator;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.planning.UserSelection;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.TableBinder;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.key.KeyRange;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.ShardPlan;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Recomputes the latest run's tags, reports the users who differ, and optionally repairs them. */
public record VerifyService(
    JobDefinition job,
    RunRepository runs,
    ChangeLog changeLog,
    TableBinder binder,
    ShardPlanner planner,
    LocalPipelineRunner runner,
    LoadGuard guard,
    OwnershipGuard ownershipGuard) {
  /** {@code asOf} must be null or the latest run's date. A null {@code keyRange} is every user. */
  public VerificationReport verify(
      @Nullable LocalDate asOf, @Nullable String keyRange, boolean repair) {
    Run run = requireVerifiableRun(asOf, repair);
    BoundTables tables = binder.bind(run.id().asOf(), run.manifest().tables());
    KeyRange users = keyRange == null ? KeyRange.ALL : tables.users().parseKeyRange(keyRange);
    ExecutionPlan plan = ExecutionPlan.forTags(job, tables, run.thresholds());
    if (repair) {
      Mistakes.throwIfAny(tables.tags().checkWritable());
      Mistakes.throwIfAny(ownershipGuard.findOtherOwners(tables));
      guard.checkExistingRun(tables, run, false);
    }
    VerificationCollector collector = new VerificationCollector(job.getOwnedKeys());
    LatestRunFence fence = new LatestRunFence(run, collector::addRepair);
    // The log is stored by the run's shards, so no batch of a repair may span two.
    ShardPlan shards =
        repair
            ? runs.loadSnapshot(run.number()).toPlan()
            : planner.planOrReuseLatest(tables.users());
    boolean logged = changeLog.isComplete(run.number());
    Function<TagDiff, WriteSet> writeSetFactory =
        diff ->
            WriteSet.of(
                diff,
                job,
                run,
                logged
                    ? new ChangeLog.Position(
                        run.number(),
                        ShardLocator.findShard(
                            diff.patches().getFirst().getUser(), shards, tables.users()))
                    : null);
    AtomicBoolean cacheMarked = new AtomicBoolean(!run.manifest().usesCache());
    runner.run(
        UserSelection.within(users, tables.users(), shards),
        plan,
        () -> {},
        (batch, throttle) -> {
          List<TagDiff> diffs = TagDiff.splitIntoTransactions(batch);
          diffs.forEach(collector::addDiff);
          List<WriteSet> writeSets =
              diffs.stream()
                  .filter(diff -> repair && !diff.patches().isEmpty())
                  .map(writeSetFactory)
                  .toList();
          if (!writeSets.isEmpty() && !cacheMarked.get()) {
            runs.markCacheSuspect(job.job());
            cacheMarked.set(true);
          }
          BatchCommitter committer = new BatchCommitter(tables.tags(), throttle);
          if (!writeSets.isEmpty() && !committer.commit(writeSets, fence, () -> {})) {
            throw new Failure(
                "a later run or the rollback of "
                    + run.id()
                    + " has started, so the repair has stopped.");
          }
        });
    return collector.toReport(run.id());
  }

  private Run requireVerifiableRun(@Nullable LocalDate asOf, boolean repair) {
    Run run = runs.requireLatest(job.job());
    ChangeLogReader.requireNoRollback(run);
    if (asOf != null && !asOf.equals(run.id().asOf())) {
      throw new Mistakes(
          "the stored tags are those of the latest run, %s. Omit --as-of.".formatted(run.id()));
    } else if (!run.manifest().fingerprint().equals(job.computeFingerprint())) {
      throw new Mistakes(
          "the latest run, %s, had other rules. Verify with its file, or see what these would change with `retag preview`."
              .formatted(run.id()));
    } else if (run.phase() != RunPhase.TAGS || (repair && !run.state().ended())) {
      throw new Failure(
          "run %s has not written its tags yet. Finish it first, with `retag run`."
              .formatted(run.id()));
    }
    return run;
  }
}
