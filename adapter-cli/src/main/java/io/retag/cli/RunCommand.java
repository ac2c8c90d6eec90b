package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.cli.text.JsonDocument;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Starts or joins a run, and returns when the whole run has ended.",
    footer = "%nExample:%n  retag run --as-of 2026-12-20 --label fix")
final class RunCommand extends AsOfCommand {
  @Option(names = "--label", paramLabel = "TEXT", description = "A new label reruns a date.")
  String label = "";

  @Option(
      names = "--allow-older",
      description = "Permits a date before the latest run's, which overwrites live tags.")
  boolean allowOlder;

  @Option(names = "--force", description = "Overrides the load guard and ownership, once.")
  boolean force;

  @Option(
      names = "--full-refresh",
      description = "Rebuilds the event cache of incremental sources.")
  boolean fullRefresh;

  @Override
  int run(JobContext job) throws InterruptedException {
    Set<RunRequest.Option> options = new HashSet<>();
    if (allowOlder) {
      options.add(RunRequest.Option.ALLOW_OLDER);
    }
    if (force) {
      options.add(RunRequest.Option.FORCE);
    }
    if (fullRefresh) {
      options.add(RunRequest.Option.FULL_REFRESH);
    }
    RunReport report = runWithProgress(job, new RunRequest(asOf, label, 0, 1, options), getErr());
    if (json) {
      toJson(report).print(getOut());
    }
    report.summary().lines().forEach(this::printMessage);
    return report.succeeded() ? Cli.SUCCESS : Cli.FAILED;
  }

  static RunReport runWithProgress(JobContext job, RunRequest request, PrintWriter err)
      throws InterruptedException {
    try (ProgressDisplay display = ProgressDisplay.create(err)) {
      return job.getRefresh().run(request, display);
    }
  }

  static JsonDocument toJson(RunReport report) {
    return JsonDocument.of(report.id(), report.state(), report.counts())
        .with(report.readCounts())
        .with("already_ended", report.alreadyEnded())
        .with("problem", report.problem())
        .with("seconds", JsonDocument.toSeconds(report.elapsed()));
  }
}
