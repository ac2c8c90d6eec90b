package io.retag.application.pipeline;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.CancelledException;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.application.throttle.Throttle;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.FeatureAggregator;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.ReadCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one worker's batches: a page of users, then each source's rows for that page. */
public final class BatchReader {
  private static final int CHUNK_BYTES = 128 << 10;

  private final ExecutionPlan plan;
  private final long maxUserBytes;

  /** The rows that no batch has reported yet. */
  private ReadCounts readCounts = ReadCounts.NONE;

  public BatchReader(ExecutionPlan plan, MemoryBudget memory) {
    this.plan = plan;
    this.maxUserBytes = memory.getMaxUserBytes();
  }

  /** The first users of a range, with every source read by index. */
  public Batch read(KeyRange range, int limit) {
    return read(range, limit, null, _ -> {});
  }

  /**
   * Reads by index the sources that {@code partition} lacks, and calls {@code afterChunk} from
   * inside those statements.
   */
  Batch read(
      KeyRange remaining,
      int limit,
      @Nullable ScanPartition partition,
      Consumer<AggregatorGroup> afterChunk) {
    UserKey end = partition == null ? null : partition.getEndKey();
    AggregatorGroup scanned = partition == null ? null : partition.getAggregators();
    UserPage page = readPage(end == null ? remaining : remaining.endingBefore(end), limit);
    List<SourceReadPlan> sources =
        plan.sources().stream()
            .filter(source -> scanned == null || !scanned.hasSource(source))
            .toList();
    AggregatorGroup group = new AggregatorGroup(page.members(), sources, maxUserBytes);
    if (page.members().size() > 0) {
      for (SourceReadPlan source : sources) {
        EventChunk chunk = createChunk(source, group, afterChunk);
        source.source().read(source.projection(), page.members(), chunk);
        countRows(source, chunk);
      }
    }
    return createBatch(page, page.resumeKey() == null ? end : page.resumeKey(), group, scanned);
  }

  /** Reads the first user of {@code range}, with a scan for each of {@code scannedSources}. */
  Batch readFirstUser(
      KeyRange range, List<SourceReadPlan> scannedSources, Throttle throttle, Runnable keepAlive) {
    UserPage page = readPage(range, 1);
    AggregatorGroup group = new AggregatorGroup(page.members(), plan.sources(), maxUserBytes);
    if (page.members().size() > 0) {
      for (SourceReadPlan source : plan.sources()) {
        EventChunk chunk = createChunk(source, group, _ -> keepAlive.run());
        if (scannedSources.contains(source)) {
          EventSource.Scan scan =
              source.source().startScan(source.projection(), page.members().getKeyRange());
          while (scan.readNext(chunk)) {
            throttle.awaitRead(keepAlive);
          }
        } else {
          source.source().read(source.projection(), page.members(), chunk);
        }
        countRows(source, chunk);
      }
    }
    return createBatch(page, page.resumeKey(), group, null);
  }

  /** Adds rows of a scan to the next batch's count. */
  void addScannedRowCount(long rowCount) {
    readCounts = readCounts.plus(new ReadCounts(rowCount, 0, 0));
  }

  private void countRows(SourceReadPlan source, EventChunk chunk) {
    long rowCount = chunk.getDrainedRowCount();
    readCounts =
        readCounts.plus(
            source.indexing() == EventSource.Indexing.CACHED
                ? new ReadCounts(0, rowCount, 0)
                : new ReadCounts(rowCount, 0, 0));
  }

  private UserPage readPage(KeyRange range, int limit) {
    UserTable table = plan.tables().users();
    return requireProgress(
        range,
        plan.readsStoredTags() ? table.readPage(range, limit) : table.readKeys(range, limit));
  }

  /** Returns {@code page}, unless the page after it would start no later. */
  static UserPage requireProgress(KeyRange range, UserPage page) {
    if (page.resumeKey() != null
        && range.from() != null
        && (page.resumeKey().equals(range.from())
            || UserKey.INTEGER_ORDER.compare(page.resumeKey(), range.from()) < 0)) {
      throw new Failure(
          "the user cursor does not advance: the page of range %s resumes at key %s. Check the index on the users' key with CHECK TABLE."
              .formatted(range, page.resumeKey()));
    }
    return page;
  }

  private static EventChunk createChunk(
      SourceReadPlan source, AggregatorGroup group, Consumer<AggregatorGroup> afterChunk) {
    return source.createChunk(
        CHUNK_BYTES,
        rows -> {
          CancelledException.throwIfInterrupted();
          group.add(source, rows, 0, rows.size());
          afterChunk.accept(group);
        });
  }

  private Batch createBatch(
      UserPage page,
      @Nullable UserKey resumeKey,
      AggregatorGroup group,
      @Nullable AggregatorGroup scanned) {
    Map<Long, String> rejectionReasons = new HashMap<>(group.getRejectionReasons());
    if (scanned != null) {
      rejectionReasons.putAll(scanned.getRejectionReasons());
    }
    FeatureAggregator[] aggregators =
        plan.sources().stream()
            .map(source ->
                (group.hasSource(source) ? group : requireNonNull(scanned)).getAggregator(source))
            .toArray(FeatureAggregator[]::new);
    Batch batch = new Batch(plan, page, resumeKey, aggregators, readCounts, rejectionReasons);
    readCounts = ReadCounts.NONE;
    return batch;
  }
}
