package io.retag.domain.feature;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class WindowTest {
  @ParameterizedTest
  @CsvSource({
    "THIS_WEEK, 2024-03-03, 2024-02-26, 2024-03-03",
        "LAST_WEEK, 2024-03-04, 2024-02-26, 2024-03-03",
    "THIS_MONTH, 2024-03-01, 2024-03-01, 2024-03-01",
        "LAST_MONTH, 2024-03-31, 2024-02-01, 2024-02-29",
    "THIS_QUARTER, 2024-06-30, 2024-04-01, 2024-06-30",
        "LAST_QUARTER, 2025-01-01, 2024-10-01, 2024-12-31",
    "THIS_YEAR, 2024-12-31, 2024-01-01, 2024-12-31", "LAST_YEAR, 2025-02-28, 2024-01-01, 2024-12-31"
  })
  void resolvesCalendarPeriods(
      Window.CalendarPeriod period, LocalDate asOf, LocalDate first, LocalDate last) {
    Window.AgeRange ages = period.getAges(asOf);

    assertThat(List.of(asOf.minusDays(ages.max()), asOf.minusDays(ages.min())))
        .containsExactly(first, last);
  }

  @ParameterizedTest
  @EnumSource
  void readsEveryAgeOfAnyDate(Window.CalendarPeriod period) {
    assertThat(LocalDate.of(2023, 1, 1).datesUntil(LocalDate.of(2026, 1, 1)))
        .allMatch(asOf -> period.getAges(asOf).max() <= period.getReadDays());
  }
}
