package io.retag.application.pipeline;

import io.retag.application.settings.RunSettings;
import java.util.List;

/** The heap that a process's jobs may use together. */
public record MemoryLimit(long bytes) {
  /**
   * Returns the least {@code run.max_memory} that is set, or else {@code defaultBytes}, within the
   * heap.
   */
  public static MemoryLimit of(List<RunSettings> jobs, long defaultBytes) {
    long bytes =
        jobs.stream()
            .mapToLong(RunSettings::maxMemoryBytes)
            .filter(limit -> limit > 0)
            .min()
            .orElse(defaultBytes);
    return new MemoryLimit(Math.min(bytes, Runtime.getRuntime().maxMemory()));
  }
}
