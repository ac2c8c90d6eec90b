package io.retag.application.pipeline;

import io.retag.application.port.Failure;
import java.util.List;

/** Estimates a scan's bytes per user from the previous scan of the same pipeline. */
final class ScanSizeEstimator {
  /** Each such scan at least quarters the partition size, so a sound estimate needs far fewer. */
  private static final int MAX_FULLY_EVICTED_SCANS = 20;

  private long observedBytesPerUser;
  private int fullyEvictedScanCount;

  synchronized long getBytesPerUser(List<SourceReadPlan> sources) {
    return observedBytesPerUser > 0
        ? observedBytesPerUser
        : MemoryBudget.estimateBytesPerUser(sources);
  }

  synchronized void recordUsage(long bytes, long userCount) {
    observedBytesPerUser = bytes / userCount * 21 / 20 + 1;
    fullyEvictedScanCount = 0;
  }

  /** Records that a scan's last partition, of {@code bytes} and {@code userCount}, did not fit. */
  synchronized void recordFullEviction(long bytes, long userCount) {
    observedBytesPerUser = Math.max(observedBytesPerUser, 2 * bytes / userCount + 1);
    fullyEvictedScanCount++;
  }

  synchronized void requireProgress() {
    if (fullyEvictedScanCount >= MAX_FULLY_EVICTED_SCANS) {
      throw new Failure(
          "%d consecutive scans exceeded the memory budget before finishing any user. Increase -Xmx and any run.max_memory, or lower run.workers, and rerun the command."
              .formatted(fullyEvictedScanCount));
    }
  }
}
