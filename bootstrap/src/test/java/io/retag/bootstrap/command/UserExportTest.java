package io.retag.bootstrap.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.retag.application.JobContext;
import io.retag.application.settings.Settings;
import io.retag.config.ConfigFile;
import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.TestDatabase;
import io.retag.wiring.SpringJobContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Predicates are pushed down for a JSON column but not for a text column; both must select the same
 * users.
 */
class UserExportTest {
  private static final Map<String, List<Long>> EXPECTED =
      Map.ofEntries(
          Map.entry("standing = 'owes'", List.of(1L)),
          Map.entry("STANDING <> 'owes'", List.of(2L, 3L)),
          Map.entry("standing in ('credit', 'OWES ', null)", List.of(2L, 3L)),
          Map.entry("name = '旺''财'", List.of(2L)),
          Map.entry("name = '' or rich", List.of(2L, 3L)),
          Map.entry("not rich and balance < 0", List.of(1L)),
          Map.entry("rich = 1", List.of(2L)),
          Map.entry("balance = 0.3", List.of(3L)),
          Map.entry("balance between -2.5 and 0.3", List.of(1L, 3L)),
          Map.entry("balance > 9007199254740992", List.of(2L)),
          Map.entry("not balance", List.of()),
          Map.entry("standing is not null and not (balance > 0)", List.of(1L)),
          Map.entry("born > '2020-01-01 08:30:00'", List.of(2L)),
          Map.entry("balance is null", List.of(4L, 5L, 6L)));

  @TempDir Path directory;
  private final TestDatabase database = TestDatabase.create();

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "TEXT"})
  void filtersJsonAndTextColumnsIdentically(String type) {
    EdgeCaseFixture.install(directory, database);
    database.execute(
        "DROP TABLE user_tag",
        "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tags " + type + ")",
        """
        INSERT INTO user_tag VALUES
          (1, '{"standing": "owes", "balance": -2.50, "rich": false, "born": "2020-01-01T08:00:00"}'),
          (2, '{"standing": "credit", "balance": 9007199254740993, "rich": true, "name": "旺''财", "born": "2020-01-01T09:00:00"}'),
          (3, '{"standing": "credit", "balance": 0.30000000000000004, "name": ""}'),
          (4, '{"standing": 5, "balance": "much", "rich": null}'), (5, '"owes"'), (6, NULL)\
        """);
    try (JobContext context = new SpringJobContext(loadSettings())) {
      EXPECTED.forEach((condition, users) ->
          assertThat(exportUserKeys(context, condition)).as(condition).isEqualTo(users));
      assertThatThrownBy(() -> exportUserKeys(context, "standing > 5"))
          .isInstanceOf(Mistakes.class)
          .hasMessageStartingWith("the condition compares different types");
    }
  }

  @Test
  void exportsDenseAndSparseKeysOnceInOrder() {
    EdgeCaseFixture.install(directory, database);
    List<Long> keys =
        LongStream.range(0, 70_000).map(n -> n < 45_000 ? n : n << 46).boxed().toList();
    database.execute(
        "DELETE FROM user_tag",
        "INSERT INTO user_tag (user_id) VALUES "
            + keys.stream().map(key -> "(" + key + ")").collect(joining(",")));
    try (JobContext context = new SpringJobContext(loadSettings())) {
      assertThat(exportUserKeys(context, "true")).isEqualTo(keys);
    }
  }

  private Settings loadSettings() {
    return ConfigFile.load(
        directory.resolve("retag.yml"),
        Map.of(),
        Map.of(
            "RETAG_DB_URL",
            database.getUrl(),
            "RETAG_DB_USER",
            database.getUser(),
            "RETAG_DB_PASSWORD",
            database.getPassword()));
  }

  private List<Long> exportUserKeys(JobContext context, String condition) {

    List<Long> users = new ArrayList<>();
    context.getUserExportService().prepare(condition, false).stream(
        tags -> tags, (user, _) -> users.add(Long.valueOf(user.toString())));
    return users;
  }
}
