package io.retag.application.history;

import static java.util.Objects.requireNonNull;

import io.retag.application.planning.ShardLocator;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.UserTable;
import io.retag.application.tagging.TagDiff;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.shard.RunPhase;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;

/** Reads a run's change log by shard or by user. */
public record ChangeLogReader(ChangeLog changeLog, RunRepository runs) {
  public void requireComplete(Run run) {
    if (!changeLog.isComplete(run.number())) {
      throw new Failure(
          "run %s has no complete change log: %s. The next run will have one, unless run.change_retention_runs is 0."
              .formatted(
                  run.id(),
                  run.manifest().ownedItems() == null
                      ? "retag 0.1.0 began it"
                      : "it was pruned, or not recorded"));
    }
  }

  /** Also refuses a run whose values are partly restored. */
  public void requireReadable(Run run) {
    requireComplete(run);
    requireNoRollback(run);
  }

  public static void requireNoRollback(Run run) {
    if (run.phase() == RunPhase.ROLLBACK) {
      throw new Failure(
          "the rollback of run %s has not ended. Finish it: %s"
              .formatted(run.id(), formatRollbackCommand(run.id())));
    }
  }

  public static String formatRollbackCommand(RunId run) {
    return "retag rollback --as-of %s --label '%s'"
        .formatted(run.asOf(), run.label().replace("'", "'\\''"));
  }

  public static void requireSameKeyType(Run run, UserTable users) {
    if (!run.manifest().keyType().equals(users.getKeyType())) {
      throw new Failure(
          "the type or collation of the user key has changed since run %s, so its change log no longer matches the users. Start a run with a new label."
              .formatted(run.id()));
    }
  }

  /**
   * Returns each changed user once, in pages that fit a transaction. Integer keys are in order, and
   * string keys in the order of their first write. Only one page's values are decoded at a time.
   */
  public Iterator<List<UserChange>> readShard(ChangeLog.Position position) {
    List<ChangeLog.Entry> entries = changeLog.readEntries(position);
    Map<UserKey, List<Integer>> entryIndexes = new LinkedHashMap<>();
    for (int index = 0; index < entries.size(); index++) {
      for (UserKey user : entries.get(index).decodeUsers()) {
        entryIndexes.computeIfAbsent(user, _ -> new ArrayList<>(1)).add(index);
      }
    }
    return entryIndexes.keySet().stream()
        .sorted(UserKey.INTEGER_ORDER)
        .gather(Gatherers.windowFixed(TagDiff.MAX_PATCHES_PER_TRANSACTION))
        .toList()
        .stream()
        .map(users ->
            mergeChanges(
                users,
                users.stream()
                    .flatMap(user -> requireNonNull(entryIndexes.get(user)).stream())
                    .distinct()
                    .sorted()
                    .map(entries::get)
                    .toList()))
        .iterator();
  }

  private static List<UserChange> mergeChanges(List<UserKey> users, List<ChangeLog.Entry> entries) {
    Map<UserKey, UserChange> merged = new LinkedHashMap<>();
    users.forEach(user -> merged.put(user, new UserChange(user, List.of())));
    for (ChangeLog.Entry entry : entries) {
      entry
          .decodeChanges()
          .forEach(later ->
              merged.computeIfPresent(
                  later.user(),
                  (_, earlier) -> earlier.changes().isEmpty() ? later : earlier.concat(later)));
    }
    return List.copyOf(merged.values());
  }

  /** Returns the run's changes to {@code user}, newest first. Reads one shard's entries. */
  List<ValueChange> readUser(Run run, UserKey user, UserTable users) {
    int shard =
        ShardLocator.findShard(
            user,
            run.manifest().shardCount(),
            number -> runs.findShardStart(run.number(), number),
            users);
    return changeLog.readEntries(new ChangeLog.Position(run.number(), shard)).reversed().stream()
        .filter(entry -> entry.decodeUsers().contains(user))
        .flatMap(entry -> mergeChanges(List.of(user), List.of(entry)).getFirst().changes().stream())
        .toList();
  }
}
