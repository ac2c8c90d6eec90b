package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.explain.UserExplanation;
import io.retag.application.history.UserHistory;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.expression.TagExplanation;
import io.retag.domain.expression.TagRules;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.target.Target;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Shows one user's features and tags, with the reason for each tag.",
    footer = "%nExample:%n  retag explain 42 --as-of 2026-12-20")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ExplainCommand extends AsOfCommand {
  @Parameters(paramLabel = "USER", description = "The user's key; hex if it is binary.")
  String user;

  @Override
  int run(JobContext job) {
    UserExplanation explanation = job.getExplainService().explain(asOf, user);
    JobDefinition rules = job.getSettings().job();
    printResult(
        toJson(explanation, rules).with("descriptions", job.getSettings().tagDescriptions()),
        () -> {
          print(explanation, rules);
          printDescriptions(job);
        });
    return Cli.SUCCESS;
  }

  private static JsonDocument toJson(UserExplanation explanation, JobDefinition rules) {
    JsonDocument tags = new JsonDocument();
    JsonDocument helpers = new JsonDocument();
    JsonDocument reasons = new JsonDocument();
    JsonDocument lastChanges = new JsonDocument();
    for (String tag : rules.getStoredKeys()) {
      tags.with(tag, null);
      lastChanges.with(
          tag, explanation.history().findLastChange(tag).map(JsonDocument::of).orElse(null));
    }
    for (TagExplanation tag : explanation.tags()) {
      (rules.getStoredKeys().contains(tag.tag()) || !TagRules.isHelper(tag.tag()) ? tags : helpers)
          .with(tag.tag(), tag.value());
      reasons.with(tag.tag(), tag.reason());
    }
    return JsonDocument.of("user", explanation.user())
        .with("as_of", explanation.asOf().toString())
        .with("features", explanation.features())
        .with("tags", tags)
        .with("helpers", helpers)
        .with("why", reasons)
        .with("stored", explanation.stored())
        .with("last_changed", lastChanges)
        .with("percentiles", explanation.thresholds())
        .with("notes", explanation.notes());
  }

  private void print(UserExplanation explanation, JobDefinition rules) {
    printLine("User %s, as of %s".formatted(explanation.user(), explanation.asOf()));
    explanation.notes().forEach(this::printLine);
    TextTable features = new TextTable("Feature", "Value");
    explanation
        .features()
        .forEach((name, value) ->
            features.addRow(name, value == null ? "NULL" : TextFormatter.formatValue(value)));
    explanation
        .thresholds()
        .forEach((call, value) -> features.addRow(call, TextFormatter.formatValue(value)));
    features.print(getOut());

    TextTable tags = new TextTable("Tag", "Value", "Stored", "Last changed", "Why");
    Map<String, Object> obsoleteTags = new LinkedHashMap<>(explanation.stored());
    for (TagExplanation tag : explanation.tags()) {
      String stored =
          rules.getStoredKeys().contains(tag.tag())
              ? TextFormatter.formatValue(obsoleteTags.remove(tag.tag()))
              : "(a helper)";
      tags.addRow(
          tag.tag(),
          TextFormatter.formatValue(tag.value()),
          stored,
          rules.getStoredKeys().contains(tag.tag())
              ? formatLastChange(explanation.history(), tag.tag())
              : "",
          tag.reason());
    }
    // A column keeps its value.
    rules.targets().stream()
        .filter(Target.Columns.class::isInstance)
        .forEach(target -> target.values().forEach(value -> obsoleteTags.remove(value.name())));
    obsoleteTags.values().removeIf(value -> value.equals(false) && explanation.tags().isEmpty());
    obsoleteTags.forEach((tag, value) ->
        tags.addRow(
            tag,
            TextFormatter.formatValue(null),
            TextFormatter.formatValue(value),
            formatLastChange(explanation.history(), tag),
            "a run removes it"));
    tags.print(getOut());
  }

  private static String formatLastChange(UserHistory history, String tag) {
    return history
        .findLastChange(tag)
        .map(run -> (run.asOf() + " " + run.label()).strip())
        .orElse(history.firstRun() == null ? "" : "not since " + history.firstRun().asOf());
  }
}
