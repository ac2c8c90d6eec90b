package io.retag.application.guard;

import io.retag.application.port.BoundTables;
import io.retag.application.port.RunRepository;
import io.retag.application.settings.RunSettings;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Ownership;
import io.retag.domain.run.Run;
import io.retag.domain.shard.ShardPlan;
import io.retag.domain.target.OwnedItem;
import io.retag.domain.target.TargetItem;
import io.retag.domain.target.TargetValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refuses to overwrite values that belong to another job or to the application. */
public record OwnershipGuard(
    JobDefinition job, RunSettings settings, RunRepository runs, ForeignValueFinder finder) {
  public Ownership resolve(BoundTables tables) {
    return resolve(tables, runs.findLatestOfEachJob());
  }

  public Ownership resolve(BoundTables tables, List<Run> latestRuns) {
    return Ownership.resolve(job.job(), tables.namedItems(), latestRuns);
  }

  /** Returns the items that a later run of another job has taken over. */
  public List<Mistake> findOtherOwners(BoundTables tables) {
    return findOtherOwners(resolve(tables), tables);
  }

  private List<Mistake> findOtherOwners(Ownership ownership, BoundTables tables) {
    return ownership.ownedByOthers().entrySet().stream()
        .map(owner -> describeOtherOwner(tables, owner.getKey(), owner.getValue()))
        .toList();
  }

  /**
   * Returns why a new run would be refused. Only items that are new to the job cost a read of the
   * target.
   */
  public List<Mistake> findViolations(
      Ownership ownership, BoundTables tables, ShardPlan plan, Runnable keepAlive) {
    List<Mistake> violations = new ArrayList<>(findOtherOwners(ownership, tables));
    for (TargetItem item : ownership.abandoned()) {
      violations.add(
          new Mistake(
              "tags",
              "this job owns %s, which its file no longer names, so the values would never be updated. To remove them, add a key to retire, or map an id to false; or run once with --force to leave them."
                  .formatted(item)));
    }
    if (violations.isEmpty() && !ownership.unowned().isEmpty()) {
      List<Run> recent = runs.findRecent(job.job(), settings.retainedRunCount());
      List<TargetItem> newItems =
          tables.namedItems().stream()
              .filter(OwnedItem::jsonKey)
              .map(OwnedItem::item)
              .filter(ownership.unowned()::contains)
              .filter(item -> findFormat1Writer(recent, item).isEmpty())
              .toList();
      List<Run> latestRuns = runs.findLatestOfEachJob();
      finder
          .findChangedValues(newItems, tables, plan, keepAlive)
          .forEach((item, examples) ->
              violations.add(
                  findFormat1Writer(latestRuns, item)
                      .map(owner -> describeOtherOwner(tables, item, owner))
                      .orElseGet(() ->
                          new Mistake(
                              getConfigPath(tables, item),
                              "this job has never owned %s, and the run would change values that another writer stored there: %s. Rename the tag, or run once with --force to take the key over."
                                  .formatted(item, String.join("; ", examples))))));
    }
    return violations;
  }

  /** A run of format 1 recorded its keys, but not its target. */
  private static Optional<String> findFormat1Writer(List<Run> candidates, TargetItem item) {
    return candidates.stream()
        .filter(run ->
            run.manifest().ownedItems() == null && run.manifest().ownedKeys().contains(item.name()))
        .map(run -> run.id().job())
        .findFirst();
  }

  private Mistake describeOtherOwner(BoundTables tables, TargetItem item, String owner) {
    return new Mistake(
        getConfigPath(tables, item),
        "job \"%s\" owns %s. Rename the tag, or run once with --force to transfer it to this job."
            .formatted(owner, item));
  }

  private String getConfigPath(BoundTables tables, TargetItem item) {
    TargetValue value = job.getOwnedValues().get(tables.findSlot(item));
    return value.tag() == null ? "retire" : "tags." + value.tag();
  }
}
