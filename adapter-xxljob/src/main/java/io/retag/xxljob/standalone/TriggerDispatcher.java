package io.retag.xxljob.standalone;

import static com.xxl.job.core.context.XxlJobContext.HANDLE_CODE_FAIL;
import static com.xxl.job.core.context.XxlJobContext.HANDLE_CODE_TIMEOUT;
import static java.util.Objects.requireNonNull;

import com.xxl.job.core.constant.ExecutorBlockStrategyEnum;
import com.xxl.job.core.context.XxlJobContext;
import com.xxl.job.core.glue.GlueTypeEnum;
import com.xxl.job.core.openapi.admin.dto.CallbackData;
import com.xxl.job.core.openapi.executor.dto.TriggerRequest;
import io.retag.xxljob.handler.RefreshJobHandler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the triggers of each job in order, with XXL-Job's block strategies, timeout and kill. Every
 * accepted trigger produces exactly one result.
 */
final class TriggerDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(TriggerDispatcher.class);

  private final Map<String, RefreshJobHandler> handlers = new LinkedHashMap<>();
  private final JobLogStore jobLogs;
  private final Consumer<CallbackData> resultConsumer;

  // Guarded by this. The executions without a result, oldest first; each job's first is running.
  private final List<Execution> executions = new ArrayList<>();
  private final Map<Integer, RefreshJobHandler> handlersByJobId = new HashMap<>();
  private boolean closed;

  TriggerDispatcher(
      List<RefreshJobHandler> handlers,
      JobLogStore jobLogs,
      Consumer<CallbackData> resultConsumer) {
    handlers.forEach(handler -> this.handlers.put(handler.getName(), handler));
    this.jobLogs = jobLogs;
    this.resultConsumer = resultConsumer;
  }

  /** Starts or enqueues {@code trigger}, or throws {@link RequestRejectedException}. */
  synchronized void submitTrigger(TriggerRequest trigger) {
    validateTrigger(trigger);
    int jobId = trigger.getJobId();
    if (isBusy(jobId)) {
      switch (ExecutorBlockStrategyEnum.match(
          trigger.getExecutorBlockStrategy(), ExecutorBlockStrategyEnum.SERIAL_EXECUTION)) {
        case DISCARD_LATER ->
            throw new RequestRejectedException(
                "jobId=" + jobId + " is running, and its block strategy is Discard Later.");
        case COVER_EARLY -> cancelJob(jobId, "Cancelled by a later trigger (Cover Early).");
        case SERIAL_EXECUTION -> {}
      }
    }
    LOG.info("Accepted trigger jobId={}, logId={}", jobId, trigger.getLogId());
    RefreshJobHandler handler = requireNonNull(handlers.get(trigger.getExecutorHandler()));
    handlersByJobId.put(jobId, handler);
    executions.add(new Execution(trigger, handler));
    startNextExecution(jobId);
  }

  private void validateTrigger(TriggerRequest trigger) {
    if (!GlueTypeEnum.BEAN.name().equals(trigger.getGlueType())) {
      throw new RequestRejectedException(
          "retag does not run GLUE scripts. Set the job's mode to BEAN.");
    }
    if (!handlers.containsKey(trigger.getExecutorHandler())) {
      throw new RequestRejectedException(
          "Job handler \"%s\" was not found. Set JobHandler to %s."
              .formatted(trigger.getExecutorHandler(), formatHandlerNames()));
    }
    if (closed) {
      throw new RequestRejectedException("The executor is shutting down.");
    }
    if (executions.stream().anyMatch(other -> other.trigger.getLogId() == trigger.getLogId())) {
      throw new RequestRejectedException("Duplicate trigger: logId=" + trigger.getLogId() + ".");
    }
  }

  String formatHandlerNames() {
    return String.join(", ", handlers.keySet());
  }

  synchronized boolean isBusy(int jobId) {
    return !findExecutions(jobId).isEmpty();
  }

  synchronized void killJob(int jobId) {
    LOG.info("The admin killed jobId={}", jobId);
    // After a restart, the handler of jobId is unknown.
    Optional.ofNullable(handlersByJobId.get(jobId))
        .<Collection<RefreshJobHandler>>map(List::of)
        .orElse(handlers.values())
        .forEach(RefreshJobHandler::handleKill);
    cancelJob(jobId, "Cancelled by a kill request from the admin.");
  }

  /** Rejects further triggers and fails the accepted ones. Closing the handler interrupts them. */
  synchronized void shutDown() {
    closed = true;
    for (Execution execution : List.copyOf(executions)) {
      completeExecution(execution, HANDLE_CODE_FAIL, "The executor was shut down.");
    }
  }

  private void cancelJob(int jobId, String reason) {
    // Newest first, so that completing the running execution does not start a queued one.
    for (Execution execution : findExecutions(jobId).reversed()) {
      cancelExecution(execution, HANDLE_CODE_FAIL, reason);
    }
  }

  private synchronized void cancelExecution(Execution execution, int code, String reason) {
    if (executions.contains(execution)) {
      execution.thread.interrupt();
      completeExecution(execution, code, reason);
    }
  }

  private synchronized void completeExecution(Execution execution, int code, String message) {
    if (executions.remove(execution)) {
      TriggerRequest trigger = execution.trigger;
      resultConsumer.accept(
          new CallbackData(trigger.getLogId(), trigger.getLogDateTime(), code, message));
      startNextExecution(trigger.getJobId());
    }
  }

  private void startNextExecution(int jobId) {
    List<Execution> queue = findExecutions(jobId);
    if (!closed && !queue.isEmpty() && queue.getFirst().thread.getState() == Thread.State.NEW) {
      queue.getFirst().thread.start();
    }
  }

  private List<Execution> findExecutions(int jobId) {
    return executions.stream().filter(execution -> execution.trigger.getJobId() == jobId).toList();
  }

  private final class Execution {
    private final TriggerRequest trigger;
    private final Thread thread;

    private final RefreshJobHandler handler;

    Execution(TriggerRequest trigger, RefreshJobHandler handler) {
      this.handler = handler;
      this.trigger = trigger;
      thread =
          Thread.ofPlatform().name("retag-job-" + trigger.getJobId()).unstarted(this::runHandler);
    }

    private void runHandler() {
      int timeoutSeconds = trigger.getExecutorTimeout();
      if (timeoutSeconds > 0) {
        String reason = "Cancelled by the job's timeout of " + timeoutSeconds + " s.";
        CompletableFuture.delayedExecutor(timeoutSeconds, TimeUnit.SECONDS)
            .execute(() -> cancelExecution(this, HANDLE_CODE_TIMEOUT, reason));
      }
      var context =
          new XxlJobContext(
              trigger.getJobId(),
              trigger.getExecutorParams(),
              trigger.getLogId(),
              trigger.getLogDateTime(),
              jobLogs.resolveFile(trigger.getLogDateTime(), trigger.getLogId()).toString(),
              trigger.getBroadcastIndex(),
              trigger.getBroadcastTotal());
      XxlJobContext.setXxlJobContext(context);
      try {
        handler.execute();
        completeExecution(this, context.getHandleCode(), context.getHandleMsg());
      } catch (RuntimeException | Error e) {
        completeExecution(this, HANDLE_CODE_FAIL, e.toString());
        LOG.error("Internal error in trigger logId={}", trigger.getLogId(), e);
      }
    }
  }
}
