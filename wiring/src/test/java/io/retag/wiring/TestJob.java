package io.retag.wiring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.retag.application.history.UserHistory;
import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.pipeline.MemoryLimit;
import io.retag.application.run.RollbackService;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.ExecutorId;
import io.retag.application.settings.Settings;
import io.retag.application.verify.VerificationReport;
import io.retag.config.ConfigFile;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.Counts;
import io.retag.domain.target.Target;
import io.retag.mysql.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;

/**
 * A job configuration, run in-process. Defaults to the target {@code user_tag.tag_json} and the
 * zone Asia/Shanghai. Each run has a unique label.
 */
final class TestJob {
  static final LocalDate DEFAULT_AS_OF = LocalDate.of(2025, 6, 1);

  private static final AtomicInteger SEQUENCE = new AtomicInteger();

  private final TestDatabase database;
  private final String yaml;
  private final Map<String, String> overrides = new LinkedHashMap<>();
  private Set<RunRequest.Option> options = Set.of(RunRequest.Option.FORCE);
  private LocalDate asOf = DEFAULT_AS_OF;

  TestJob(TestDatabase database, String yaml) {
    this.database = database;
    this.yaml =
        yaml
            + (yaml.contains("time_zone:") ? "" : "\ntime_zone: Asia/Shanghai")
            + (yaml.contains("target:")
                ? ""
                : "\ntarget: {table: user_tag, key: user_id, column: tag_json}");
    set("job", "job" + SEQUENCE.incrementAndGet());
    set("run.max_attempts", "1");
    setDatabase("main", database.getPlaintextUrl(), database.getUser(), database.getPassword());
  }

  TestJob set(String path, String value) {
    overrides.put(path, value);
    return this;
  }

  TestJob setDatabase(String name, String url, String user, String password) {
    return set("databases." + name + ".url", url)
        .set("databases." + name + ".user", user)
        .set("databases." + name + ".password", password);
  }

  TestJob setAsOf(LocalDate date) {
    asOf = date;
    return this;
  }

  /** Sets {@code readStrategy} (index or scan) on every source. */
  TestJob setReadStrategy(String readStrategy) {
    loadSettings()
        .job()
        .sources()
        .forEach(source -> set("sources." + source.name() + ".read", readStrategy));
    return this;
  }

  Settings loadSettings() {
    try {
      Path directory = Files.createTempDirectory("retag-job");
      Path file = Files.writeString(directory.resolve("retag.yml"), yaml);
      try {
        return ConfigFile.load(file, overrides, Map.of());
      } finally {
        Files.delete(file);
        Files.delete(directory);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  <T> T applyInContext(Function<SpringJobContext, T> callback) {
    var executor = new ExecutorId("executor" + SEQUENCE.incrementAndGet());
    try (var context =
        new SpringJobContext(
            loadSettings(), executor, MemoryBudget.within(new MemoryLimit(1L << 30), 4))) {
      return callback.apply(context);
    }
  }

  RunReport attemptRun(String label, RunListener listener) {
    return applyInContext(context -> {
      try {
        return context.getRefresh().run(new RunRequest(asOf, label, 0, 1, options), listener);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    });
  }

  /** By default runs are forced, because most tests edit their rules and tables freely. */
  TestJob enableGuards() {
    options = Set.of();
    return this;
  }

  TestJob setOptions(RunRequest.Option... newOptions) {
    options = Set.of(newOptions);
    return this;
  }

  /** Compares the stored tags with a full read of the tables. */
  VerificationReport verify(boolean repair) {
    return applyInContext(context -> context.getVerifyService().verify(null, null, repair));
  }

  RollbackService.Report rollBack() {
    return rollBack(null, null);
  }

  RollbackService.Report rollBack(LocalDate date, String label) {
    return applyInContext(context -> {
      try {
        return context.getRollbackService().rollBack(date, label, new RunListener() {});
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    });
  }

  /** Each change is "TAG OLD NEW". */
  List<String> readHistory(String user) {
    return applyInContext(context -> context.getHistoryService().readHistory(user))
        .changes()
        .stream()
        .map(UserHistory.Entry::change)
        .map(change -> change.name() + " " + change.oldValue() + " " + change.newValue())
        .toList();
  }

  void migrate() {
    applyInContext(context -> {
      context.getMigrationService().migrate();
      return true;
    });
  }

  RunReport attemptForcedRun() {
    options = Set.of(RunRequest.Option.FORCE);
    try {
      return attemptRun();
    } finally {
      enableGuards();
    }
  }

  RunReport attemptRun() {
    return attemptRun("try" + SEQUENCE.incrementAndGet(), new RunListener() {});
  }

  /** Runs the job and asserts success. */
  Counts run() {
    RunReport report = attemptRun();
    assertThat(report.succeeded()).as(report.summary()).isTrue();
    return report.counts();
  }

  /** Runs by index, then asserts that a run by scan changes no tags. */
  Counts runByIndexAndScan() {
    Counts first = setReadStrategy("index").run();
    assertThat(setReadStrategy("scan").run())
        .as("a repeat by scan")
        .isEqualTo(new Counts(first.users(), 0, first.rejected()));
    return first;
  }

  List<String> collectValidationErrors() {
    return Assertions.catchThrowableOfType(Mistakes.class, this::attemptRun).all().stream()
        .map(Mistake::toString)
        .toList();
  }

  /** Each row's stored text, by key. */
  Map<String, String> readStoredJson() {
    var target = (Target.Json) loadSettings().job().targets().getFirst();
    Map<String, String> texts = new LinkedHashMap<>();
    database
        .queryRows(
            "SELECT `%s`, `%s` FROM `%s` ORDER BY 1"
                .formatted(target.rows().key(), target.column(), target.rows().table()))
        .forEach(row -> texts.put(row.get(0), row.get(1)));
    return texts;
  }

  Map<String, Map<String, Object>> readTags() {
    Map<String, Map<String, Object>> tags = new LinkedHashMap<>();
    readStoredJson()
        .forEach((user, text) -> tags.put(user, parseObject(text == null ? "{}" : text)));
    return tags;
  }

  /** Each line is a key and its row's whole JSON, in which quotes may be single or left out. */
  void assertTags(String lines) {
    Map<String, Map<String, Object>> expected = new LinkedHashMap<>();
    lines
        .lines()
        .map(line -> line.strip().split(" ", 2))
        .forEach(line -> expected.put(line[0], parseObject(line[1])));
    assertThat(readTags()).isEqualTo(expected);
  }

  /** The query gives every key, then these tags: a boolean as 1 or 0, an array joined by commas. */
  void assertEqualsSql(String names, String sql) {
    Map<String, List<String>> expected = new HashMap<>();
    for (List<String> row : database.queryRows(sql)) {
      expected.put(
          row.get(0),
          row.stream()
              .skip(1)
              .map(value ->
                  formatValue(
                      value != null && value.matches("-?\\d+\\.\\d+")
                          ? new BigDecimal(value)
                          : value))
              .toList());
    }
    Map<String, Map<String, Object>> stored = readTags();
    assertThat(stored.keySet()).isEqualTo(expected.keySet());
    stored.forEach((user, tags) ->
        assertThat(Stream.of(names.split(" ")).map(tags::get).map(TestJob::formatValue))
            .as("%s of user %s", names, user)
            .isEqualTo(expected.get(user)));
  }

  private static String formatValue(Object value) {
    return switch (value) {
      case null -> "(none)";
      case List<?> items -> items.stream().map(TestJob::formatValue).collect(joining(","));
      case BigDecimal number -> number.stripTrailingZeros().toPlainString();
      case Boolean flag -> flag ? "1" : "0";
      default -> value.toString();
    };
  }

  private static Map<String, Object> parseObject(String json) {
    Map<String, Object> members = new TreeMap<>();
    JsonParser.parseString(json)
        .getAsJsonObject()
        .asMap()
        .forEach((key, value) -> members.put(key, toJavaValue(value)));
    return members;
  }

  /** Gson itself compares numbers as doubles. */
  static Object toJavaValue(JsonElement json) {
    if (json.isJsonArray()) {
      return json.getAsJsonArray().asList().stream().map(TestJob::toJavaValue).toList();
    } else if (!json.isJsonPrimitive()) {
      return json;
    } else if (json.getAsJsonPrimitive().isNumber()) {
      return json.getAsBigDecimal().stripTrailingZeros();
    }
    return json.getAsJsonPrimitive().isBoolean()
        ? (Object) json.getAsBoolean()
        : json.getAsString();
  }
}
