package io.retag.cli;

import io.retag.cli.text.JsonDocument;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Runs an XXL-Job executor, with a handler for each configuration.",
    footer =
        "%nExample:%n  retag serve --xxl.job.executor.port=9998%n  retag serve -c tags.yml -c risk.yml")
final class ServeCommand extends RetagCommand {
  private static final String XXL_OPTION = "--xxl.job.";

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "A job's configuration (default: retag.yml). Repeatable.")
  List<Path> configs = new ArrayList<>();

  /** Rewrites XXL-Job's conventional {@code --xxl.job.K=V} options to {@code --set}. */
  static String[] rewriteXxlOptions(String[] arguments) {
    return Arrays.stream(arguments)
        .map(argument ->
            argument.startsWith(XXL_OPTION) ? "--set=" + argument.substring(2) : argument)
        .toArray(String[]::new);
  }

  @Override
  public Integer call() throws InterruptedException {
    cli.getContextFactory()
        .serve(configs.isEmpty() ? List.of(ConfigCommand.DEFAULT_CONFIG) : configs, overrides);
    if (json) {
      JsonDocument.of("state", "stopped").print(getOut());
    }
    return Cli.SUCCESS;
  }
}
