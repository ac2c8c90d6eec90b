package io.retag.application.pipeline;

import io.retag.application.concurrent.TaskScope;
import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.Scheduler;
import io.retag.application.settings.RunSettings;
import io.retag.application.throttle.DatabaseLoadWatcher;
import io.retag.application.throttle.Throttle;
import io.retag.application.throttle.WriteRateLimiter;
import java.util.function.Consumer;

public record PipelineContextFactory(
    RunSettings settings,
    MemoryBudget memory,
    TaskScopeFactory scopes,
    DatabaseMonitor monitor,
    WriteRateLimiter rateLimiter) {
  public PipelineContext open(Consumer<String> log) {
    Scheduler scheduler = scopes.scheduler();
    DatabaseLoadWatcher load =
        new DatabaseLoadWatcher(monitor, settings.maxThreadsRunning(), scheduler);
    load.poll();
    TaskScope scope = scopes.open();
    // On its own thread, so that an unresponsive server blocks nothing else.
    scope.startRepeating("load-watcher", DatabaseLoadWatcher.POLL_INTERVAL, load::poll);
    return new PipelineContext(
        settings, scheduler, scope, memory, new Throttle(load, rateLimiter, scheduler, log), log);
  }
}
