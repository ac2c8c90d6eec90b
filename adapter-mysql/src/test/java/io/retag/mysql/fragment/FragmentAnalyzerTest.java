package io.retag.mysql.fragment;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.mysql.catalog.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FragmentAnalyzerTest {
  /** Each column's type, then a sample value. */
  private static final Map<String, List<String>> COLUMNS =
      Map.of(
          "secs", List.of("int", "1797465600"),
          "millis", List.of("bigint", "1797465600000"),
          "ymd", List.of("int", "20261217"),
          "status", List.of("tinyint", "1"),
          "at", List.of("datetime", ""),
          "born", List.of("date", ""),
          "label", List.of("varchar(20)", "20261217"),
          "paid", List.of("enum('0','1')", ""),
          "stars", List.of("enum('1','2','3')", ""),
          "flag", List.of("enum('N','Y')", ""));

  private static Optional<Column> resolveColumn(String name) {
    return Optional.ofNullable(COLUMNS.get(name))
        .map(List::getFirst)
        .map(type ->
            new Column(
                name,
                type.replaceFirst("\\(.*", ""),
                type,
                "",
                "",
                false,
                false,
                false,
                true,
                false,
                null,
                false));
  }

  private static FragmentAnalyzer createAnalyzer(String text) {
    return new FragmentAnalyzer(
        new SqlFragment(text, false, (_, name) -> resolveColumn(name)),
        column -> COLUMNS.get(column.name()).subList(1, 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          at = null | at is null
          status > 0 and (NULL != e.`at`) | e.`at` is null
          status not in (1, null) | status is null
          case status when 1 then 1 when null then 0 end | status is null
          at >= 2026-12-17 | '2026-12-17'
          date(at) between '2026-01-01' and 2026/12/17 | '2026-12-17'
          secs >= '2026-12-17' | unix_timestamp('2026-12-17')
          '2026-12-17 08:00:00' < secs | unix_timestamp('2026-12-17 08:00:00')
          status in (1, 'paid') | truncates 'paid'
          status in ('1,2') | truncates '1,2'
          secs >= now() - interval 7 day | unix_timestamp(now() - interval 7 day)
          millis > date_sub(curdate(), interval 7 day) | day)) * 1000
          millis > unix_timestamp() - 86400 | * 1000
          secs > unix_timestamp(now()) * 1000 | 13 digits
          ymd >= now() | '%Y%m%d'
          at >= 1797465600 | epoch time
          at >= unix_timestamp('2026-12-17') | epoch time
          at >= 2026 | whole date
          born < '12/17/2026' | whole date
          label >= '2026-12-17' | str_to_date
          at >= curdate() - 7 | interval 7 day
          now() - at < 3600 | timestampdiff(second, at, now())
          paid = 1 | paid = '1'
          paid in (0, 1) | paid = '0'
          true = paid | paid = '1'
          not paid | paid = '1'
          cast(paid as signed) | concat(paid)
          flag = 1 | Quote the label
          at < SYSDATE ( ) | Write now()
          rand() < 0.1 | crc32
          status = 1 or 2 | status in (1, 2)
          1 < status < 5 | 1 < status and status < 5
          status between 9 and 1 | between 1 and 9
          """)
  void reportsMistakeWithItsFix(String text, String expectedFix) {
    assertThat(createAnalyzer(text).findMistake(true).orElse("")).contains(expectedFix);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          at <=> null or at is not null
          if(status = 1, null, 2) = 2 and case when status = 1 then null end is null
          label = 'at = null, sysdate(), 2026-12-17'
          status = '1' and status <> '' and status in (-1, '2.0')
          at = 0 or at = '0000-00-00 00:00:00' or at >= 20261217 or at < '2026/1/5 8:00'
          at between '2026-01-01' and now() and status = 1
          ymd >= curdate() - interval 7 day and secs < unix_timestamp(now()) - 86400 * 7
          millis >= unix_timestamp(curdate()) * 1000 and year(at) = 2026
          secs > unix_timestamp(at) - unix_timestamp(born)
          paid = '1' and stars >= 2 and paid = 2 and flag = 2 and flag not in ('N')
          floor((curdate() - born) / 10000) >= 18 and born <= curdate() - 180000 and now() + 0 > 1
          status * 2000/10/10 > 1 and rand(status) < 0.5 and at - born > 0
          status = 1 or 1 = 1 or 2 < status
          status in (select status from other where status = 'paid')
          """)
  void acceptsValidSql(String text) {
    assertThat(createAnalyzer(text).findMistake(true)).isEmpty();
  }

  @Test
  void resolvesEachNameOncePerRewrite() {
    AtomicInteger lookupCount = new AtomicInteger();
    String values = IntStream.range(0, 10_000).mapToObj(Integer::toString).collect(joining(","));
    SqlFragment fragment =
        new SqlFragment(
            "secs not in (" + values + ") and hour(at) = 1",
            false,
            (_, name) -> {
              lookupCount.incrementAndGet();
              return resolveColumn(name);
            });
    assertThat(
            FragmentRewriter.replaceColumns(fragment, Column::isTemporal, (_, _) -> "shifted")
                .getText())
        .isEqualTo("secs not in (" + values + ") and hour(shifted) = 1");
    assertThat(lookupCount).hasValueLessThan(10);
  }
}
