package io.retag.domain.cache;

import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import java.math.BigInteger;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What the event cache knows about one table. The component names are persisted.
 *
 * @param runCount the number of runs that have used it
 * @param maxIdsByDay the table's greatest primary key at recent runs, by epoch day of the as-of
 *     date
 * @param identitiesByServer changes when the table is replaced. Replicas differ in it
 */
public record CachedTable(
    int lookbackDays,
    long runCount,
    NavigableMap<Long, BigInteger> maxIdsByDay,
    Map<String, String> identitiesByServer) {
  public static CachedTable createEmpty(int lookbackDays) {
    return new CachedTable(lookbackDays, 0, new TreeMap<>(), Map.of());
  }

  public CachedTable withNextRun() {
    return new CachedTable(lookbackDays, runCount + 1, maxIdsByDay, identitiesByServer);
  }

  /**
   * Whether {@code range} may hold rows that were inserted within the lookback, or have yet to
   * commit.
   */
  public boolean isRecentlyAppended(KeyRange range) {
    return !(range.to() instanceof IntegerKey(var end))
        || end.compareTo(Collections.min(maxIdsByDay.values())) > 0;
  }
}
