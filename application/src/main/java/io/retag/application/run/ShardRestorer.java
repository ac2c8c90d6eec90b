package io.retag.application.run;

import static java.util.Objects.requireNonNull;

import io.retag.application.commit.WriteSet;
import io.retag.application.pipeline.PipelineContext;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.UserRollback;
import io.retag.domain.key.UserKey;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.shard.Counts;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt to roll back one shard. */
final class ShardRestorer {
  private final Map<String, Integer> slotByName;
  private final BoundTables tables;
  private final Set<Integer> transferredSlots;
  private final ChangeLog.Position position;
  private final ShardLeaseQueue leases;
  private final ShardLease lease;
  private final PipelineContext context;
  private @Nullable Rejection lastRejection;

  /** Another job now owns the values at {@code transferredSlots}, so they are not restored. */
  ShardRestorer(
      JobDefinition job,
      BoundTables tables,
      Set<Integer> transferredSlots,
      ChangeLog.Position position,
      ShardLeaseQueue leases,
      ShardLease lease,
      PipelineContext context) {
    this.slotByName = job.getSlotByName();
    this.tables = tables;
    this.transferredSlots = transferredSlots;
    this.position = position;
    this.leases = leases;
    this.lease = lease;
    this.context = context;
  }

  /** {@code userCount} is the shard's share of the progress. */
  void restore(Iterator<List<UserChange>> pages, long userCount) {
    // An earlier attempt's restored users have no net change, so this one does not count them
    // again.
    long candidateCount = lease.getShard().counts().changed();
    while (pages.hasNext()) {
      lease.recordProgress();
      context.throttle().awaitRead(lease::recordProgress);
      List<UserRollback> users =
          pages.next().stream()
              .map(
                  logged -> UserRollback.of(logged, slotByName, tables.formats(), transferredSlots))
              .filter(user -> !user.isEmpty())
              .toList();
      candidateCount += users.size();
      WriteSet writeSet = createWriteSet(users);
      if (!writeSet.patches().isEmpty() && !leases.commit(lease, List.of(writeSet))) {
        return;
      }
    }
    Counts counts = new Counts(userCount, 0, candidateCount - lease.getShard().counts().changed());
    leases.commit(
        lease,
        List.of(
            new WriteSet(
                List.of(), null, _ -> new WriteSet.Summary(counts, List.of(), List.of()))));
    if (lastRejection != null) {
      context
          .log()
          .accept(
              "Shard %d skipped users whose old values the server refused, such as %s"
                  .formatted(position.shard(), lastRejection));
    }
  }

  private WriteSet createWriteSet(List<UserRollback> users) {
    Iterator<StoredTags> current =
        tables.users().readValues(users.stream().map(UserRollback::user).toList()).iterator();
    List<Patch> patches = new ArrayList<>();
    Map<UserKey, UserRollback> byUser = new HashMap<>();
    for (UserRollback user : users) {
      Optional.ofNullable(user.createPatch(current.next(), slotByName.size()))
          .ifPresent(patches::add);
      byUser.put(user.user(), user);
    }
    return new WriteSet(
        patches,
        null,
        result -> {
          result.rejected().forEach(rejection -> lastRejection = rejection);
          long restoredCount =
              result.applied().stream()
                  .filter(
                      written -> requireNonNull(byUser.get(written.user())).isRestoredBy(written))
                  .count();
          return new WriteSet.Summary(new Counts(0, restoredCount, 0), List.of(), List.of());
        },
        true,
        null,
        position);
  }
}
