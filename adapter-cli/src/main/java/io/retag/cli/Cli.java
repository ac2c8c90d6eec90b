package io.retag.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code retag} command. */
@Command(
    name = "retag",
    description = "Recomputes the tags of every user in a MySQL table.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Cli.Version.class)
public final class Cli {
  static final int SUCCESS = 0;
  static final int FAILED = 1;
  static final int USAGE_ERROR = 2;

  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          InitCommand.class,
          CheckCommand.class,
          RunCommand.class,
          ServeCommand.class,
          StatusCommand.class,
          RunControlCommand.Pause.class,
          RunControlCommand.Resume.class,
          RunControlCommand.Cancel.class,
          RollbackCommand.class,
          VerifyCommand.class,
          PreviewCommand.class,
          ExplainCommand.class,
          HistoryCommand.class,
          ReportCommand.class,
          ExportCommand.class,
          MigrateCommand.class,
          CompletionCommand.class);

  private final JobContextFactory contextFactory;

  private Cli(JobContextFactory contextFactory) {
    this.contextFactory = contextFactory;
  }

  JobContextFactory getContextFactory() {
    return contextFactory;
  }

  /** Returns the exit status. Interrupting this thread stops the command cleanly. */
  public static int run(JobContextFactory contextFactory, String... arguments) {
    CommandLine retag = new CommandLine(new Cli(contextFactory));
    selectCommands(arguments).forEach(retag::addSubcommand);
    int status =
        retag
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
            .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true))
            .setExpandAtFiles(false)
            .registerConverter(String.class, ArgumentConverters::parseText)
            .registerConverter(Path.class, name -> Path.of(ArgumentConverters.parseText(name)))
            .registerConverter(LocalDate.class, ArgumentConverters::parseDate)
            .setParameterExceptionHandler(
                (exception, _) -> UsageErrorHandler.handleException(exception))
            .setExecutionExceptionHandler((exception, command, _) ->
                CommandExceptionHandler.handleException(exception, command))
            .execute(ServeCommand.rewriteXxlOptions(arguments));
    retag.getOut().flush();
    // System.out records an IOException instead of throwing it.
    if (System.out.checkError()) {
      CommandExceptionHandler.printError(
          "cannot write to standard output, so the command's output is incomplete. Check for a full disk or a closed pipe.",
          retag.getErr());
      return Math.max(status, FAILED);
    }
    return status;
  }

  /**
   * Building a picocli command model is slow, so only the command in {@code arguments[0]} is
   * loaded.
   */
  private static List<Class<?>> selectCommands(String[] arguments) {
    return COMMANDS.stream()
        .filter(command -> command != CompletionCommand.class && arguments.length > 0)
        .filter(command -> command.getAnnotation(Command.class).name().equals(arguments[0]))
        .findFirst()
        .map(List::<Class<?>>of)
        .orElse(COMMANDS);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"retag " + Cli.class.getPackage().getImplementationVersion()};
    }
  }
}
