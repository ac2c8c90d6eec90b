package io.retag.domain.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.RunPhase;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunStartDecisionTest {
  private static final LocalDate TODAY = LocalDate.of(2026, 12, 20);
  private static final RunId YESTERDAY = new RunId("job", TODAY.minusDays(1), " fix ");

  private static Optional<Run> createRun(LocalDate asOf, RunState state) {
    RunManifest manifest =
        new RunManifest("rules", List.of(), 0, Map.of(), Map.of(), 1, 0, "", List.of(), Map.of());
    return Optional.of(
        new Run(
            1,
            new RunId("job", asOf, ""),
            manifest,
            state,
            RunPhase.TAGS,
            0,
            Map.of(),
            "",
            Instant.EPOCH,
            null));
  }

  @ParameterizedTest
  @CsvSource({
    "RUNNING,JOIN",
    "PAUSED,JOIN",
    "FAILED,RETRY",
    "SUCCEEDED,NOTHING",
    "CANCELLED,NOTHING",
    "SUPERSEDED,NOTHING"
  })
  void decidesByStateOfExistingRun(RunState state, RunStartDecision expected) {
    Optional<Run> existing = createRun(YESTERDAY.asOf(), state);

    assertThat(
            RunStartDecision.decide(
                YESTERDAY, "rules", existing, createRun(TODAY, state), TODAY, false))
        .isEqualTo(expected);
    assertThat(state.ended()).isEqualTo(expected != RunStartDecision.JOIN);
    assertThatThrownBy(
            () -> RunStartDecision.decide(YESTERDAY, "other", existing, existing, TODAY, false))
        .isInstanceOf(Mistakes.class)
        .hasMessageContainingAll("job/2026-12-19/fix", "new label");
  }

  @Test
  void rejectsDateBeforeLatestRunUnlessAllowed() {
    Optional<Run> latest = createRun(TODAY, RunState.SUCCEEDED);

    assertThatThrownBy(() ->
            RunStartDecision.decide(YESTERDAY, "rules", Optional.empty(), latest, TODAY, false))
        .hasMessageContaining("--allow-older");
    assertThat(RunStartDecision.decide(YESTERDAY, "rules", Optional.empty(), latest, TODAY, true))
        .isEqualTo(RunStartDecision.CREATE);
    assertThat(
            RunStartDecision.decide(
                new RunId("job", TODAY, "again"), "other", Optional.empty(), latest, TODAY, false))
        .isEqualTo(RunStartDecision.CREATE);
  }

  @Test
  void rejectsFutureDateAndInvalidLabel() {
    assertThatThrownBy(() ->
            RunStartDecision.decide(
                YESTERDAY, "rules", Optional.empty(), Optional.empty(), TODAY.minusDays(2), true))
        .hasMessageContaining("future");
    assertThatThrownBy(() -> new RunId("job", TODAY, "a\nb")).isInstanceOf(Mistakes.class);
    assertThatThrownBy(() -> new RunId("job", TODAY, "x".repeat(101))).isInstanceOf(Mistakes.class);
    assertThat(new RunId("job", TODAY, "x".repeat(100)).label()).hasSize(100);
  }
}
