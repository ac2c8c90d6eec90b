package io.retag.cli;

import io.retag.application.port.CancelledException;
import io.retag.application.port.Failure;
import io.retag.application.settings.Secrets;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;

/** Prints a command's exception and maps it to an exit status. */
final class CommandExceptionHandler {
  private CommandExceptionHandler() {}

  static int handleException(Exception exception, CommandLine command) {
    boolean stopped =
        exception instanceof InterruptedException || exception instanceof CancelledException;
    String stopping =
        command.getCommand() instanceof RunCommand
                || command.getCommand() instanceof RollbackCommand
            ? "stopped. Rerun the same command to resume from the checkpoints."
            : "stopped.";
    List<String> errors =
        exception instanceof Mistakes mistakes
            ? mistakes.all().stream().map(Mistake::toString).map(Secrets::redact).toList()
            : List.of(
                stopped
                    ? stopping
                    : Secrets.redact(
                        Objects.toString(exception.getMessage(), exception.toString())));
    errors.forEach(error -> printError(error, command.getErr()));
    if (!(stopped || exception instanceof Mistakes || exception instanceof Failure)) {
      command.getErr().println("This is a bug in retag. Please report it with this stack trace:");
      StringWriter stackTrace = new StringWriter();
      exception.printStackTrace(new PrintWriter(stackTrace));
      command.getErr().println(Secrets.redact(stackTrace.toString()).stripTrailing());
    }
    if (command.getCommand() instanceof RetagCommand retag && retag.json) {
      JsonDocument.of("state", stopped ? "stopped" : "error")
          .with("errors", errors)
          .print(command.getOut());
    }
    return exception instanceof Mistakes ? Cli.USAGE_ERROR : Cli.FAILED;
  }

  static void printError(String error, PrintWriter err) {
    ("retag: " + Secrets.redact(error))
        .lines()
        .map(TextFormatter::escapeControls)
        .forEach(err::println);
  }
}
