package io.retag.application.run;

import io.retag.domain.run.RunState;
import java.time.LocalDate;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request to start or join a run.
 *
 * @param asOf null for today
 * @param shardIndex with {@code shardTotal}, where this process starts claiming
 */
public record RunRequest(
    @Nullable LocalDate asOf, String label, int shardIndex, int shardTotal, Set<Option> options) {

  public enum Option {
    /** Permits a new run dated before the latest one. */
    ALLOW_OLDER,
    /** Overrides the load guard and ownership, once. */
    FORCE,
    /** Makes a new run rebuild the event cache. */
    FULL_REFRESH,
    /** Returns when the run is paused, so that a scheduler's next trigger is not held up. */
    LEAVE_WHEN_PAUSED,
    /** Joins a run that is going, but neither creates one nor retries one that failed. */
    JOIN_ONLY
  }

  public boolean has(Option option) {
    return options.contains(option);
  }

  boolean shouldLeave(RunState state) {
    return state.ended() || (state == RunState.PAUSED && has(Option.LEAVE_WHEN_PAUSED));
  }
}
