package io.retag.domain.guard;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares a profile with its baseline, over the same sample. Old rows are those before the
 * baseline's date.
 */
public final class LoadComparison {
  /**
   * The limit is 30%. Counts of many rows get a margin for sampling error and for rows that arrive
   * late.
   */
  private static final double MAX_SMALL_SAMPLE_CHANGE = 0.3;

  private static final double MAX_CHANGE = 0.25;
  private static final int SMALL_SAMPLE_ROW_COUNT = 100;

  /** Fewer rows than this may all change on an ordinary day. */
  private static final int MIN_SIGNIFICANT_ROWS = 10;

  private static final int MAX_PURGED_DAYS = 31;

  /**
   * A longer gap between days counts as this long, so that a stray old time does not hide a purge.
   */
  private static final int MAX_GAP_DAYS = 7;

  /**
   * If the new days gained what the old days lost, within this share of all rows, times were
   * overwritten.
   */
  private static final double OVERWRITE_TOLERANCE = 0.1;

  private final LoadTraits traits;
  private final LoadProfile baseline;
  private final LoadProfile current;
  private final LoadEvidence evidence;
  private final DailyCounts before;
  private final DailyCounts after;
  private final int cutoffDay;
  private final int firstDay;
  private final int firstRetainedDay;
  private final long newRowCount;

  public LoadComparison(
      LoadTraits traits, LoadProfile baseline, LoadProfile current, LoadEvidence evidence) {
    this.traits = traits;
    this.baseline = baseline;
    this.current = current;
    this.evidence = evidence;
    before = baseline.sumTables();
    after = current.sumTables();
    cutoffDay = baseline.getAsOfDay();
    // One day earlier, because another time_zone moves rows to an adjacent day.
    firstDay =
        before.byDay().isEmpty() || !traits.timed()
            ? LoadProfile.NO_DAY
            : before.byDay().firstKey() - 1;
    newRowCount =
        after.sumExcess(
            before, cutoffDay, traits.mutableTime() ? Integer.MAX_VALUE : current.getAsOfDay() + 2);
    firstRetainedDay = traits.timed() ? findFirstRetainedDay() : firstDay;
  }

  /** Returns the first symptom of a bad load, as a sentence. */
  public Optional<String> findViolation() {
    return findLostRows()
        .or(this::findDoubledRows)
        .or(this::findEmptiedWindow)
        .or(this::findUnmatchedCondition)
        .or(this::findStoppedFeed);
  }

  /** Skips the oldest days if a purge explains their absence. */
  private int findFirstRetainedDay() {
    int elapsedDays = Math.max(1, current.getAsOfDay() - cutoffDay);
    int purgedDays = 0;
    int previous = firstDay;
    for (int day : before.byDay().headMap(cutoffDay).keySet()) {
      if (after.get(day) > 0) {
        // The first remaining day may be purged in part.
        return purgedDays == 0
            ? firstDay
            : Math.min(day + 1, requireNonNull(before.byDay().lowerKey(cutoffDay)));
      }
      purgedDays += Math.min(MAX_GAP_DAYS, day - previous);
      previous = day;
      if (purgedDays > MAX_PURGED_DAYS + elapsedDays) {
        return firstDay;
      }
    }
    // No old row is left, which only a retention shorter than the elapsed time explains.
    return newRowCount > 0 && purgedDays <= elapsedDays && elapsedDays > 1 ? cutoffDay : firstDay;
  }

  private long countLostRows(DailyCounts earlier, DailyCounts later) {
    return earlier.sum(firstRetainedDay, cutoffDay)
        - later.sum(firstRetainedDay, cutoffDay)
        + earlier.sumExcess(later, cutoffDay, Integer.MAX_VALUE);
  }

  private Optional<String> findLostRows() {
    long lostCount = countLostRows(before, after);
    if (traits.mutableTime()
        || Math.abs(lostCount - newRowCount) <= OVERWRITE_TOLERANCE * before.sum()) {
      lostCount -= newRowCount;
    }
    for (var table : baseline.rowsByTable().entrySet()) {
      DailyCounts now = current.rowsByTable().getOrDefault(table.getKey(), new DailyCounts());
      long tableLostCount = countLostRows(table.getValue(), now);
      // Rows that moved to another of the source's tables are not lost.
      if (exceedsLimit(tableLostCount, table.getValue().sum())
          && 2 * lostCount >= tableLostCount
          && baseline.rowsByTable().size() > 1
          && (tableLostCount >= 2 * MIN_SIGNIFICANT_ROWS
              || (now.sum() == 0 && !evidence.hasRowIn(table.getKey())))) {
        return describeChange(
            getSubject(table.getKey()),
            table.getValue().sum(),
            table.getValue().sum() - tableLostCount,
            "lost rows");
      }
    }
    return exceedsLimit(lostCount, before.sum())
            && (isSignificant(lostCount) || evidence.isJoinedTableEmpty())
        ? describeChange(getSubject(), before.sum(), before.sum() - lostCount, "lost rows")
        : Optional.empty();
  }

  private Optional<String> findDoubledRows() {
    long oldCount = before.sum(firstDay, cutoffDay);
    long addedCount = after.sum(firstDay, cutoffDay) - oldCount;
    long duplicateCount = baseline.duplicates().sum(firstDay, cutoffDay);
    long addedDuplicateCount = current.duplicates().sum(firstDay, cutoffDay) - duplicateCount;
    boolean suspicious;
    if (traits.timed() && traits.joinedTable() != null) {
      // Old rows gain joined rows, such as refunds, on ordinary days.
      suspicious =
          2 * addedDuplicateCount >= addedCount
              || (oldCount >= SMALL_SAMPLE_ROW_COUNT && addedCount >= 0.9 * oldCount);
    } else if (traits.timed()) {
      suspicious = oldCount >= SMALL_SAMPLE_ROW_COUNT || 2 * addedDuplicateCount >= addedCount;
    } else {
      // Without a time, new rows look like old ones, so compare the rows per key.
      double keyGrowth =
          1 + (double) (addedCount - addedDuplicateCount) / Math.max(1, oldCount - duplicateCount);
      double minRatio =
          duplicateCount == 0 && oldCount >= SMALL_SAMPLE_ROW_COUNT ? 1 + MAX_CHANGE : 1.9;
      suspicious = oldCount + addedCount >= minRatio * keyGrowth * oldCount;
    }
    for (var table : current.rowsByTable().entrySet()) {
      long tableOldCount =
          baseline
              .rowsByTable()
              .getOrDefault(table.getKey(), new DailyCounts())
              .sum(firstDay, cutoffDay);
      long tableAddedCount = table.getValue().sum(firstDay, cutoffDay) - tableOldCount;
      if ((traits.timed() || tableOldCount == 0)
          && tableAddedCount >= Math.max(MIN_SIGNIFICANT_ROWS, MAX_CHANGE * tableOldCount)
          && 2 * Math.min(addedCount, addedDuplicateCount) >= tableAddedCount) {
        return describeChange(
            getSubject(table.getKey()),
            tableOldCount,
            tableOldCount + tableAddedCount,
            "duplicated rows");
      }
    }
    return suspicious && exceedsLimit(addedCount, oldCount) && isSignificant(addedCount)
        ? describeChange(getSubject(), oldCount, oldCount + addedCount, "extra rows")
        : Optional.empty();
  }

  private Optional<String> findEmptiedWindow() {
    int start = Math.max(firstRetainedDay, cutoffDay - traits.windowDays());
    long expected = before.sum(start, cutoffDay);
    long actual = after.sum(start, cutoffDay);
    return expected >= MIN_SIGNIFICANT_ROWS && 10 * actual <= expected && 2 * newRowCount < expected
        ? describeChange(
            getSubject(),
            expected,
            actual,
            "lost the rows of the last " + traits.windowDays() + " days")
        : Optional.empty();
  }

  private Optional<String> findUnmatchedCondition() {
    for (LoadTraits.Condition condition : traits.conditions()) {
      LoadProfile.Matches earlier = baseline.matches().get(condition.sql().hashCode());
      LoadProfile.Matches later = current.matches().get(condition.sql().hashCode());
      if (earlier != null
          && later != null
          && later.rowCount() == 0
          && earlier.lastDay() >= firstRetainedDay
          && (earlier.rowCount() >= MIN_SIGNIFICANT_ROWS
              || (earlier.rowCount() >= 3 && 2 * earlier.rowCount() >= before.sum()))
          && (current.sample().isWholeTable() || !evidence.hasRowMatching(condition))) {
        return describeChange(
            getSubject(), earlier.rowCount(), 0, "no row that matches `" + condition.text() + "`");
      }
    }
    return Optional.empty();
  }

  private Optional<String> findStoppedFeed() {
    int lastDay = baseline.findLastDay();
    boolean stopped =
        baseline.steady()
            && current.asOf().isAfter(baseline.asOf())
            && lastDay < current.getAsOfDay() - 1
            && after.sum(lastDay + 1, current.getAsOfDay() + 1) == 0
            && !evidence.hasRowBetween(LocalDate.ofEpochDay(lastDay + 1L), current.asOf())
            // A few large orders a day are many joined rows, but a day without them is ordinary.
            && (traits.joinedTable() == null
                || evidence.hasDrivingRowsBetween(
                    LocalDate.ofEpochDay(lastDay + 1L),
                    current.asOf(),
                    LoadProfile.STEADY_ROWS_PER_DAY));
    return stopped
        ? Optional.of(
            String.format(
                Locale.ROOT,
                "%s has stopped loading: it had rows every day until %s (about %,d on that day), and has 0 since, although the date is %s.",
                getSubject(),
                LocalDate.ofEpochDay(lastDay),
                baseline.sample().extrapolate(before.get(lastDay)),
                current.asOf()))
        : Optional.empty();
  }

  /**
   * For two profiles of one run, read from different servers: a replica has the same rows, and a
   * copy does not.
   */
  public Optional<String> findDifferentData() {
    Set<Long> expected = Set.copyOf(baseline.sketch());
    Set<Long> actual = Set.copyOf(current.sketch());
    List<Long> union =
        Stream.concat(expected.stream(), actual.stream())
            .distinct()
            .sorted()
            .limit(LoadProfileBuilder.SKETCH_SIZE)
            .toList();
    long differingCount =
        union.stream().filter(hash -> expected.contains(hash) != actual.contains(hash)).count();
    int lastDay = requireNonNullElse(before.byDay().lowerKey(cutoffDay), LoadProfile.NO_DAY);
    // An overwritten time changes rows while the run is in progress.
    boolean differs =
        differingCount > Math.max(1, union.size() * (traits.mutableTime() ? 0.5 : 0.05))
            || (!traits.mutableTime()
                && before.get(lastDay) >= 3
                && 2 * after.get(lastDay) < before.get(lastDay));
    return !baseline.instanceId().equals(current.instanceId()) && differs
        ? Optional.of(
            String.format(
                Locale.ROOT,
                "%s has other data than the run was planned on: %d of %d sampled rows differ, and its last day has %,d rows instead of %,d. Check the url of this process's database.",
                getSubject(),
                differingCount,
                union.size(),
                after.get(lastDay),
                before.get(lastDay)))
        : Optional.empty();
  }

  private static boolean exceedsLimit(long changedCount, long rowCount) {
    return rowCount > 0
        && changedCount
            >= (rowCount < SMALL_SAMPLE_ROW_COUNT ? MAX_SMALL_SAMPLE_CHANGE : MAX_CHANGE)
                * rowCount;
  }

  /** A sample is sized by the source's rows, so it may hold few rows of a sparse joined table. */
  private boolean isSignificant(long changedCount) {
    return traits.joinedTable() == null
        || baseline.sample().isWholeTable()
        || changedCount >= MIN_SIGNIFICANT_ROWS;
  }

  private String getSubject(String table) {
    return traits.joinedTable() == null
        ? "Table " + table + " of " + traits.description()
        : getSubject() + ", with table " + table + ",";
  }

  private String getSubject() {
    return "The " + traits.describeRows();
  }

  private Optional<String> describeChange(
      String subject, long expected, long actual, String symptom) {
    return Optional.of(
        String.format(
            Locale.ROOT,
            "%s has %s: %,d %s as of %s, and %,d for the same days now.",
            subject,
            symptom,
            expected,
            baseline.sample().isWholeTable() ? "rows" : "sampled rows",
            baseline.asOf(),
            actual));
  }
}
