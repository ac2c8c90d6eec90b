package io.retag.xxljob.standalone;

import com.sun.net.httpserver.HttpServer;
import com.xxl.job.core.constant.Const;
import com.xxl.job.core.openapi.admin.dto.CallbackData;
import io.retag.application.settings.ExecutorSettings;
import io.retag.domain.mistake.Mistakes;
import io.retag.xxljob.handler.RefreshJobHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An XXL-Job executor, which starts and closes its handlers. */
public final class XxlExecutor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(XxlExecutor.class);
  private static final Duration FINAL_REQUESTS_TIMEOUT = Duration.ofSeconds(10);

  private final ExecutorSettings settings;
  private final Duration heartbeatInterval;
  private final AdminClient adminClient;
  private final CallbackQueue callbacks;
  private final JobLogStore jobLogs;
  private final List<RefreshJobHandler> handlers;
  private final TriggerDispatcher dispatcher;
  private final HttpServer server;

  /** One thread sends all requests to the admins, so no heartbeat follows the deregistration. */
  private final ScheduledExecutorService adminScheduler =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("retag-admin-client").daemon().factory());

  /**
   * Validates {@code settings} and binds the port. Connections wait until {@link #serve}.
   *
   * @throws Mistakes if the settings are invalid or unsafe, or the port cannot be bound
   */
  public XxlExecutor(List<RefreshJobHandler> handlers, ExecutorSettings settings) {
    this(handlers, settings, Duration.ofSeconds(Const.BEAT_TIMEOUT));
  }

  XxlExecutor(
      List<RefreshJobHandler> handlers, ExecutorSettings settings, Duration heartbeatInterval) {
    this.settings = settings;
    this.heartbeatInterval = heartbeatInterval;
    ExecutorEndpoints endpoints = ExecutorEndpoints.fromSettings(settings);
    String appName = settings.appName().strip();
    String accessToken = settings.accessToken().strip();
    String port = Integer.toString(settings.port());
    adminClient = new AdminClient(endpoints, appName, accessToken);
    callbacks = new CallbackQueue(Path.of(settings.logPath(), "callbacks", port));
    jobLogs = new JobLogStore(Path.of(settings.logPath(), "jobs", port));
    this.handlers = handlers;
    dispatcher = new TriggerDispatcher(handlers, jobLogs, this::submitResult);
    server = bindServer(endpoints.bindAddress());
    server.createContext("/", new AdminRequestHandler(appName, accessToken, dispatcher, jobLogs));
    server.setExecutor(Thread::startVirtualThread);
  }

  private static HttpServer bindServer(InetSocketAddress address) {
    try {
      return HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new Mistakes(
          "xxl.job.executor.port",
          ("cannot listen on %s:%s (%s). Set xxl.job.executor.port to a free port, and"
                  + " xxl.job.executor.bind to an address of this host.")
              .formatted(address.getHostString(), address.getPort(), e.getMessage()));
    }
  }

  /** Returns whether an admin accepted the latest heartbeat. */
  public boolean isRegistered() {
    return adminClient.isRegistered();
  }

  /** Serves until interrupted, then reports the active triggers, deregisters and stops them. */
  public void serve() throws InterruptedException {
    try {
      callbacks.loadSpoolFiles();
      jobLogs.startRetention(settings.logRetentionDays());
    } catch (IOException e) {
      throw new Mistakes(
          "xxl.job.executor.logpath",
          "cannot write under %s (%s). Set xxl.job.executor.logpath to a writable directory."
              .formatted(settings.logPath(), e));
    }
    server.start();
    handlers.forEach(RefreshJobHandler::startPolling);
    LOG.info(
        "Serving {} on {}:{}",
        dispatcher.formatHandlerNames(),
        server.getAddress().getHostString(),
        settings.port());
    Future<?> heartbeat =
        adminScheduler.scheduleWithFixedDelay(
            () -> {
              adminClient.sendHeartbeat();
              deliverResults();
            },
            0,
            heartbeatInterval.toMillis(),
            TimeUnit.MILLISECONDS);
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      heartbeat.cancel(false);
      shutDown();
    }
  }

  private void submitResult(CallbackData result) {
    callbacks.addResult(result);
    adminScheduler.execute(this::deliverResults);
  }

  private void deliverResults() {
    callbacks.deliverResults(adminClient::sendCallback);
  }

  private void shutDown() throws InterruptedException {
    LOG.info("Shutting down");
    // Deregister first, so that the admin routes its retries of the failed triggers elsewhere.
    adminScheduler.execute(adminClient::removeRegistration);
    dispatcher.shutDown();
    adminScheduler.execute(this::deliverResults);
    adminScheduler.shutdown();
    handlers.forEach(RefreshJobHandler::close);
    if (!adminScheduler.awaitTermination(FINAL_REQUESTS_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
      LOG.warn("The admins did not respond. Spooled results are delivered at the next start.");
    }
    LOG.info("Stopped");
  }

  @Override
  public void close() {
    server.stop(0);
    adminScheduler.shutdownNow();
    jobLogs.close();
  }
}
