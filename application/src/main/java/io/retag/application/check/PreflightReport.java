package io.retag.application.check;

import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.EventSource;
import io.retag.domain.mistake.Mistake;
import java.util.List;
import java.util.OptionalLong;

/**
 * The result of testing a configuration against its databases. Errors stop a run; advice does not.
 *
 * @param sources how each source that a tag needs will be read; empty if the tables could not be
 *     bound
 */
public record PreflightReport(
    List<Mistake> errors,
    List<Mistake> advice,
    List<SourcePlan> sources,
    List<DatabaseMonitor.ConnectionUsage> connections,
    long changeLogBytes) {
  PreflightReport withChangeLogBytes(long bytes) {
    return new PreflightReport(errors, advice, sources, connections, bytes);
  }

  /**
   * How one source will be read.
   *
   * @param passes scans of its tables per phase, with this process's heap; 0 if it is read by index
   * @param indexAdvice statements that would make it cheaper
   * @param cacheBytes the estimated size of its event cache; empty if it cannot be incremental
   */
  public record SourcePlan(
      String name,
      List<String> tables,
      EventSource.Indexing indexing,
      long passes,
      List<String> indexAdvice,
      OptionalLong cacheBytes) {}

  void addAdvice(String configPath, String message) {
    advice.add(new Mistake(configPath, message));
  }
}
