package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.application.history.UserHistory;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.changelog.ValueChange;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "Lists the changes to one user's tags, newest first.",
    footer = "%nExample:%n  retag history 42")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class HistoryCommand extends JobCommand {
  @Parameters(paramLabel = "USER", description = "The user's key; hex if it is binary.")
  String user;

  @Override
  JobContext openContext() {
    return cli.getContextFactory().openWithoutRules(config, overrides);
  }

  @Override
  int run(JobContext job) {
    UserHistory history = job.getHistoryService().readHistory(user);
    printResult(toJson(history), () -> print(history));
    return Cli.SUCCESS;
  }

  private static JsonDocument toJson(UserHistory history) {
    return JsonDocument.of("user", history.user())
        .with("since", history.firstRun() == null ? null : JsonDocument.of(history.firstRun()))
        .with(
            "changes",
            history.changes(),
            entry ->
                JsonDocument.of(entry.run())
                    .with("tag", entry.change().name())
                    .with("old_value", entry.change().oldValue())
                    .with("new_value", entry.change().newValue()));
  }

  private void print(UserHistory history) {
    printLine(
        "User %s: %s since run %s"
            .formatted(
                history.user(),
                history.changes().isEmpty() ? "no change" : "changes",
                history.firstRun()));
    TextTable table = new TextTable("As of", "Label", "Tag", "Old value", "New value");
    for (UserHistory.Entry entry : history.changes()) {
      ValueChange change = entry.change();
      table.addRow(
          entry.run().asOf(),
          entry.run().label(),
          change.name(),
          TextFormatter.formatValue(change.oldValue()),
          TextFormatter.formatValue(change.newValue()));
    }
    table.print(getOut());
  }
}
