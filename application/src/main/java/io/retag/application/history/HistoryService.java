package io.retag.application.history;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.UserTable;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import java.util.ArrayList;
import java.util.List;

/** Lists what the runs have written for one user, without the runs that were rolled back. */
public record HistoryService(
    JobDefinition job, RunRepository runs, ChangeLog changeLog, ChangeLogReader reader) {
  public UserHistory readHistory(String key) {
    Run latest = runs.requireLatest(job.job());
    reader.requireReadable(latest);
    UserTable users = changeLog.bindTargets(latest).tables().users();
    ChangeLogReader.requireSameKeyType(latest, users);
    UserKey parsed = users.parseKey(key);
    // The log has a string key as it is stored, and a collation may equate other spellings.
    UserKeyIndex stored = users.readPage(KeyRange.inclusive(parsed, parsed), 1).users();
    UserHistory history = readHistory(stored.size() == 0 ? parsed : stored.getKey(0), users);
    if (stored.size() == 0 && history.changes().isEmpty()) {
      throw new Failure(
          "user %s is neither among the job's users nor in its change log. Check the key."
              .formatted(parsed));
    }
    return history;
  }

  /** Ends before the first run without a log, so that the history has no gap. */
  public UserHistory readHistory(UserKey user, UserTable users) {
    List<UserHistory.Entry> changes = new ArrayList<>();
    RunId firstRun = null;
    for (Run run : runs.findRecent(job.job(), Integer.MAX_VALUE)) {
      if (!run.manifest().keyType().equals(users.getKeyType())
          || !changeLog.isComplete(run.number())) {
        break;
      }
      List<ValueChange> logged = reader.readUser(run, user, users);
      if (!changeLog.isComplete(run.number())) {
        break; // It was pruned during the read.
      }
      logged.forEach(change -> changes.add(new UserHistory.Entry(run.id(), change)));
      firstRun = run.id();
    }
    return new UserHistory(user, firstRun, changes);
  }
}
