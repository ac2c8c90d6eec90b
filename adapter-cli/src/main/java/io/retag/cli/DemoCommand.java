package io.retag.cli;

import static java.util.stream.Collectors.joining;

import io.retag.application.JobContext;
import io.retag.application.port.Failure;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.status.RunHistory;
import io.retag.application.status.TagSummary;
import io.retag.cli.report.ReportMessages;
import io.retag.cli.report.ReportPage;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.mistake.Mistakes;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Generates sample data and tags it for two consecutive dates. Writes its files to retag-demo/.",
    footer = "%nExample:%n  retag demo --users 10000")
final class DemoCommand extends ConfigCommand {
  private static final int MAX_LISTED_VALUES = 4;
  private static final int MAX_LISTED_TRANSITIONS = 2;

  @Option(names = "--users", paramLabel = "N", description = "Default: 100000.")
  int userCount = 100_000;

  @Override
  public Integer call() throws InterruptedException {
    DatabaseSettings database = DatabaseCredentials.of(null, null, null);
    if (userCount < 1) {
      throw new Mistakes("--users must be at least 1.");
    } else if (!overrides.keySet().stream().allMatch(key -> key.startsWith("run."))) {
      throw new Mistakes(
          "demo can --set only run.* keys. Try other rules afterwards, with `retag preview`.");
    } else if (database.url().isEmpty()) {
      throw new Mistakes(
          "demo needs a database. Set "
              + DatabaseCredentials.URL
              + " to an empty schema, as in jdbc:mysql://localhost/demo. In a checkout, ./retag demo starts its own.");
    }
    if (hasConfigOption()) {
      printMessage("The demo ignores %s and writes %s.".formatted(config, DemoDirectory.CONFIG));
    }
    DemoDirectory.writeConfig(cli.getContextFactory().readSampleYaml(), database)
        .ifPresent(backup ->
            printMessage("The earlier configuration differs, and was moved to " + backup + "."));
    try (JobContext job = cli.getContextFactory().open(DemoDirectory.CONFIG, overrides)) {
      return run(job, database);
    }
  }

  private int run(JobContext job, DatabaseSettings database) throws InterruptedException {
    LocalDate today = job.getCalendar().getToday();
    printMessage(
        "Generating "
            + TextFormatter.formatCount(userCount)
            + " users, with their orders, logins and tickets.");
    cli.getContextFactory().generateSample(database, userCount, today.minusDays(1));
    // The data was regenerated, so a new label keeps the run IDs distinct from an earlier demo's.
    String label =
        job.getStatusService()
            .readStatus()
            .map(status -> "demo-" + status.run().number())
            .orElse("");
    List<RunReport> reports = new ArrayList<>();
    for (LocalDate asOf : List.of(today.minusDays(1), today)) {
      RunRequest request =
          new RunRequest(
              asOf, label, 0, 1, Set.of(RunRequest.Option.ALLOW_OLDER, RunRequest.Option.FORCE));
      RunReport report = RunCommand.runWithProgress(job, request, getErr());
      if (!report.succeeded()) {
        throw new Failure(report.summary());
      }
      printMessage(report.summary());
      reports.add(report);
    }
    RunHistory history = job.getReportService().readHistory(today);
    new AtomicFileWriter(DemoDirectory.REPORT, DemoDirectory.CONFIG)
        .write(
            new ReportPage(
                    history,
                    job.getSettings().job().zone(),
                    job.getSettings().tagDescriptions(),
                    ReportMessages.load(ReportMessages.ENGLISH))
                .renderHtml());
    List<String> commands =
        buildExampleCommands(today.toString(), "again-" + history.snapshot().run().number());
    RunReport last = reports.get(1);
    printResult(
        JsonDocument.of(last.id(), last.state(), last.counts())
            .with("runs", reports, RunCommand::toJson)
            .with("config", DemoDirectory.CONFIG.toString())
            .with("report", DemoDirectory.REPORT.toString())
            .with("commands", commands),
        () -> print(TagSummary.summarize(history), commands));
    return Cli.SUCCESS;
  }

  /**
   * Commands pass {@code --as-of}, because the sample has no events after the second run's date.
   */
  private List<String> buildExampleCommands(String date, String label) {
    String config = DemoDirectory.CONFIG.toString();
    return List.of(
        ShellCommandFormatter.formatCommand("status", "-c", config),
        ShellCommandFormatter.formatCommand("check", "-c", config),
        ShellCommandFormatter.formatCommand(
            "explain", Integer.toString(Math.min(userCount, 11)), "-c", config, "--as-of", date),
        ShellCommandFormatter.formatCommand(
            "preview",
            "-c",
            config,
            "--as-of",
            date,
            "--set",
            "tags.churn_risk=days_since_order > 60 and spend_365d >= 500"),
        ShellCommandFormatter.formatCommand(
            "export",
            "-c",
            config,
            "--where",
            "value_tier = 'vip'",
            "--out",
            DemoDirectory.EXPORT.toString()),
        ShellCommandFormatter.formatCommand(
            "history", Integer.toString(Math.min(userCount, 11)), "-c", config),
        ShellCommandFormatter.formatCommand("verify", "-c", config),
        ShellCommandFormatter.formatCommand("run", "-c", config, "--as-of", date, "--label", label),
        ShellCommandFormatter.formatCommand("rollback", "-c", config));
  }

  private void print(List<TagSummary> tags, List<String> commands) {
    TextTable values = new TextTable("Tag", "Most frequent values");
    TextTable changes = new TextTable("Second run", ">Changed", "Most frequent changes");
    for (TagSummary tag : tags) {
      values.addRow(
          tag.name(),
          tag.values().entrySet().stream()
              .limit(MAX_LISTED_VALUES)
              .map(value ->
                  value.getKey()
                      + " "
                      + TextFormatter.formatShare(value.getValue(), tag.countUsers()))
              .collect(joining(", ")));
      changes.addRow(
          tag.name(),
          tag.changedCount(),
          tag.transitions().entrySet().stream()
              .limit(MAX_LISTED_TRANSITIONS)
              .map(transition ->
                  transition.getKey().from()
                      + " → "
                      + transition.getKey().to()
                      + " "
                      + TextFormatter.formatCount(transition.getValue()))
              .collect(joining("; ")));
    }
    values.print(getOut());
    changes.print(getOut());
    printLine("");
    printLine(
        "Open %s in a browser. The rules are in %s. Try:"
            .formatted(DemoDirectory.REPORT, DemoDirectory.CONFIG));
    commands.forEach(command -> printLine("  " + command));
  }
}
