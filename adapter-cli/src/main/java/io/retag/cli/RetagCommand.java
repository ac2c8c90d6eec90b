package io.retag.cli;

import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Options and output methods common to all commands. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class RetagCommand implements Callable<Integer> {
  @ParentCommand Cli cli;
  @Spec CommandSpec spec;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Overrides a key, as in run.workers=8. Repeatable.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Option(names = "--json", description = "Prints one JSON document.")
  boolean json;

  PrintWriter getOut() {
    return spec.commandLine().getOut();
  }

  PrintWriter getErr() {
    return spec.commandLine().getErr();
  }

  /** Prints {@code line} to standard output with control characters escaped. */
  void printLine(String line) {
    getOut().println(TextFormatter.escapeControls(line));
  }

  /** Prints {@code document} with {@code --json}; otherwise runs {@code textPrinter}. */
  void printResult(JsonDocument document, Runnable textPrinter) {
    if (json) {
      document.print(getOut());
    } else {
      textPrinter.run();
    }
  }

  /** Prints text for a person, which with {@code --json} goes to standard error. */
  void printMessage(String line) {
    (json ? getErr() : getOut()).println(TextFormatter.escapeControls(line));
  }
}
