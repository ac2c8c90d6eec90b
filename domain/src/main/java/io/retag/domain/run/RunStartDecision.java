package io.retag.domain.run;

import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.RunPhase;
import java.time.LocalDate;
import java.util.Optional;

/** The outcome of a request to start a run. */
public enum RunStartDecision {
  CREATE,
  JOIN,
  /** The run failed: reopen it and process the unfinished shards. */
  RETRY,
  /** The run is in a final state and cannot be retried. */
  NOTHING;

  public static RunStartDecision decide(
      RunId id,
      String fingerprint,
      Optional<Run> existing,
      Optional<Run> latest,
      LocalDate today,
      boolean allowOlder) {
    rejectFutureDate(id.asOf(), today);
    if (existing.isPresent()) {
      if (!existing.get().manifest().fingerprint().equals(fingerprint)) {
        throw new Mistakes(
            "run %s exists with other rules. To rerun its as-of date with the current rules, use a new label."
                .formatted(id));
      }
      if (existing.get().phase() == RunPhase.ROLLBACK) {
        return NOTHING;
      }
      return switch (existing.get().state()) {
        case RUNNING, PAUSED -> JOIN;
        case FAILED -> RETRY;
        case SUCCEEDED, CANCELLED, SUPERSEDED, ROLLED_BACK -> NOTHING;
      };
    }
    if (!allowOlder && latest.isPresent() && id.asOf().isBefore(latest.get().id().asOf())) {
      throw new Mistakes(
          ("%s is before the latest run, %s, so it would overwrite live tags with older ones."
                  + " To allow that, use `retag run --allow-older`.")
              .formatted(id.asOf(), latest.get().id()));
    }
    return CREATE;
  }

  public static void rejectFutureDate(LocalDate asOf, LocalDate today) {
    if (asOf.isAfter(today)) {
      throw new Mistakes(
          "%s is in the future: by the database's clock, today is %s in time_zone. Use that or an earlier date."
              .formatted(asOf, today));
    }
  }
}
