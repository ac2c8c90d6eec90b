package io.retag.domain.guard;

import io.retag.domain.key.UserKey;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Counts a sample's rows, in any order. */
public final class LoadProfileBuilder {
  static final int SKETCH_SIZE = 256;

  /** Bounds memory when a table has grown far beyond the sample that was chosen for it. */
  public static final int MAX_TRACKED_ROWS = 200_000;

  private final LoadTraits traits;
  private final LocalDate asOf;
  private final KeySample sample;
  private final SortedMap<String, DailyCounts> rowsByTable = new TreeMap<>();
  private final DailyCounts duplicates = new DailyCounts();
  private final long[] matchCounts;
  private final int[] lastMatchDays;
  private final Set<Long> seenEvents = new HashSet<>();
  private final Set<UserKey> keys = new LinkedHashSet<>();
  private final NavigableSet<Long> sketch = new TreeSet<>();
  private long untimedRowCount;

  public LoadProfileBuilder(LoadTraits traits, LocalDate asOf, KeySample sample) {
    this.traits = traits;
    this.asOf = asOf;
    this.sample = sample;
    matchCounts = new long[traits.conditions().size()];
    lastMatchDays = new int[matchCounts.length];
    Arrays.fill(lastMatchDays, LoadProfile.NO_DAY);
  }

  /**
   * @param day {@link LoadProfile#NO_DAY} if the row has no time
   * @param matchedConditions a bit per condition of the traits
   * @param checksum of the columns that the rules read
   * @param duplicateChecksum distinguishes joined rows that have the same key and time
   */
  public void addRow(
      String table,
      UserKey key,
      int day,
      long time,
      long matchedConditions,
      long checksum,
      long duplicateChecksum) {
    if (keys.size() < MAX_TRACKED_ROWS) {
      keys.add(key);
    }
    if (traits.timed() && day == LoadProfile.NO_DAY) {
      untimedRowCount++;
      return;
    }
    rowsByTable.computeIfAbsent(table, _ -> new DailyCounts()).add(day, 1);
    long event = mix(mix(key.toString().hashCode()) + time);
    if (seenEvents.contains(event + duplicateChecksum)) {
      duplicates.add(day, 1);
    } else if (seenEvents.size() < MAX_TRACKED_ROWS) {
      seenEvents.add(event + duplicateChecksum);
    }
    for (long bits = matchedConditions; bits != 0; bits &= bits - 1) {
      int index = Long.numberOfTrailingZeros(bits);
      matchCounts[index]++;
      lastMatchDays[index] = Math.max(lastMatchDays[index], day);
    }
    long hash = mix(event + checksum);
    if (day < asOf.toEpochDay()
        && (sketch.size() < SKETCH_SIZE || hash < sketch.last())
        && sketch.add(hash)
        && sketch.size() > SKETCH_SIZE) {
      sketch.pollLast();
    }
  }

  /** The finalizer of SplitMix64. Sketches are stored, so it must not change. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  public List<UserKey> getKeys() {
    return List.copyOf(keys);
  }

  public long getUntimedRowCount() {
    return untimedRowCount;
  }

  public LoadProfile build() {
    Map<Integer, LoadProfile.Matches> matches = new TreeMap<>();
    for (int index = 0; index < matchCounts.length; index++) {
      matches.put(
          traits.conditions().get(index).sql().hashCode(),
          new LoadProfile.Matches(matchCounts[index], lastMatchDays[index]));
    }
    return new LoadProfile(
        asOf,
        traits.instanceId(),
        sample,
        rowsByTable,
        duplicates,
        matches,
        List.copyOf(sketch),
        false);
  }
}
