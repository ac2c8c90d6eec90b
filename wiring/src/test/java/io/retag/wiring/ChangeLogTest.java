package io.retag.wiring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.export.UserExport;
import io.retag.application.export.UserExportService;
import io.retag.application.run.RollbackService;
import io.retag.application.run.RunListener;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeLogTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final String RULES =
      """
      sources:
        scores: {table: score, key: user_id}
      features:
        points: {from: scores, value: sum(points)}
      tags:
        high: points > 1
      """;

  private static TestJob createJob(String extraYaml) {
    DB.createUsers(3);
    DB.execute(
        "CREATE TABLE score (user_id BIGINT PRIMARY KEY, points INT)",
        "INSERT INTO score VALUES (1, 1), (2, 2), (3, 3)");
    return DB.createJob(RULES + extraYaml);
  }

  private static List<String> export(TestJob job, Function<UserExportService, UserExport> factory) {
    return job.applyInContext(context -> {
      List<String> lines = new ArrayList<>();
      factory.apply(context.getUserExportService()).stream(
          row ->
              IntStream.range(0, row.getKeyCount())
                  .mapToObj(index -> " " + row.get(index))
                  .collect(joining()),
          (user, row) -> lines.add(user + row));
      return lines;
    });
  }

  @Test
  void exportsTransitionsOfLatestRunAndItsRepair() {
    TestJob job = createJob("");
    job.run();
    DB.execute("UPDATE score SET points = 3 - points WHERE user_id < 3");
    job.run();
    DB.execute("UPDATE score SET points = 0 WHERE user_id <> 2");
    job.verify(true);
    RunListener listener = new RunListener() {};

    assertThat(export(job, service -> service.prepareTransitions("high", true, false, listener)))
        .isEmpty();
    assertThat(export(job, service -> service.prepareTransitions("high", false, false, listener)))
        .containsExactly("2 false", "3 false");
    assertThat(
            export(job, service -> service.prepareTransitions("not high", true, false, listener)))
        .containsExactly("2 false", "3 false");
    assertThat(export(job, service -> service.prepareChanges(false, listener)))
        .containsExactly(
            "1 high false true", "1 high true false", "2 high true false", "3 high true false");
    assertThat(job.readHistory("1"))
        .containsExactly("high true false", "high false true", "high null false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "TEXT"})
  void restoresAnotherWritersValuesAfterForcedRun(String type) {
    TestJob job = createJob("  other: points + 1");
    DB.execute(
        "ALTER TABLE user_tag MODIFY tag_json " + type,
        "UPDATE user_tag SET tag_json = ELT(user_id, '{\"high\": {\"a\": null, \"b\": [1]}, \"x\": 1}', '{\"high\": null}', '{\"high\": [[1], 2]}')");
    Map<String, Map<String, Object>> before = job.readTags();
    job.run();
    DB.execute(
        "UPDATE user_tag SET tag_json = JSON_SET(tag_json, '$.other', 0.12345678901234568e0) WHERE user_id = 3");
    before.get("3").put("other", job.readTags().get("3").get("other"));

    RollbackService.Report report = job.rollBack();

    assertThat(job.readTags()).isEqualTo(before);
    assertThat(List.of(report.restoredCount(), report.skippedCount())).containsExactly(2L, 1L);
    assertThatThrownBy(job.enableGuards()::attemptRun).hasMessageContaining("never owned");
  }

  @Test
  void restoresDeletedRelationRowsWhole() {
    DB.execute(
        """
        CREATE TABLE label (id INT AUTO_INCREMENT PRIMARY KEY, user_id BIGINT, tag_id INT, note VARCHAR(9), raw BLOB, weight FLOAT,
          flags BIT(3), at TIMESTAMP(3) NULL, span TIME, extra JSON, twice INT AS (tag_id * 2), KEY (user_id))\
        """,
        """
        INSERT INTO label (user_id, tag_id, note, raw, weight, flags, at, span, extra) VALUES
          (1, 5, 'é''😀', X'00FF', 1.2345678, 5, '2020-01-02 03:04:05.678', '-30:00:01', '{"a": [1]}'),
          (1, 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL)\
        """);
    TestJob job =
        createJob(
            """
            population: {table: user_tag, key: user_id}
            target: {table: label, key: user_id, rows: {column: tag_id, ids: {5: high}}}
            """);
    String query =
        "SELECT id, user_id, tag_id, note, HEX(raw), weight + 0e0, flags + 0, at, CAST(span AS CHAR), extra, twice FROM label ORDER BY id";
    List<List<String>> before = DB.queryRows(query);
    job.run();
    assertThat(DB.queryRows("SELECT user_id FROM label ORDER BY 1"))
        .containsExactly(List.of("2"), List.of("3"));

    DB.execute("UPDATE score SET points = 2 WHERE user_id = 1");
    job.verify(true);
    DB.execute("INSERT INTO label (user_id, tag_id, note) VALUES (3, 5, 'support')");

    RollbackService.Report report = job.rollBack();

    assertThat(List.of(report.restoredCount(), report.skippedCount())).containsExactly(2L, 1L);
    assertThat(DB.queryRows(query))
        .startsWith(before.get(0), before.get(1))
        .extracting(row -> row.get(1))
        .containsExactly("1", "1", "3", "3");
  }

  @Test
  void keepsInsertedRowsWithColumnDefaults() {
    DB.execute(
        "CREATE TABLE stats (user_id BIGINT PRIMARY KEY, total INT NOT NULL DEFAULT 9, tier VARCHAR(9))");
    TestJob job =
        createJob(
            """
            population: {table: user_tag, key: user_id}
            target: {table: stats, key: user_id, columns: {total: points, tier: "'a'"}}
            """);
    job.run();

    assertThat(job.rollBack().restoredCount()).isEqualTo(3);
    assertThat(DB.queryRows("SELECT total, tier FROM stats"))
        .hasSize(3)
        .containsOnly(Arrays.asList("9", null));
  }

  @Test
  void rollsBackOneRunAtATimeAndRestoresLoadBaseline() {
    TestJob job = createJob("").set("run.keep_runs", "1").enableGuards();
    job.run();
    DB.execute("RENAME TABLE score TO full_score", "CREATE TABLE score LIKE full_score");
    RunId bad = job.attemptForcedRun().id();

    assertThat(job.rollBack().alreadyEnded()).isFalse();
    assertThat(job.rollBack().alreadyEnded()).isTrue();
    job.assertTags("1 {high: false}\n2 {high: true}\n3 {high: true}");
    assertThat(job.attemptRun(bad.label(), new RunListener() {}).state())
        .isEqualTo(RunState.ROLLED_BACK);
    assertThatThrownBy(job::attemptRun).hasMessageContaining("load guard");
  }

  @Test
  void refusesEarlierUnknownAndPrunedRuns() {
    TestJob job = createJob("").set("run.change_retention_runs", "2");
    List<RunId> runs = Stream.generate(() -> job.attemptRun().id()).limit(3).toList();

    assertThatThrownBy(() -> job.rollBack(null, runs.get(1).label()))
        .hasMessageContaining("must be rolled back first");
    assertThatThrownBy(() -> job.rollBack(LocalDate.of(2020, 1, 1), null))
        .hasMessageContaining("no run as of 2020-01-01");
    assertThatThrownBy(() -> job.readHistory("4")).hasMessageContaining("user 4 is neither");
    assertThat(job.readHistory("1")).isEmpty();
    assertThat(DB.queryRows("SELECT id FROM retag_change")).isEmpty();
    job.rollBack();
    job.rollBack(null, runs.get(1).label());
    assertThatThrownBy(() -> job.rollBack(null, runs.getFirst().label()))
        .hasMessageContaining("no complete change log");
    assertThatThrownBy(() -> job.readHistory("1")).hasMessageContaining("no complete change log");
  }

  @Test
  void recordsNothingWithZeroRetention() {
    TestJob job = createJob("").set("run.change_retention_runs", "0");
    job.run();

    assertThat(DB.queryRows("SELECT id FROM retag_change")).isEmpty();
    assertThatThrownBy(job::rollBack).hasMessageContaining("no complete change log");
  }

  @Test
  void leavesKeyThatAnotherJobHasTakenOver() {
    TestJob job = createJob("");
    job.run();
    DB.createJob(RULES).run();

    assertThat(job.rollBack().skippedCount()).isEqualTo(3);
    job.assertTags("1 {high: false}\n2 {high: true}\n3 {high: true}");
  }
}
