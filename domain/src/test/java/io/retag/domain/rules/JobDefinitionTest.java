package io.retag.domain.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.expression.Expression;
import io.retag.domain.expression.TagRules;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.Feature;
import io.retag.domain.target.TestTargets;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JobDefinitionTest {
  private static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");

  private static Source createSource(String name, String... tables) {
    return new Source(
        name,
        "main",
        List.of(tables),
        null,
        null,
        "uid",
        "at",
        null,
        null,
        null,
        ZONE,
        0,
        Source.ReadStrategy.AUTO,
        true,
        null);
  }

  private static Feature createCountFeature(String name, String source) {
    return new Feature(name, source, AggregateFunction.COUNT, null, 0, null, 0, null);
  }

  private static JobDefinition createJob(
      Population population, String table, String tag, String... retired) {
    return new JobDefinition(
        "job",
        ZONE,
        TestTargets.createJsonTarget(List.of("t"), retired),
        population,
        List.of(createSource("a", table), createSource("b", "logins")),
        List.of(createCountFeature("x", "a"), createCountFeature("y", "b")),
        new TagRules(Map.of("t", new Expression.Name(tag)), Set.of("x", "y")));
  }

  @Test
  void fingerprintChangesWithEveryTagAffectingField() {
    assertThat(
            Stream.of(
                    createJob(null, "orders", "x"),
                    createJob(null, "sales", "x"),
                    createJob(null, "orders", "y"),
                    createJob(null, "orders", "x", "old"),
                    createJob(new Population("main", "users", "id", "a"), "orders", "x"),
                    createJob(new Population("main", "users", "ida", null), "orders", "x"))
                .map(JobDefinition::computeFingerprint))
        .doesNotHaveDuplicates();
    assertThat(createJob(null, "orders", "x", "p", "q").computeFingerprint())
        .isEqualTo(createJob(null, "orders", "x", "q", "p").computeFingerprint());
  }

  /**
   * Runs store the fingerprint, so a different value would prevent a new release from resuming
   * them.
   */
  @Test
  void fingerprintMatchesFormatVersionOne() {
    assertThat(createJob(null, "orders", "x", "old").computeFingerprint())
        .isEqualTo("01e143472cdc509d110ca5dec90bc207cbf83d391484848e099e7fa7865b4928");
  }

  @Test
  void filtersFeaturesBySourceAndListsRetiredKeysLast() {
    JobDefinition job = createJob(null, "orders", "x", "old");

    assertThat(job.getFeatures(job.getSource("b"))).containsExactly(createCountFeature("y", "b"));
    assertThat(job.getOwnedKeys()).containsExactly("t", "old");
  }

  @Test
  void treatsOnlyAsteriskAsWildcard() {

    assertThat(Stream.of("log.in_", "log.in_2026", "logXin_2026", "my_log.in_1", "orders"))
        .filteredOn(table -> Source.matches("log.in_*", table))
        .containsExactly("log.in_", "log.in_2026");
  }
}
