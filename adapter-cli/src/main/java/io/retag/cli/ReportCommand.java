package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.status.RunHistory;
import io.retag.cli.report.ReportMessages;
import io.retag.cli.report.ReportPage;
import io.retag.cli.text.JsonDocument;
import io.retag.domain.run.Run;
import java.nio.file.Path;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Writes the latest run as one HTML page, which works offline.",
    footer = "%nExample:%n  retag report --out report.html")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReportCommand extends JobCommand {
  @Option(names = "--out", required = true, paramLabel = "FILE", description = "The page to write.")
  Path file;

  @Option(
      names = "--as-of",
      paramLabel = "DATE",
      description = "Selects the latest run with this date.")
  @Nullable LocalDate asOf;

  @Option(
      names = "--lang",
      paramLabel = "en|zh-CN",
      description = "The page's language (default: en).")
  String language = ReportMessages.ENGLISH;

  @Override
  int run(JobContext job) {
    ReportMessages messages = ReportMessages.load(language);
    AtomicFileWriter destination = new AtomicFileWriter(file, config);
    RunHistory history = job.getReportService().readHistory(asOf);
    destination.write(
        new ReportPage(
                history,
                job.getSettings().job().zone(),
                job.getSettings().tagDescriptions(),
                messages)
            .renderHtml());
    Run run = history.snapshot().run();
    printResult(
        JsonDocument.of(run.id(), run.state(), history.snapshot().sumCounts())
            .with("out", file.toString()),
        () -> printLine("Wrote the report of run %s to %s.".formatted(run.id(), file)));
    return Cli.SUCCESS;
  }
}
