package io.retag.cli;

import io.retag.application.JobContext;
import io.retag.cli.text.TextTable;
import io.retag.domain.mistake.Mistakes;

/** A command that loads a job configuration. */
abstract class JobCommand extends ConfigCommand {
  /** Returns the exit status. */
  abstract int run(JobContext job) throws InterruptedException;

  JobContext openContext() {
    return cli.getContextFactory().open(config, overrides);
  }

  @Override
  public Integer call() throws InterruptedException {
    try (JobContext job = openContext()) {
      try {
        return run(job);
      } catch (Mistakes mistakes) {
        throw job.getSettings().locations().locate(mistakes);
      }
    }
  }

  void printDescriptions(JobContext job) {
    TextTable table = new TextTable("Tag", "Description");
    job.getSettings().tagDescriptions().forEach(table::addRow);
    table.print(getOut());
  }
}
