package io.retag.bootstrap.serve;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.retag.application.run.Refresh;
import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.Settings;
import io.retag.config.ConfigSource;
import io.retag.domain.mistake.Mistakes;
import io.retag.wiring.HostedJob;
import io.retag.wiring.HostedJobs;
import io.retag.wiring.MeteredRefresh;
import io.retag.xxljob.handler.RefreshJobHandler;
import io.retag.xxljob.standalone.XxlExecutor;
import java.util.List;
import java.util.Map;

/** Assembles {@code retag serve}. */
public final class ExecutorRunner {
  private static final String REQUEST_TIMEOUT_SECONDS = "90";

  private ExecutorRunner() {}

  /** Serves until this thread is interrupted, and returns once the executor has shut down. */
  public static void run(List<ConfigSource> sources) throws InterruptedException {
    // By default the JDK's HTTP server never closes a connection with an incomplete request.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", REQUEST_TIMEOUT_SECONDS);
    try (HostedJobs jobs = HostedJobs.load(sources, Long.MAX_VALUE)) {
      jobs.requireDistinctHandlers();
      Settings settings = selectExecutorSettings(jobs);
      try {
        serveJobs(jobs, settings.executor());
      } catch (Mistakes e) {
        throw settings.locations().locate(e);
      }
    }
  }

  /** Returns those of the files that name an admin, which must agree. */
  private static Settings selectExecutorSettings(HostedJobs jobs) {
    List<Settings> all = jobs.jobs().stream().map(HostedJob::getInitialSettings).toList();
    List<Settings> candidates =
        all.stream().filter(job -> !job.executor().adminAddresses().isEmpty()).toList();
    for (Settings job : candidates) {
      if (!job.executor().equals(candidates.getFirst().executor())) {
        throw job.locations()
            .locate(
                new Mistakes(
                    "xxl.job",
                    "xxl.job or metrics differs from that of job \"%s\", and one process has one executor. Keep them in one file, and only xxl.job.handler in the others."
                        .formatted(candidates.getFirst().job().job())));
      }
    }
    return (candidates.isEmpty() ? all : candidates).getFirst();
  }

  private static void serveJobs(HostedJobs jobs, ExecutorSettings settings)
      throws InterruptedException {
    if (settings.metricsPort() == 0) {
      try (XxlExecutor executor =
          new XxlExecutor(
              jobs.jobs().stream().map(job -> createHandler(job, job)).toList(), settings)) {
        openLogAndServe(executor, settings);
      }
      return;
    }
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(registry);
    Map<HostedJob, MeteredRefresh> metered =
        jobs.jobs().stream()
            .collect(toMap(job -> job, job -> MeteredRefresh.of(job, jobs, registry)));
    try (XxlExecutor executor =
            new XxlExecutor(
                jobs.jobs().stream()
                    .map(job -> createHandler(job, requireNonNull(metered.get(job))))
                    .toList(),
                settings);
        MetricsHttpServer _ =
            new MetricsHttpServer(
                settings,
                registry,
                () -> metered.values().stream().allMatch(MeteredRefresh::isDatabaseUp))) {
      Gauge.builder("retag.registered", () -> executor.isRegistered() ? 1 : 0)
          .description("1 when an admin accepted the latest heartbeat")
          .register(registry);
      openLogAndServe(executor, settings);
    }
  }

  private static RefreshJobHandler createHandler(HostedJob job, Refresh refresh) {
    return new RefreshJobHandler(job.getInitialSettings().handlerName(), refresh);
  }

  /** Opens the log file after the port is bound, so no other process uses the same file name. */
  private static void openLogAndServe(XxlExecutor executor, ExecutorSettings settings)
      throws InterruptedException {
    LogFile.open(settings);
    executor.serve();
  }
}
