package io.retag.cli.report;

import io.retag.application.status.RunHistory;
import io.retag.application.status.TagSummary;
import io.retag.cli.text.TextFormatter;
import io.retag.domain.statistics.Bucket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One tag's distribution, trend and transitions. */
record TagCard(
    TagSummary tag,
    String description,
    List<RunHistory.RunSummary> runSummaries,
    ReportMessages messages) {
  private static final int COLOUR_COUNT = 12;

  Map<String, Object> buildModel() {
    long maxCount = tag.values().values().stream().mapToLong(Long::longValue).max().orElse(0);
    List<Map<String, String>> values = new ArrayList<>();
    List<Map<String, String>> layers = new ArrayList<>();
    tag.values()
        .forEach((value, userCount) -> {
          boolean plain = value.equals(Bucket.ABSENT) || value.equals(Bucket.OTHER);
          String colour = plain ? "plain" : "c" + values.size() % COLOUR_COUNT;
          layers.addFirst(Map.of("colour", colour, "path", buildLayerPath(values.size())));
          values.add(
              Map.of(
                  "value", messages.formatValue(value),
                  "users", TextFormatter.formatCount(userCount),
                  "share", TextFormatter.formatShare(userCount, tag.countUsers()),
                  "width", formatPercent(userCount, maxCount),
                  "colour", colour));
        });
    List<Map<String, String>> transitions = new ArrayList<>();
    tag.transitions()
        .forEach((transition, userCount) ->
            transitions.add(
                Map.of(
                    "from", messages.formatValue(transition.from()),
                    "to", messages.formatValue(transition.to()),
                    "users", TextFormatter.formatCount(userCount))));
    long unlistedCount =
        tag.changedCount() - tag.transitions().values().stream().mapToLong(Long::longValue).sum();
    return Map.of(
        "name",
        tag.name(),
        "description",
        description,
        "changed",
        TextFormatter.formatCount(tag.changedCount()),
        "values",
        values,
        "transitions",
        transitions,
        "unlisted",
        unlistedCount == 0 ? "" : TextFormatter.formatCount(unlistedCount),
        "trend",
        runSummaries.size() < 2 || values.isEmpty()
            ? List.of()
            : List.of(
                Map.of(
                    "runs", runSummaries.size(),
                    "layers", layers,
                    "first", runSummaries.getFirst().run().id().asOf().toString(),
                    "last", runSummaries.getLast().run().id().asOf().toString())));
  }

  /**
   * Returns the SVG path of the stacked shares of values 0 to {@code valueIndex}, one step per run.
   */
  private String buildLayerPath(int valueIndex) {
    StringBuilder path = new StringBuilder("M0 0");
    for (int runIndex = 0; runIndex < runSummaries.size(); runIndex++) {
      long stacked =
          tag.trend().get(runIndex).subList(0, valueIndex + 1).stream()
              .mapToLong(Long::longValue)
              .sum();
      path.append('V')
          .append(formatPercent(stacked, runSummaries.get(runIndex).counts().users()))
          .append("h1");
    }
    return path + "V0z";
  }

  static String formatPercent(long count, long total) {
    return String.format(Locale.ROOT, "%.1f", 100.0 * count / Math.max(1, total));
  }
}
