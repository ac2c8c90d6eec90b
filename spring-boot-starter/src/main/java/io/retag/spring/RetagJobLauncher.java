package io.retag.spring;

import io.retag.application.port.Failure;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.domain.mistake.Mistakes;
import java.time.LocalDate;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a job of {@code retag.config} from any scheduler. Processes that launch the same job and
 * date share the run.
 */
public final class RetagJobLauncher {
  private static final Logger LOG = LoggerFactory.getLogger(RetagJobLauncher.class);

  private final EmbeddedJobs jobs;

  RetagJobLauncher(EmbeddedJobs jobs) {
    this.jobs = jobs;
  }

  /** Runs the job as of today, in its time zone. See {@link #runJob(String, LocalDate)}. */
  public void runJob(String jobName) {
    launch(jobName, null);
  }

  /**
   * Starts or joins the job's run as of {@code asOf}, and returns when the whole run has succeeded.
   *
   * @throws RetagJobException if it ended otherwise, was refused, or this thread was interrupted
   */
  public void runJob(String jobName, LocalDate asOf) {
    launch(jobName, asOf);
  }

  private void launch(String jobName, @Nullable LocalDate asOf) {
    RunReport report;
    try {
      report =
          jobs.getRefresh(jobName)
              .run(new RunRequest(asOf, "", 0, 1, Set.of()), new RunListener() {});
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new RetagJobException(
          "job \"%s\" was interrupted, and released its shards. Launch it again to resume."
              .formatted(jobName));
    } catch (Mistakes | Failure e) {
      throw new RetagJobException(String.valueOf(e.getMessage()));
    }
    if (!report.succeeded()) {
      throw new RetagJobException(report.summary());
    }
    LOG.info("{}", report.summary());
  }
}
