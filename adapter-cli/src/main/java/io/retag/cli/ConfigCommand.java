package io.retag.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** A command with one configuration file. */
abstract class ConfigCommand extends RetagCommand {
  static final Path DEFAULT_CONFIG = Path.of("retag.yml");

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The configuration (default: retag.yml).")
  Path config = DEFAULT_CONFIG;

  boolean hasConfigOption() {
    return spec.commandLine().getParseResult().hasMatchedOption("--config");
  }
}
