package io.retag.application.port;

import io.retag.domain.run.Run;
import io.retag.domain.target.OwnedItem;
import io.retag.domain.target.TargetItem;
import io.retag.domain.value.ValueFormat;
import java.time.LocalDate;
import java.util.List;

/**
 * A job's tables, validated and bound to an as-of date.
 *
 * @param formats for each of the job's owned values
 * @param namedItems the item of each of those values
 */
public record BoundTables(
    LocalDate asOf,
    UserTable users,
    TagStore tags,
    List<EventSource> sources,
    EventCache cache,
    LoadProbes probes,
    List<ValueFormat> formats,
    List<OwnedItem> namedItems) {
  /**
   * @param users reads the users' table
   * @param guarded the population, if there is one, and each source whose guard is on
   */
  public record LoadProbes(LoadProbe users, List<LoadProbe> guarded) {}

  /** Returns these tables as the user phases of {@code run} read them. */
  public BoundTables withCachedSources(Run run) {
    return run.manifest().usesCache()
        ? new BoundTables(
            asOf, users, tags, cache.open(run).getSources(), cache, probes, formats, namedItems)
        : this;
  }

  /** Returns the index of a named item among the job's owned values. */
  public int findSlot(TargetItem item) {
    return namedItems.stream().map(OwnedItem::item).toList().indexOf(item);
  }
}
