package io.retag.cli.report;

import io.retag.application.status.RunHistory;
import io.retag.application.status.TagSummary;
import io.retag.cli.text.Templates;
import io.retag.cli.text.TextFormatter;
import io.retag.domain.run.Run;
import io.retag.domain.shard.Counts;
import io.retag.domain.target.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Builds the model of the report template and renders it. */
public record ReportPage(
    RunHistory history, ZoneId zone, Map<String, String> descriptions, ReportMessages messages) {
  public String renderHtml() {
    Run run = history.snapshot().run();
    Counts counts = history.snapshot().sumCounts();
    Instant end = Objects.requireNonNullElse(run.endedAt(), history.snapshot().now());
    Map<String, Object> page = new HashMap<>(formatCounts(run, counts));
    page.put("job", run.id().job());
    page.put("state", run.state().toString());
    page.put("stateName", messages.getText(run.state().toString()));
    page.put("lang", messages.languageTag());
    page.put("text", messages.texts());
    page.put("zone", zone.getId());
    page.put("started", TextFormatter.formatTime(run.startedAt(), zone));
    page.put("duration", messages.formatDuration(Duration.between(run.startedAt(), end)));
    page.put("problem", run.problem());
    page.put(
        "tags",
        TagSummary.summarize(history).stream()
            .map(tag ->
                new TagCard(
                        tag, descriptions.getOrDefault(tag.name(), ""), history.trend(), messages)
                    .buildModel())
            .toList());
    page.put("timeline", new Timeline(history.snapshot(), history.claims(), messages).buildModel());
    page.put("runSummaries", buildRunRows());
    page.put("rejections", history.rejections().stream().map(Rejection::toString).toList());
    return Templates.renderHtml("report.html", page);
  }

  private List<Map<String, Object>> buildRunRows() {
    long maxCount =
        history.trend().stream()
            .mapToLong(runSummary -> runSummary.counts().changed())
            .max()
            .orElse(0);
    List<Map<String, Object>> runSummaries = new ArrayList<>();
    for (RunHistory.RunSummary runSummary : history.trend()) {
      Run run = runSummary.run();
      Map<String, Object> row = new HashMap<>(formatCounts(run, runSummary.counts()));
      row.put(
          "duration",
          messages.formatDuration(
              Duration.between(
                  run.startedAt(), Objects.requireNonNullElse(run.endedAt(), run.startedAt()))));
      row.put("width", TagCard.formatPercent(runSummary.counts().changed(), maxCount));
      runSummaries.addFirst(row);
    }
    return runSummaries;
  }

  private static Map<String, String> formatCounts(Run run, Counts counts) {
    return Map.of(
        "asOf", run.id().asOf().toString(),
        "label", run.id().label(),
        "users", TextFormatter.formatCount(counts.users()),
        "changed", TextFormatter.formatCount(counts.changed()),
        "changedShare", TextFormatter.formatShare(counts.changed(), counts.users()),
        "rejected", TextFormatter.formatCount(counts.rejected()));
  }
}
