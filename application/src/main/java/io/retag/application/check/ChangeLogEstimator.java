package io.retag.application.check;

import io.retag.application.port.RunRepository;
import io.retag.application.port.UserTable;
import io.retag.application.settings.RunSettings;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.ShardPlan;
import io.retag.domain.target.Target;
import java.util.List;

/**
 * Estimates the greatest size of the change log: one run that changes every user, and nights like
 * the latest.
 */
public record ChangeLogEstimator(JobDefinition job, RunSettings settings, RunRepository runs) {
  private static final double DEFAULT_CHANGED_FRACTION = 0.05;
  private static final int INTEGER_KEY_BYTES = 2;
  private static final int STRING_KEY_BYTES = 20;

  /** The log of a relation holds whole deleted rows. */
  private static final int DELETED_ROW_BYTES = 10;

  long estimateBytes(UserTable users, ShardPlan plan) {
    int logCount = settings.getRetainedLogCount();
    if (logCount == 0) {
      return 0;
    }
    // A job's first run changes every user.
    List<Run> recent = runs.findRecent(job.job(), 2);
    double changedCount =
        recent.size() == 2 && recent.getFirst().state() == RunState.SUCCEEDED
            ? runs.loadCounts(recent.getFirst().number()).changed()
            : DEFAULT_CHANGED_FRACTION * plan.userCount();
    double bytesPerUser =
        (users.getKeyType().isEmpty() ? INTEGER_KEY_BYTES : STRING_KEY_BYTES)
            + job.getOwnedKeys().size() / 2.0
            + DELETED_ROW_BYTES
                * job.targets().stream().filter(Target.Relation.class::isInstance).count();
    return Math.round(bytesPerUser * (plan.userCount() + (logCount - 1) * changedCount));
  }
}
