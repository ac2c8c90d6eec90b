package io.retag.domain.feature;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/**
 * The days whose events a feature uses, in the job's time zone. {@code toString()} is part of the
 * rules' fingerprint.
 */
public sealed interface Window {
  Window UNBOUNDED = new Rolling(0, 0);

  /** Both bounds are included. An event's age is 1 on the day before the as-of date. */
  record AgeRange(int min, int max) {
    static AgeRange of(LocalDate first, LocalDate last, LocalDate asOf) {
      return new AgeRange(
          (int) Math.max(0, ChronoUnit.DAYS.between(last, asOf)),
          (int) ChronoUnit.DAYS.between(first, asOf));
    }
  }

  AgeRange getAges(LocalDate asOf);

  /**
   * Returns the greatest age on any as-of date, or 0 if there is none. A read uses this bound, so
   * that the event cache serves every date.
   */
  int getReadDays();

  /** The {@code days} before the last {@code offsetDays}. */
  record Rolling(int days, int offsetDays) implements Window {
    @Override
    public AgeRange getAges(LocalDate asOf) {
      return new AgeRange(
          offsetDays == 0 ? 0 : offsetDays + 1, days == 0 ? Integer.MAX_VALUE : getReadDays());
    }

    @Override
    public int getReadDays() {
      return days + offsetDays;
    }

    @Override
    public String toString() {
      return days + " before " + offsetDays;
    }
  }

  /** Both days are included. */
  record FixedDates(LocalDate first, LocalDate last) implements Window {
    @Override
    public AgeRange getAges(LocalDate asOf) {
      return AgeRange.of(first, last, asOf);
    }

    @Override
    public int getReadDays() {
      return 0;
    }

    @Override
    public String toString() {
      return first + " to " + last;
    }
  }

  /** The calendar period that contains the as-of date, or the one before it. */
  enum CalendarPeriod implements Window {
    THIS_WEEK(0, false),
    LAST_WEEK(0, true),
    THIS_MONTH(1, false),
    LAST_MONTH(1, true),
    THIS_QUARTER(3, false),
    LAST_QUARTER(3, true),
    THIS_YEAR(12, false),
    LAST_YEAR(12, true);

    /** 0 for a week, which starts on Monday. */
    private final int monthCount;

    private final boolean previous;

    CalendarPeriod(int monthCount, boolean previous) {
      this.monthCount = monthCount;
      this.previous = previous;
    }

    @Override
    public AgeRange getAges(LocalDate asOf) {
      LocalDate last = previous ? findStart(asOf).minusDays(1) : asOf;
      return AgeRange.of(findStart(last), last, asOf);
    }

    private LocalDate findStart(LocalDate day) {
      return monthCount == 0
          ? day.with(DayOfWeek.MONDAY)
          : day.withDayOfMonth(1).minusMonths((day.getMonthValue() - 1) % monthCount);
    }

    @Override
    public int getReadDays() {
      return (monthCount == 0 ? 7 : 31 * monthCount) * (previous ? 2 : 1);
    }
  }
}
