package io.retag.xxljob.handler;

import com.xxl.job.core.context.XxlJobContext;
import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.handler.IJobHandler;
import io.retag.application.port.Failure;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.Secrets;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.RunState;
import java.time.Duration;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Runs a {@link Refresh} for each trigger. A trigger succeeds only if the whole run does, on
 * whichever executors.
 *
 * <p>The owner calls {@link #startPolling} and {@link #close}. {@code init} and {@code destroy} are
 * not overridden, because XXL-Job calls them for every job thread.
 */
public final class RefreshJobHandler extends IJobHandler implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(RefreshJobHandler.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(3);
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

  private final String name;
  private final Refresh refresh;
  private final UnfinishedRunPoller poller;

  /** Creates a handler for the jobs whose JobHandler field is {@code name}. */
  public RefreshJobHandler(String name, Refresh refresh) {
    this.name = name;
    this.refresh = refresh;
    poller = new UnfinishedRunPoller(refresh, POLL_INTERVAL);
  }

  public String getName() {
    return name;
  }

  /** Starts a daemon thread that joins an unfinished run whenever no trigger is active. */
  public void startPolling() {
    poller.start();
  }

  /** Applies the admin's kill to a run that was joined by polling, which has no job thread. */
  public void handleKill() {
    poller.handleKill();
  }

  /** Runs the trigger in the calling thread's {@link XxlJobContext}, and sets its result there. */
  @Override
  public void execute() {
    JobLog jobLog = new JobLog(XxlJobContext.getXxlJobContext());
    JobParameter parameter = JobParameter.EMPTY;
    boolean interrupted = false;
    poller.beginTrigger();
    try {
      int shardTotal = Math.max(1, XxlJobHelper.getShardTotal());
      int shardIndex = Math.floorMod(XxlJobHelper.getShardIndex(), shardTotal);
      String parameterText = Objects.toString(XxlJobHelper.getJobParam(), "");
      String startMessage =
          "%s started: shardIndex=%s, shardTotal=%s, parameter=\"%s\""
              .formatted(name, shardIndex, shardTotal, parameterText);
      LOG.info("{}", startMessage);
      jobLog.noted(startMessage);
      parameter = JobParameter.parse(parameterText);

      RunReport report =
          refresh.run(
              new RunRequest(
                  parameter.asOf(),
                  parameter.label(),
                  shardIndex,
                  shardTotal,
                  parameter.getRunOptions()),
              jobLog);
      String hint =
          report.state() == RunState.PAUSED
              ? "\nAfter \"retag resume\", the executors rejoin the run without a trigger."
              : "";
      reportResult(jobLog, report.succeeded(), report.summary() + hint);
    } catch (InterruptedException e) {
      interrupted = true;
      reportResult(
          jobLog,
          false,
          "Interrupted by a kill, a timeout, a later trigger or a shutdown. This executor's"
              + " shards are released, and the other executors continue.");
    } catch (Mistakes | Failure e) {
      reportResult(jobLog, false, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.error("Internal error in {}", name, e);
      reportResult(jobLog, false, e + "\nThe executor's process log has the stack trace.");
    } finally {
      poller.endTrigger(parameter, jobLog.getRunId(), interrupted);
    }
  }

  private void reportResult(JobLog jobLog, boolean succeeded, String text) {
    String message = Secrets.redact(text);
    jobLog.noted(message);
    try (var _ = MDC.putCloseable("run", Objects.toString(jobLog.getRunId(), "-"))) {
      if (succeeded) {
        LOG.info("{} succeeded: {}", name, message);
      } else {
        LOG.warn("{} failed: {}", name, message);
      }
    }
    // Preserve the timeout code, which xxl-job-core sets from another thread.
    if (XxlJobContext.getXxlJobContext().getHandleCode() == XxlJobContext.HANDLE_CODE_SUCCESS) {
      XxlJobHelper.handleResult(
          succeeded ? XxlJobContext.HANDLE_CODE_SUCCESS : XxlJobContext.HANDLE_CODE_FAIL,
          MarkupSanitizer.convertToHtml(message));
    }
  }

  /**
   * Stops polling, interrupts the active triggers, and waits up to 10 s for them to release their
   * shards. Later triggers are interrupted immediately.
   */
  @Override
  public void close() {
    poller.stop();
    try {
      poller.awaitIdle(SHUTDOWN_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
