package io.retag.domain.cache;

import io.retag.domain.key.KeyRange;
import java.math.BigInteger;
import java.util.List;

/** A primary key range of one table, as it was last copied into the event cache. */
public record Segment(long id, KeyRange range, Status status, CopyState copy) {
  /** Persisted by name: do not rename a constant. */
  public enum Status {
    /** Its rows may change, so the next run copies it. */
    OPEN,
    /** Its rows are declared final. It is copied again in rotation. */
    CLOSED,
    /** Closed, but there is evidence of a change, so the next run copies it. */
    SUSPECT
  }

  /** The component names of this record and of {@link CopyState} are persisted. */
  public record ProbeRow(BigInteger id, long checksum) {}

  /**
   * @param asOfDay the as-of date of the copy, as an epoch day
   * @param windowDay the as-of date whose windows selected the rows. A later copy keeps it, so that
   *     unchanged rows give unchanged blocks
   * @param newestDay that of the newest cached row
   * @param runCount the table's {@link CachedTable#runCount} at the copy
   * @param probes rows that show a bulk change. The first is the oldest. Empty if the range had no
   *     rows
   * @param fragmentCount the number of its rows in the cache's table
   */
  public record CopyState(
      long asOfDay,
      long windowDay,
      long newestDay,
      long runCount,
      List<ProbeRow> probes,
      int fragmentCount) {}

  boolean isEmpty() {
    return copy.probes.isEmpty() && copy.fragmentCount == 0;
  }

  /**
   * Returns the {@link CopyState#windowDay} of the next copy. {@code windowDays} is 0 if a window
   * is unbounded.
   */
  public long chooseWindowDay(long asOfDay, int windowDays) {
    boolean expired = windowDays > 0 && copy.newestDay < asOfDay - windowDays;
    return expired && copy.fragmentCount > 0 ? asOfDay : Math.min(asOfDay, copy.windowDay);
  }
}
