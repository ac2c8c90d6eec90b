package io.retag.domain.run;

import io.retag.domain.target.OwnedItem;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a run that are immutable after planning.
 *
 * @param ownedKeys the owned keys: the stored tags, then the retired ones
 * @param tables per source, the tables that it is read from
 * @param emptyTables per source, the subset of {@code tables} that had no rows
 * @param keyType the string keys' collation; empty for integers
 * @param ownedItems everything that the job owns, in any target; null in format 1
 * @param lookbackDays by the name of each source that the run reads from the event cache
 */
public record RunManifest(
    String fingerprint,
    List<String> ownedKeys,
    int storedTagCount,
    Map<String, List<String>> tables,
    Map<String, List<String>> emptyTables,
    int shardCount,
    long userCount,
    String keyType,
    @Nullable List<OwnedItem> ownedItems,
    Map<String, Integer> lookbackDays) {
  public boolean usesCache() {
    return !lookbackDays.isEmpty();
  }
}
