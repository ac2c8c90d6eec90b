package io.retag.wiring;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.run.RollbackService;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random runs, kills, repairs, foreign writes and rollbacks on a target of each kind, against a
 * plain model.
 */
class RollbackPropertyTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final String YAML =
      """
      population: {table: member, key: id}
      target:
        - {table: doc, key: id, column: tags}
        - {table: stats, key: id, columns: {level: level}}
        - {table: label, key: id, rows: {column: tag_id, ids: {1: level = 1, 2: level > 0}}}
        - {table: lists, key: id, list: {column: ids, ids: {3: level = 2}}}
      sources:
        scores: {table: score, key: id}
      features:
        points: {from: scores, value: sum(points)}
      tags:
        level: case when points < 3 then points end
      run: {shard_users: 10, batch_users: 4, workers: 2}
      """;

  private record Cell(String user, String name) {}

  private record Write(Cell cell, String oldValue, String newValue) {}

  private final Random random = new Random(Long.getLong("retag.seed", 17));

  /** The writes of each run that is not rolled back, in order. */
  private final List<List<Write>> runs = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"BIGINT", "VARCHAR(9)"})
  void matchesModel(String keyType) throws InterruptedException {
    DB.execute(
        "CREATE TABLE member (id %s PRIMARY KEY)".formatted(keyType),
        "CREATE TABLE score (id %s PRIMARY KEY, points INT)".formatted(keyType),
        "CREATE TABLE doc (id %s PRIMARY KEY, tags JSON)".formatted(keyType),
        "CREATE TABLE stats (id %s PRIMARY KEY, level INT)".formatted(keyType),
        "CREATE TABLE label (id %s, tag_id INT, KEY (id))".formatted(keyType),
        "CREATE TABLE lists (id %s PRIMARY KEY, ids VARCHAR(20))".formatted(keyType),
        "INSERT INTO member SELECT n FROM " + TestSchemaExtension.formatSequenceTable(30),
        "INSERT INTO score SELECT id, 0 FROM member");
    TestJob job = DB.createJob(YAML).set("run.max_attempts", "5");
    job.migrate();
    boolean repairable = false;
    for (int step = 0; step < 20; step++) {
      DB.execute(
          "UPDATE score SET points = CRC32(CONCAT(id, %d)) %% 4 WHERE %s"
              .formatted(step, selectUsers()));
      writeForeignValues();
      Map<Cell, String> before = readCells();
      int choice = runs.isEmpty() ? 0 : random.nextInt(7);
      if (choice >= 5) {
        rollBack(job, before);
        repairable = false;
        continue;
      } else if (choice >= 3 && repairable) {
        job.verify(true);
      } else {
        repairable = choice != 2;
        runs.add(new ArrayList<>());
        if (repairable) {
          job.run();
        } else {
          DB.interruptAfter(
              job::attemptRun, "SELECT COUNT(*) FROM retag_change", 1 + random.nextInt(3));
        }
      }
      readCells()
          .forEach((cell, value) -> {
            if (!value.equals(before.get(cell))) {
              runs.getLast().add(new Write(cell, before.get(cell), value));
            }
          });
      assertHistory(job, "" + random.nextInt(30));
    }
  }

  private String selectUsers() {
    return "CRC32(CONCAT(id, %d)) %% 3 = 0".formatted(random.nextInt(1_000));
  }

  private void writeForeignValues() {
    DB.execute(
        List.of(
                    "UPDATE doc SET tags = JSON_SET(tags, '$.level', 7) WHERE ",
                    "UPDATE stats SET level = 7 WHERE ",
                    "DELETE FROM label WHERE ",
                    "UPDATE lists SET ids = '9,3' WHERE ")
                .get(random.nextInt(4))
            + selectUsers());
  }

  private void rollBack(TestJob job, Map<Cell, String> before) throws InterruptedException {
    Map<Cell, String> expected = new HashMap<>(before);
    List<Write> writes = runs.removeLast();
    Set<Cell> overwritten = new HashSet<>();
    for (Write write : writes.reversed()) {
      if (!overwritten.contains(write.cell) && expected.get(write.cell).equals(write.newValue)) {
        expected.put(write.cell, write.oldValue);
      } else {
        overwritten.add(write.cell);
      }
    }
    RunId latest =
        job.applyInContext(context -> context.getStatusService().readStatus())
            .orElseThrow()
            .run()
            .id();
    if (random.nextBoolean()) {
      DB.interruptAfter(
          () -> job.rollBack(latest.asOf(), latest.label()),
          "SELECT COUNT(*) FROM retag_change",
          1);
    }
    RollbackService.Report report = job.rollBack(latest.asOf(), latest.label());

    assertThat(report.run().state()).isEqualTo(RunState.ROLLED_BACK);
    assertThat(readCells()).isEqualTo(expected);
    Set<String> skipped = overwritten.stream().map(Cell::user).collect(toSet());
    assertThat(report.restoredCount())
        .isEqualTo(
            expected.keySet().stream()
                .filter(cell -> !expected.get(cell).equals(before.get(cell)))
                .map(Cell::user)
                .distinct()
                .filter(user -> !skipped.contains(user))
                .count());
    // A user whose logged writes cancel each other is not counted.
    assertThat(report.skippedCount()).isLessThanOrEqualTo(skipped.size());
  }

  private void assertHistory(TestJob job, String user) {
    assertThat(job.readHistory(user))
        .containsExactlyInAnyOrderElementsOf(
            runs.stream()
                .flatMap(List::stream)
                .filter(write -> write.cell.user.equals(user))
                .map(write -> write.cell.name + " " + write.oldValue + " " + write.newValue)
                .toList());
  }

  private static Map<Cell, String> readCells() {
    List<String> names = List.of("level", "stats.level", "label.1", "label.2", "lists.3");
    Map<Cell, String> cells = new HashMap<>();
    for (List<String> row :
        DB.queryRows(
            """
            SELECT m.id, JSON_EXTRACT(tags, '$.level'), level,
              (SELECT ELT(COUNT(*) + 1, 'false', 'true') FROM label l WHERE l.id = m.id AND tag_id = 1),
              (SELECT ELT(COUNT(*) + 1, 'false', 'true') FROM label l WHERE l.id = m.id AND tag_id = 2),
              IF(FIND_IN_SET(3, ids), 'true', 'false')
            FROM member m LEFT JOIN doc USING (id) LEFT JOIN stats USING (id) LEFT JOIN lists USING (id)
            """)) {
      for (int index = 0; index < names.size(); index++) {
        cells.put(new Cell(row.getFirst(), names.get(index)), String.valueOf(row.get(index + 1)));
      }
    }
    return cells;
  }
}
