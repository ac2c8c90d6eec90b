package io.retag.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.RunSettings;
import io.retag.application.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Checks retag.schema.json and docs/configuration.md against the loader. */
class SchemaTest {
  /** For each section with user-defined keys, one key that the fixture defines. */
  private static final Map<String, String> FIXTURE_KEY_BY_SECTION =
      Map.of(
          "databases", "main",
          "sources", "orders",
          "features", "spend",
          "tags", "tier",
          "run.max_changed", "tier");

  private final Map<String, Map<?, ?>> schemas = new LinkedHashMap<>();
  private ConfigFixture fixture;

  @BeforeEach
  void loadSchema(@TempDir Path directory) throws IOException {
    fixture = new ConfigFixture(directory);
    String json = Files.readString(Path.of("../retag.schema.json"));
    collectSchemas("", (Map<?, ?>) new Load(LoadSettings.builder().build()).loadFromString(json));
  }

  @Test
  void sectionKeysMatchLoader() {
    schemas.forEach((path, schema) -> {
      if (schema.get("properties") instanceof Map<?, ?> keys) {
        String error =
            String.join("", fixture.collectMistakes(Map.of(joinPath(path, "#".repeat(30)), "1")));
        String knownKeys =
            error.replaceFirst(".*(The choices are |Did you mean \"(?=\\w+\"\\?$))", "");
        assertThat(Set.of(knownKeys.split("\\W+"))).as(path).isEqualTo(keys.keySet());
      }
    });
  }

  @Test
  void rangesEnumsAndRequiredKeysMatchLoader() {
    schemas.forEach((path, schema) -> {
      if (schema.get("maximum") instanceof Integer max) {
        int min = (Integer) schema.get("minimum");
        assertThat(List.of(min - 1, min, max, max + 1))
            .as(path)
            .map(number -> isAccepted(path, number))
            .containsExactly(false, true, true, false);
      }
      if (schema.get("enum") instanceof List<?> choices) {
        String expectedChoices = choices.stream().map(Object::toString).collect(joining(" or "));
        assertThat(fixture.collectMistakes(Map.of(path, "?")))
            .singleElement()
            .asString()
            .endsWith("be " + expectedChoices + ".");
      }
      if (schema.get("properties") instanceof Map<?, ?> keys) {
        List<?> required = schema.get("required") instanceof List<?> list ? list : List.of();
        for (Object key : keys.keySet()) {
          String missing = joinPath(path, key) + " is missing";
          assertThat(
                  fixture
                      .collectMistakes(Map.of(joinPath(path, key), ""))
                      .toString()
                      .contains(missing))
              .as(missing)
              .isEqualTo(required.contains(key));
        }
      }
    });
  }

  @Test
  void defaultsMatchLoader() {
    Map<String, String> defaults = new HashMap<>();
    schemas.forEach((path, schema) -> {
      if (schema.containsKey("default") && !path.startsWith("population")) {
        defaults.put(path, schema.get("default").toString());
      }
    });
    Settings settings = fixture.load(defaults, Map.of());

    assertThat(settings.run()).isEqualTo(RunSettings.DEFAULTS);
    assertThat(settings.executor()).isEqualTo(ExecutorSettings.DEFAULTS);
    assertThat(settings.job().sources()).isEqualTo(fixture.load().job().sources());
  }

  @Test
  void referencePageDocumentsEveryKey() throws IOException {
    String manual = Files.readString(Path.of("../docs/configuration.md"));

    schemas.forEach((path, schema) -> {
      if (!"object".equals(schema.get("type")) && schema.containsKey("description")) {
        assertThat(manual).containsPattern("[`.]" + path.replaceFirst(".*\\.", "") + "[`.]");
      }
    });
  }

  private boolean isAccepted(String path, int value) {
    return fixture.collectMistakes(Map.of(path, Integer.toString(value))).isEmpty();
  }

  private void collectSchemas(String path, Map<?, ?> schema) {
    schemas.put(path, schema);
    if (schema.get("properties") instanceof Map<?, ?> keys) {
      keys.forEach(
          (key, childSchema) -> collectSchemas(joinPath(path, key), (Map<?, ?>) childSchema));
    } else if (schema.get("additionalProperties") instanceof Map<?, ?> childSchema
        && !path.equals("tags")) {
      // A tag's name may contain dots, so --set cannot reach the keys of a described tag.
      collectSchemas(joinPath(path, FIXTURE_KEY_BY_SECTION.get(path)), childSchema);
    }
  }

  private static String joinPath(String path, Object key) {
    return (path.isEmpty() ? "" : path + ".") + key;
  }
}
