package io.retag.xxljob.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.run.RunRequest;
import io.retag.domain.mistake.Mistakes;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobParameterTest {
  private static final LocalDate DATE = LocalDate.of(2026, 12, 20);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "as_of=2026-12-20 label=fix",
        "label=fix,as_of=2026-12-20",
        "as_of=2026-12-20&label=fix",
        " as_of = 2026-12-20 ;\r\n label = fix\r\n",
        "2026-12-20 label=fix",
        "as_of: 2026-12-20\nlabel: 'fix'",
        "--as-of=\"2026-12-20\" --label=fix",
        "\uFEFFasOf＝2026-12-20，\u3000Label=“fix”\u00A0"
      })
  void acceptsSyntaxVariants(String text) {
    assertThat(JobParameter.parse(text)).isEqualTo(new JobParameter(DATE, "fix", false, false));
  }

  @Test
  void parsesFullRefresh() {
    assertThat(JobParameter.parse("full_refresh=true").getRunOptions())
        .contains(RunRequest.Option.FULL_REFRESH);
    assertThat(JobParameter.parse("--full-refresh=FALSE").getRunOptions())
        .doesNotContain(RunRequest.Option.FULL_REFRESH);
  }

  @Test
  void bothKeysAreOptional() {
    assertThat(JobParameter.parse(" \n")).isEqualTo(new JobParameter(null, "", false, false));
    assertThat(JobParameter.parse("label= as_of=2026-12-20"))
        .isEqualTo(new JobParameter(DATE, "", false, false));
    assertThat(JobParameter.parse("label=\"补跑, as_of=x\""))
        .isEqualTo(new JobParameter(null, "补跑, as_of=x", false, false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "lable=fix | \"lable=fix\" is not as_of",
        "label=my fix | \"fix\" is not as_of",
        "label=\"fix | is not as_of",
        "as_of=2026-02-30 | \"2026-02-30\" is not a date",
        "as_of= | \"\" is not a date",
        "20/12/2026 | is not a date",
        "2026-12-20 as_of=2026-12-21 | as_of is specified twice"
      })
  void rejectsInvalidInput(String text, String expectedError) {
    assertThatThrownBy(() -> JobParameter.parse(text))
        .isInstanceOf(Mistakes.class)
        .hasMessageContainingAll(expectedError, "as_of=2026-12-20 label=fix");
  }

  @Test
  void parsesForce() {
    assertThat(JobParameter.parse("force=TRUE, 2026-12-20"))
        .isEqualTo(new JobParameter(DATE, "", true, false));
    assertThat(JobParameter.parse("force=false").force()).isFalse();
    assertThatThrownBy(() -> JobParameter.parse("force=maybe"))
        .hasMessageContaining("true or false");
  }
}
