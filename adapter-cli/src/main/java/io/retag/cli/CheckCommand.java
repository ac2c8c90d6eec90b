package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.check.PreflightReport;
import io.retag.application.port.EventSource;
import io.retag.application.settings.Secrets;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.mistake.Mistake;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    description =
        "Validates the configuration against the databases, and shows each source's read strategy.",
    footer = "%nExample:%n  retag check -c retag.yml")
final class CheckCommand extends AsOfCommand {
  private static final int MAX_LISTED_TABLES = 3;

  @Override
  int run(JobContext job) {
    PreflightReport report = job.getCheckService().check(asOf);
    printResult(toJson(report), () -> print(report));
    report
        .errors()
        .forEach(error -> CommandExceptionHandler.printError(error.toString(), getErr()));
    return report.errors().isEmpty() ? Cli.SUCCESS : Cli.USAGE_ERROR;
  }

  private static JsonDocument toJson(PreflightReport report) {
    return JsonDocument.of("state", report.errors().isEmpty() ? "ok" : "error")
        .with("errors", report.errors(), error -> Secrets.redact(error.toString()))
        .with("advice", report.advice(), Mistake::toString)
        .with(
            "sources",
            report.sources(),
            source ->
                JsonDocument.of("name", source.name())
                    .with("tables", source.tables())
                    .with(
                        "read",
                        isCached(source) ? "cache" : source.passes() == 0 ? "index" : "scan")
                    .with("indexing", source.indexing().name().toLowerCase(Locale.ROOT))
                    .with("passes", source.passes())
                    .with("create_index", source.indexAdvice())
                    .with(
                        "incremental",
                        isCached(source)
                            ? "on"
                            : source.cacheBytes().isPresent() ? "possible" : "impossible")
                    .with(
                        "cache_bytes",
                        source.cacheBytes().stream().boxed().findFirst().orElse(null)))
        .with("change_log_bytes", report.changeLogBytes())
        .with(
            "connections",
            report.connections(),
            server ->
                JsonDocument.of("database", server.database())
                    .with("needed", server.needed())
                    .with("in_use", server.inUse())
                    .with("allowed", server.allowed()));
  }

  private void print(PreflightReport report) {
    printLine(
        report.errors().isEmpty()
            ? "The configuration is ready to run."
            : "The configuration cannot run yet.");
    TextTable sources = new TextTable("Source", "Tables", "Read");
    report
        .sources()
        .forEach(source ->
            sources.addRow(
                source.name(), formatTables(source.tables()), formatReadStrategy(source)));
    sources.print(getOut());

    TextTable servers =
        new TextTable("Database", ">Connections per executor", ">In use", ">Allowed");
    report
        .connections()
        .forEach(server ->
            servers.addRow(server.database(), server.needed(), server.inUse(), server.allowed()));
    servers.print(getOut());
    if (report.changeLogBytes() > 0) {
      printLine("");
      printLine(
          "The change log will take up to %s (run.change_retention_runs)."
              .formatted(formatSize(report.changeLogBytes())));
    }

    List<String> indexes =
        report.sources().stream().flatMap(source -> source.indexAdvice().stream()).toList();
    if (!indexes.isEmpty()) {
      printLine("");
      printLine("These indexes would make runs cheaper:");
      indexes.forEach(index -> printLine("  " + index));
    }
    printIncrementalAdvice(report);
    for (Mistake advice : report.advice()) {
      printLine("");
      printLine("Warning: " + advice);
    }
  }

  private void printIncrementalAdvice(PreflightReport report) {
    List<PreflightReport.SourcePlan> candidates =
        report.sources().stream()
            .filter(source -> !isCached(source) && source.cacheBytes().isPresent())
            .toList();
    if (!candidates.isEmpty()) {
      printLine("");
      printLine(
          "If their rows do not change after N days, `incremental: {lookback_days: N}` would avoid a full read of these sources:");
      candidates.forEach(source ->
          printLine(
              "  %s, with a cache of %s"
                  .formatted(source.name(), formatSize(source.cacheBytes().orElse(0)))));
    }
  }

  private static boolean isCached(PreflightReport.SourcePlan source) {
    return source.indexing() == EventSource.Indexing.CACHED;
  }

  private static String formatSize(long bytes) {
    return "about "
        + TextFormatter.formatCount(Math.max(1, Math.ceilDiv(bytes, 1_000_000)))
        + " MB";
  }

  private static String formatTables(List<String> tables) {
    return tables.size() <= MAX_LISTED_TABLES
        ? String.join(", ", tables)
        : "%s … %s (%d tables)".formatted(tables.getFirst(), tables.getLast(), tables.size());
  }

  private static String formatReadStrategy(PreflightReport.SourcePlan source) {
    if (source.passes() > 0) {
      return "by scan, in " + source.passes() + (source.passes() == 1 ? " pass" : " passes");
    }
    return switch (source.indexing()) {
      case CACHED -> "incrementally, with a cache of " + formatSize(source.cacheBytes().orElse(0));
      case COVERING -> "by a covering index";
      case PARTIAL -> "by index, with a look-up per row";
      case RANGES_ONLY, NONE -> "by ranges of keys";
    };
  }
}
