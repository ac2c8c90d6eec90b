package io.retag.cli;

import static java.util.stream.Collectors.joining;

import io.retag.application.JobContext;
import io.retag.application.local.DiffReport;
import io.retag.application.preview.PreviewReport;
import io.retag.application.preview.PreviewService;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.Counts;
import io.retag.domain.statistics.Bucket;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "preview",
    description = "Counts what the rules would change, old value to new, and writes nothing.",
    footer = "%nExample:%n  retag preview --set \"tags.churn_risk=days_since_order > 60\"")
final class PreviewCommand extends AsOfCommand {
  private static final int MAX_LISTED_CHANGES = 12;

  @Option(names = "--all", description = "Evaluates every user.")
  boolean all;

  @Option(
      names = "--sample",
      paramLabel = "N",
      description =
          "Samples about N users across the key range (default: "
              + PreviewService.DEFAULT_SAMPLE_SIZE
              + ").")
  @Nullable Integer sampleSize;

  @Override
  int run(JobContext job) {
    if (sampleSize != null && (all || sampleSize < 1)) {
      throw new Mistakes("specify either --all, or --sample with 1 or more users.");
    }
    PreviewReport preview =
        all
            ? job.getPreviewService().previewAll(asOf)
            : job.getPreviewService()
                .previewSample(
                    asOf, sampleSize == null ? PreviewService.DEFAULT_SAMPLE_SIZE : sampleSize);
    printResult(
        toJson(preview).with("descriptions", job.getSettings().tagDescriptions()),
        () -> {
          print(preview);
          printDescriptions(job);
        });
    return Cli.SUCCESS;
  }

  private static JsonDocument toJson(PreviewReport preview) {
    DiffReport diff = preview.diff();
    JsonDocument tags = new JsonDocument();
    for (DiffReport.KeyDiff key : diff.keys()) {
      tags.with(
          key.name(),
          JsonDocument.of("changed", key.changedCount())
              .with(
                  "values",
                  key.values().entrySet(),
                  value ->
                      JsonDocument.of("value", toJsonValue(value.getKey()))
                          .with("users", value.getValue()))
              .with(
                  "changes",
                  key.changes(),
                  change ->
                      JsonDocument.of("from", toJsonValue(change.from()))
                          .with("to", toJsonValue(change.to()))
                          .with("users", change.userCount())
                          .with("examples", change.examples())));
    }
    return JsonDocument.of("as_of", preview.asOf().toString())
        .with("sampled", !diff.includesAllUsers())
        .with(diff.counts())
        .with(
            "users_in_all", diff.includesAllUsers() ? diff.counts().users() : diff.totalUserCount())
        .with("percentiles", diff.thresholds())
        .with("tags", tags);
  }

  private static @Nullable Object toJsonValue(Bucket bucket) {
    return switch (bucket.kind()) {
      case ABSENT -> null;
      case NUMBER -> new BigDecimal(bucket.text());
      case BOOLEAN -> Boolean.valueOf(bucket.text());
      case RANGE, TEXT, OTHER -> bucket.toString();
    };
  }

  private void print(PreviewReport preview) {
    DiffReport diff = preview.diff();
    Counts counts = diff.counts();
    printLine(
        "As of %s, on %s: %s would change (%s), and %s would be rejected. Nothing was written."
            .formatted(
                preview.asOf(),
                diff.includesAllUsers()
                    ? "all " + TextFormatter.formatCount(counts.users()) + " users"
                    : "a sample of %s of about %s users"
                        .formatted(
                            TextFormatter.formatCount(counts.users()),
                            TextFormatter.formatCount(diff.totalUserCount())),
                TextFormatter.formatCount(counts.changed()),
                TextFormatter.formatShare(counts.changed(), diff.rowCount()),
                TextFormatter.formatCount(counts.rejected())));
    TextTable changes = new TextTable("Tag", "Old → new", ">Users", ">Share", "Examples");
    for (DiffReport.KeyDiff key : diff.keys()) {
      changes.addRow(
          key.name(),
          key.changedCount() == 0 ? "(no change)" : "(all changes)",
          key.changedCount(),
          TextFormatter.formatShare(key.changedCount(), diff.rowCount()),
          "");
      key.changes().stream()
          .limit(MAX_LISTED_CHANGES)
          .forEach(change ->
              changes.addRow(
                  "",
                  change.from() + " → " + change.to(),
                  change.userCount(),
                  TextFormatter.formatShare(change.userCount(), diff.rowCount()),
                  change.examples().stream().map(UserKey::toString).collect(joining(", "))));
      if (key.changes().size() > MAX_LISTED_CHANGES) {
        changes.addRow(
            "", "… " + (key.changes().size() - MAX_LISTED_CHANGES) + " more in --json", "", "", "");
      }
    }
    changes.print(getOut());
    TextTable percentiles = new TextTable("Percentile", ">Value");
    diff.thresholds()
        .forEach((call, value) -> percentiles.addRow(call, TextFormatter.formatValue(value)));
    percentiles.print(getOut());
  }
}
