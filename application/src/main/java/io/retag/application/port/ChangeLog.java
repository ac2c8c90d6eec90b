package io.retag.application.port;

import io.retag.domain.changelog.UserChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import java.util.List;

/** Reads what runs have written. {@link TagStore.Transaction#appendChanges} records it. */
public interface ChangeLog {
  /** The shard of a run whose range holds the changed users. */
  record Position(long run, int shard) {}

  /** The changes of one transaction, still compressed. */
  interface Entry {
    List<UserKey> decodeUsers();

    List<UserChange> decodeChanges();
  }

  /** A run's targets, bound without its rules. */
  record LoggedJob(JobDefinition job, BoundTables tables) {}

  /** Returns the chunks to store with a new run whose changes are logged. */
  List<StatisticsChunk> createHeader();

  /**
   * Whether every write of the run is logged. Pruning makes this false before it deletes an entry.
   */
  boolean isComplete(long run);

  /** Requires a complete log. */
  LoggedJob bindTargets(Run run);

  /** Oldest first. */
  List<Entry> readEntries(Position position);
}
