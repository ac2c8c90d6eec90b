package io.retag.config;

import io.retag.application.settings.ConfigLocations;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.RunSettings;
import io.retag.application.settings.Settings;
import io.retag.domain.rules.JobDefinition;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** The configuration file. docs/configuration.md is its reference. */
public final class ConfigFile {
  private ConfigFile() {}

  /**
   * Reads the file.
   *
   * @param overrides values by dotted path, which replace the file's
   * @throws Mistakes every validation error, each with its file and line
   */
  public static Settings load(
      Path file, Map<String, String> overrides, Map<String, String> environment) {
    return load(ConfigSource.ofFile(file, overrides, environment));
  }

  public static Settings load(ConfigSource source) {
    ConfigErrorCollector errors = new ConfigErrorCollector(source.fileName());
    ConfigNode root = readRoot(source, errors);

    Map<String, DatabaseSettings> databases = SettingsReader.readDatabases(root.get("databases"));
    RulesReader rules = new RulesReader(root, databases.keySet());
    JobDefinition job = rules.read();
    RunSettings run =
        SettingsReader.readRunSettings(
            root.get("run"),
            SettingsReader.readChangeLimits(
                root.get("run").get("max_changed"), job.getOwnedKeys()));
    ConfigNode xxlJob = root.get("xxl").get("job");
    String handlerName =
        xxlJob.get("handler").readText().orElse(Settings.DEFAULT_HANDLER_NAME).strip();
    ExecutorSettings executor = SettingsReader.readExecutorSettings(xxlJob, root.get("metrics"));
    root.rejectUnknownKeys();
    errors.throwIfAny();

    Map<String, String> locations = root.collectLocations();
    locations.putAll(rules.getValueLocations());
    return new Settings(
        job,
        rules.getDescriptions(),
        databases,
        run,
        handlerName,
        executor,
        new ConfigLocations(locations));
  }

  /**
   * Reads only {@code job}, {@code databases} and {@code run}, so that invalid rules cannot prevent
   * a rollback.
   */
  public static Settings loadWithoutRules(ConfigSource source) {
    ConfigErrorCollector errors = new ConfigErrorCollector(source.fileName());
    ConfigNode root = readRoot(source, errors);
    Settings settings =
        new Settings(
            JobDefinition.withoutRules(
                root.get("job").readRequiredText(), ZoneOffset.UTC, List.of(), null),
            Map.of(),
            SettingsReader.readDatabases(root.get("databases")),
            SettingsReader.readRunSettings(root.get("run"), Map.of()),
            Settings.DEFAULT_HANDLER_NAME,
            ExecutorSettings.DEFAULTS,
            new ConfigLocations(root.collectLocations()));
    errors.throwIfAny();
    return settings;
  }

  private static ConfigNode readRoot(ConfigSource source, ConfigErrorCollector errors) {
    ConfigNode root = ConfigNode.createRoot(errors, new PlaceholderResolver(source.variables()));
    new YamlFile(errors).read(source.readBytes(), root);
    source.overrides().forEach(root::applyOverride);
    return root;
  }
}
