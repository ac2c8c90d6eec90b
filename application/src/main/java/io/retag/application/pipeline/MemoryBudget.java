package io.retag.application.pipeline;

import io.retag.application.settings.RunSettings;
import io.retag.domain.feature.FeatureAggregator;
import java.util.List;

/**
 * The heap available to aggregators. Every scan and batch holds a {@link Reservation} for its
 * aggregators. Thread-safe, and independent of any job, so pipelines can share one.
 */
public final class MemoryBudget {
  private static final long RESERVED_BYTES = 40 << 20;
  private static final long RESERVED_BYTES_PER_WORKER = 12 << 20;
  private static final long MIN_BYTES_PER_WORKER = 1 << 20;
  private static final long MIN_BYTES = 8 << 20;
  private static final long KEY_BYTES = 12;

  /** A tag's stored and new values, when no other user shares them. */
  private static final long TAG_BYTES = 96;

  /** The collector copies a batch's tags for as long as the batch lasts. */
  private static final long MAX_BATCH_TAG_BYTES = 48 << 20;

  /** Usually holds a whole statement's rows, so that a failed statement can be retried. */
  private static final int MAX_SCAN_CHUNK_BYTES = 6 << 20;

  /** Keeps one user's values within the index range of an array. */
  private static final long MAX_USER_BYTES = 8L << 30;

  private final long maxBytes;
  private final long workerBytes;
  private long reservedBytes;

  public MemoryBudget(long maxBytes) {
    this(maxBytes, RESERVED_BYTES_PER_WORKER);
  }

  private MemoryBudget(long maxBytes, long workerBytes) {
    this.workerBytes = workerBytes;
    this.maxBytes = maxBytes;
  }

  /** Leaves memory for the process itself, each worker's batch, and the garbage collector. */
  public static MemoryBudget within(MemoryLimit limit, int workerCount) {
    long workerBytes =
        Math.clamp(
            (limit.bytes() - RESERVED_BYTES - MIN_BYTES) / workerCount,
            MIN_BYTES_PER_WORKER,
            RESERVED_BYTES_PER_WORKER);
    long availableBytes = limit.bytes() - RESERVED_BYTES - workerCount * workerBytes;
    return new MemoryBudget(Math.max(MIN_BYTES, availableBytes / 3 * 2), workerBytes);
  }

  /** Returns one budget for all of {@code jobs}. */
  public static MemoryBudget createShared(List<RunSettings> jobs, long defaultBytes) {
    return within(
        MemoryLimit.of(jobs, defaultBytes), jobs.stream().mapToInt(RunSettings::workerCount).sum());
  }

  public long getMaxBytes() {
    return maxBytes;
  }

  /**
   * What batches may reserve beyond {@link #getMaxBytes}, so that a scan's users can always be
   * processed.
   */
  long getBatchHeadroomBytes() {
    return maxBytes / 4;
  }

  /** A user whose distinct values exceed this size is rejected. */
  long getMaxUserBytes() {
    return Math.min(MAX_USER_BYTES, maxBytes / 4 * 3);
  }

  int getScanChunkBytes(int workerCount) {
    return (int) Math.min(MAX_SCAN_CHUNK_BYTES, maxBytes / 4 / Math.max(4, workerCount));
  }

  /** The number of users whose tags one worker can hold, beside the aggregators. */
  int getMaxUsersPerBatch(int workerCount, int tagCount) {
    long bytes = workerBytes + maxBytes / 4 / workerCount;
    return (int) (Math.min(MAX_BATCH_TAG_BYTES, bytes) / (TAG_BYTES * (tagCount + 1)));
  }

  /**
   * The number of users whose aggregators for {@code sources} fit the budget, estimated before any
   * row is read.
   */
  public long getMaxUsersPerScan(List<SourceReadPlan> sources) {
    return Math.max(1, maxBytes / estimateBytesPerUser(sources));
  }

  static long estimateBytesPerUser(List<SourceReadPlan> sources) {
    return KEY_BYTES
        + sources.stream()
            .mapToLong(source -> FeatureAggregator.estimateBytesPerUser(source.projection()))
            .sum();
  }

  /** The bytes that a scan can reserve now. */
  synchronized long getAvailableBytes() {
    return Math.max(0, maxBytes - reservedBytes);
  }

  Reservation openScanReservation() {
    return new Reservation(maxBytes);
  }

  public Reservation openBatchReservation() {
    return new Reservation(maxBytes + getBatchHeadroomBytes());
  }

  /** A part of the budget, initially empty. Closing it releases all of it. */
  public final class Reservation implements AutoCloseable {
    private final long maxTotalBytes;
    private long bytes;

    private Reservation(long maxTotalBytes) {
      this.maxTotalBytes = maxTotalBytes;
    }

    /** Grows to at least {@code requiredBytes}, or returns false and stays unchanged. */
    public boolean tryReserve(long requiredBytes) {
      synchronized (MemoryBudget.this) {
        if (requiredBytes > bytes && reservedBytes + requiredBytes - bytes > maxTotalBytes) {
          return false;
        }
        resize(Math.max(bytes, requiredBytes));
        return true;
      }
    }

    /** Grows by all of {@link #getAvailableBytes}, and returns the new size. */
    long reserveAvailable() {
      synchronized (MemoryBudget.this) {
        resize(bytes + getAvailableBytes());
        return bytes;
      }
    }

    /** Releases what exceeds {@code retainedBytes}. */
    void releaseAbove(long retainedBytes) {
      synchronized (MemoryBudget.this) {
        resize(Math.min(bytes, retainedBytes));
      }
    }

    private void resize(long newBytes) {
      reservedBytes += newBytes - bytes;
      bytes = newBytes;
    }

    @Override
    public void close() {
      releaseAbove(0);
    }
  }
}
