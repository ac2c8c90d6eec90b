package io.retag.application.run;

import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import java.time.Duration;
import java.util.Locale;

/**
 * How a whole run stands.
 *
 * @param alreadyEnded the run had ended before this request, which did nothing
 * @param problem why the run failed, naming ranges, causes and rejected users; else empty
 * @param elapsed the time that this request took
 */
public record RunReport(
    RunId id,
    RunState state,
    Counts counts,
    ReadCounts readCounts,
    boolean alreadyEnded,
    String problem,
    Duration elapsed) {

  public boolean succeeded() {
    return state == RunState.SUCCEEDED;
  }

  public String summary() {
    String totals =
        String.format(
            Locale.ROOT,
            "%,d users, %,d changed, %,d rejected",
            counts.users(),
            counts.changed(),
            counts.rejected());
    if (alreadyEnded) {
      return "Run %s %s (%s), so there is nothing to do. To redo the day, use a new label."
          .formatted(id, (succeeded() ? "already " : "was ") + state, totals);
    }
    String verb = succeeded() || state == RunState.FAILED ? "" : state.ended() ? "was " : "is ";
    return String.format(
        Locale.ROOT,
        "Run %s %s after %.1f s: %s. It read %s.%s",
        id,
        verb + state,
        elapsed.toMillis() / 1000.0,
        totals,
        readCounts.describe(),
        problem.isEmpty() ? "" : "\n" + problem);
  }
}
