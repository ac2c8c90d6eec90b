package io.retag.spring;

import io.retag.application.run.Refresh;
import io.retag.domain.mistake.Mistakes;
import io.retag.wiring.HostedJob;
import io.retag.wiring.HostedJobs;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;

/**
 * The host's jobs. They stop as soon as its context starts to close, before its schedulers wait for
 * their tasks.
 */
final class EmbeddedJobs implements ApplicationListener<ContextClosedEvent>, AutoCloseable {
  interface Decorator {
    Refresh decorate(HostedJob job, HostedJobs jobs);
  }

  private final ApplicationContext context;
  private final HostedJobs jobs;
  private final Map<String, Refresh> refreshByJob = new LinkedHashMap<>();
  private final Queue<Runnable> closeTasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean closed = new AtomicBoolean();

  EmbeddedJobs(ApplicationContext context, HostedJobs jobs, Decorator decorator) {
    this.context = context;
    this.jobs = jobs;
    jobs.jobs().forEach(job -> refreshByJob.put(job.getName(), decorator.decorate(job, jobs)));
  }

  HostedJobs getJobs() {
    return jobs;
  }

  Refresh getRefresh(String jobName) {
    Refresh refresh = refreshByJob.get(jobName);
    if (refresh == null) {
      throw new Mistakes(
          "no file in retag.config has job \"%s\". Its jobs are %s."
              .formatted(jobName, refreshByJob.keySet()));
    }
    return refresh;
  }

  /** {@code task} runs before the jobs' connections close. */
  void addCloseTask(Runnable task) {
    closeTasks.add(task);
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    // A child context's events arrive too.
    if (event.getApplicationContext().equals(context)) {
      close();
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      closeTasks.forEach(Runnable::run);
      jobs.close();
    }
  }
}
