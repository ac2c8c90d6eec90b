package io.retag.application.history;

import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.RunId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One user's changes, newest first.
 *
 * @param firstRun the earliest run that they cover; null if the latest run has no change log
 */
public record UserHistory(UserKey user, @Nullable RunId firstRun, List<Entry> changes) {
  public record Entry(RunId run, ValueChange change) {}

  public Optional<RunId> findLastChange(String name) {
    return changes.stream()
        .filter(entry -> entry.change.name().equals(name))
        .map(Entry::run)
        .findFirst();
  }
}
