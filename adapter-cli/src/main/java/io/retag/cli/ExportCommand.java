package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.export.UserExport;
import io.retag.application.export.UserExportService;
import io.retag.application.run.RunListener;
import io.retag.cli.export.ExportFormat;
import io.retag.cli.export.UserExportWriter;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Lists the users whose stored tags match, or what the latest run changed.",
    footer =
        "%nExample:%n  retag export --where \"value_tier = 'vip' and churn_risk\" --out vips.csv%n  retag export --entered churn_risk --columns value_tier,population.phone%n  retag export --exited \"value_tier = 'vip'\"%n  retag export --changes --format jsonl")
final class ExportCommand extends JobCommand {
  enum Format {
    CSV,
    JSONL
  }

  /** Exactly one is set. */
  static final class Selection {
    @Option(
        names = "--where",
        paramLabel = "EXPR",
        description =
            "A condition on the tags, in tag expression syntax. `true` selects all users.")
    @Nullable String where;

    @Option(
        names = "--entered",
        paramLabel = "EXPR",
        description = "Users who meet the condition now, and did not before the latest run.")
    @Nullable String entered;

    @Option(
        names = "--exited",
        paramLabel = "EXPR",
        description = "Users who met the condition before the latest run, and do not now.")
    @Nullable String exited;

    @Option(
        names = "--changes",
        description = "A line per change of the latest run, with its old and new value.")
    boolean changes;
  }

  @ArgGroup(multiplicity = "1")
  Selection selection = new Selection();

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "NAME",
      description = "The columns after the key: tags, and population.COLUMN. Default: every tag.")
  List<String> columns = new ArrayList<>();

  @Option(names = "--format", paramLabel = "csv|jsonl", description = "Default: csv.")
  Format format = Format.CSV;

  @Option(names = "--out", paramLabel = "FILE", description = "Default: standard output.")
  @Nullable Path file;

  @Option(
      names = "--force",
      description = "Exports even if a run has written only some of its shards.")
  boolean force;

  @Override
  int run(JobContext job) {
    AtomicFileWriter destination = file == null ? null : new AtomicFileWriter(file, config);
    if (selection.changes && !columns.isEmpty()) {
      throw new Mistakes("--changes has fixed columns. Remove --columns.");
    }
    if (destination == null) {
      // System.out suppresses the IOException of a closed pipe, so the whole table would be read.
      writeExport(
          job, prepareExport(job, new RunListener() {}), new FileOutputStream(FileDescriptor.out));
      return Cli.SUCCESS;
    }
    long rowCount;
    try (ProgressDisplay display = ProgressDisplay.create(getErr())) {
      UserExport export = prepareExport(job, display);
      rowCount = destination.write(out -> writeExport(job, export, out));
    }
    String unit = selection.changes ? "rows" : "users";
    printResult(
        JsonDocument.of("out", String.valueOf(file)).with(unit, rowCount),
        () ->
            printLine(
                "Wrote %s %s to %s.".formatted(TextFormatter.formatCount(rowCount), unit, file)));
    return Cli.SUCCESS;
  }

  private long writeExport(JobContext job, UserExport export, OutputStream out) {
    return new UserExportWriter(
            createExportFormat(job.getSettings().job(), export.getColumns()), out)
        .write(export);
  }

  private UserExport prepareExport(JobContext job, RunListener listener) {
    UserExportService service = job.getUserExportService();
    UserExport export = selectUsers(service, listener);
    return columns.isEmpty() ? export : service.selectColumns(export, columns);
  }

  private UserExport selectUsers(UserExportService service, RunListener listener) {
    if (selection.where != null) {
      return service.prepare(selection.where, force);
    } else if (selection.entered != null) {
      return service.prepareTransitions(selection.entered, true, force, listener);
    } else if (selection.exited != null) {
      return service.prepareTransitions(selection.exited, false, force, listener);
    }
    return service.prepareChanges(force, listener);
  }

  private ExportFormat createExportFormat(JobDefinition rules, List<String> tags) {
    String key = rules.targets().getFirst().rows().key();

    if (json && file == null) {
      return ExportFormat.createJsonDocument(key, tags);
    } else if (format == Format.JSONL) {
      return ExportFormat.createJsonLines(key, tags);
    } else if (file != null) {
      return ExportFormat.createCsv(key, tags, UnaryOperator.identity()).withByteOrderMark();
    }
    return ExportFormat.createCsv(
        key,
        tags,
        Terminal.isAttached() ? TextFormatter::escapeControls : UnaryOperator.identity());
  }
}
