package io.retag.wiring;

import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.settings.ExecutorId;
import io.retag.application.settings.Settings;
import io.retag.config.ConfigFile;
import io.retag.config.ConfigSource;
import io.retag.domain.mistake.Mistakes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The jobs of a long-lived process, which share one memory budget. */
public record HostedJobs(List<HostedJob> jobs) implements AutoCloseable {
  /**
   * Validates every file, and opens no connection.
   *
   * @param defaultMemoryBytes applies unless a file sets {@code run.max_memory}
   */
  public static HostedJobs load(List<ConfigSource> sources, long defaultMemoryBytes) {
    List<Settings> settings = sources.stream().map(ConfigFile::load).toList();
    MemoryBudget memory =
        MemoryBudget.createShared(
            settings.stream().map(Settings::run).toList(), defaultMemoryBytes);
    ExecutorId executor = SpringJobContext.createExecutorId();
    requireDistinct(settings, "job", job -> job.job().job());
    return new HostedJobs(
        IntStream.range(0, sources.size())
            .mapToObj(index ->
                new HostedJob(
                    sources.get(index),
                    settings.get(index),
                    loaded -> new SpringJobContext(loaded, executor, memory)))
            .toList());
  }

  public void requireDistinctHandlers() {
    requireDistinct(
        jobs.stream().map(HostedJob::getInitialSettings).toList(),
        "xxl.job.handler",
        Settings::handlerName);
  }

  private static void requireDistinct(
      List<Settings> jobs, String key, Function<Settings, String> getter) {
    Set<String> seen = new HashSet<>();
    for (Settings job : jobs) {
      if (!seen.add(getter.apply(job))) {
        throw job.locations()
            .locate(
                new Mistakes(
                    key,
                    "two files have %s \"%s\". Give each its own %1$s."
                        .formatted(key, getter.apply(job))));
      }
    }
  }

  @Override
  public void close() {
    jobs.forEach(HostedJob::close);
  }
}
