package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.init.InferredConfig;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.Settings;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives the CLI its use cases without exposing the adapters. */
public interface JobContextFactory {
  /** Loads {@code config} and creates its job context. Connections are opened lazily. */
  JobContext open(Path config, Map<String, String> overrides);

  /**
   * Like {@link #open}, for history and rollback, which need only the job's name and connections.
   */
  JobContext openWithoutRules(Path config, Map<String, String> overrides);

  /** Runs an XXL-Job executor for the jobs of {@code configs}, until this thread is interrupted. */
  void serve(List<Path> configs, Map<String, String> overrides) throws InterruptedException;

  /**
   * Returns the metadata DDL and the minimal grants, specific to {@code settings} if it is not
   * null.
   */
  String generateSchemaScript(@Nullable Settings settings);

  /** Infers a configuration from the schema's catalog. */
  InferredConfig inferConfig(DatabaseSettings database);

  /** Returns the configuration for the sample data. */
  String readSampleYaml();

  /** Creates the sample tables, replacing those of an earlier sample. */
  void generateSample(DatabaseSettings database, int userCount, LocalDate lastDay);
}
