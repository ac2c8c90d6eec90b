package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.run.RollbackService;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunState;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rollback",
    description = "Restores the values that the latest run overwrote, except those changed since.",
    footer = "%nExample:%n  retag rollback%n  retag rollback --as-of 2026-12-20 --label fix")
final class RollbackCommand extends JobCommand {
  @Option(
      names = "--as-of",
      paramLabel = "DATE",
      description = "Names a run. Every later one must have been rolled back.")
  @Nullable LocalDate asOf;

  @Option(names = "--label", paramLabel = "TEXT", description = "That run's label.")
  @Nullable String label;

  @Override
  JobContext openContext() {
    return cli.getContextFactory().openWithoutRules(config, overrides);
  }

  @Override
  int run(JobContext job) throws InterruptedException {
    RollbackService.Report report;
    try (ProgressDisplay display = ProgressDisplay.create(getErr())) {
      report = job.getRollbackService().rollBack(asOf, label, display);
    }
    Run run = report.run();
    if (json) {
      JsonDocument.of(run.id(), run.state(), report.counts())
          .with("restored_count", report.restoredCount())
          .with("skipped_count", report.skippedCount())
          .with("already_ended", report.alreadyEnded())
          .with("problem", run.problem())
          .with("seconds", JsonDocument.toSeconds(report.elapsed()))
          .print(getOut());
    }
    formatSummary(report).lines().forEach(this::printMessage);
    return run.state() == RunState.ROLLED_BACK ? Cli.SUCCESS : Cli.FAILED;
  }

  private static String formatSummary(RollbackService.Report report) {
    Run run = report.run();
    String totals =
        "%s users restored, %s skipped"
            .formatted(
                TextFormatter.formatCount(report.restoredCount()),
                TextFormatter.formatCount(report.skippedCount()));
    if (run.state() != RunState.ROLLED_BACK) {
      return "The rollback of run %s ended as %s: %s.\n%s"
          .formatted(run.id(), run.state(), totals, run.problem());
    }
    return report.alreadyEnded()
        ? "Run %s was already rolled back (%s). To roll back the run before it, name that with --as-of and --label."
            .formatted(run.id(), totals)
        : "Run %s was rolled back in %s: %s. To redo its date, use a new label."
            .formatted(run.id(), TextFormatter.formatDuration(report.elapsed()), totals);
  }
}
