package io.retag.bootstrap;

import io.retag.application.JobContext;
import io.retag.application.init.InferredConfig;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.Settings;
import io.retag.bootstrap.serve.ExecutorRunner;
import io.retag.cli.JobContextFactory;
import io.retag.config.ConfigFile;
import io.retag.config.ConfigSource;
import io.retag.mysql.init.ConfigInferrer;
import io.retag.mysql.metadata.GrantScriptGenerator;
import io.retag.mysql.migration.SchemaMigrator;
import io.retag.mysql.sample.ReferenceResources;
import io.retag.mysql.sample.SampleDataGenerator;
import io.retag.mysql.sample.SampleDataSpec;
import io.retag.wiring.SpringJobContext;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates Spring job contexts with the production adapters. */
final class SpringJobContextFactory implements JobContextFactory {
  @Override
  public JobContext open(Path config, Map<String, String> overrides) {
    return new SpringJobContext(ConfigFile.load(config, overrides, System.getenv()));
  }

  @Override
  public JobContext openWithoutRules(Path config, Map<String, String> overrides) {
    return new SpringJobContext(
        ConfigFile.loadWithoutRules(ConfigSource.ofFile(config, overrides, System.getenv())));
  }

  @Override
  public void serve(List<Path> configs, Map<String, String> overrides) throws InterruptedException {
    ExecutorRunner.run(
        configs.stream()
            .map(file -> ConfigSource.ofFile(file, overrides, System.getenv()))
            .toList());
  }

  @Override
  public String generateSchemaScript(@Nullable Settings settings) {
    return SchemaMigrator.getScript() + GrantScriptGenerator.generate(settings);
  }

  @Override
  public InferredConfig inferConfig(DatabaseSettings database) {
    return ConfigInferrer.inferConfig(database);
  }

  @Override
  public String readSampleYaml() {
    return ReferenceResources.readYaml();
  }

  @Override
  public void generateSample(DatabaseSettings database, int userCount, LocalDate lastDay) {
    SampleDataGenerator.generateIn(database, SampleDataSpec.of(userCount, lastDay));
  }
}
