package io.retag.application.port;

import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.Source;
import io.retag.domain.value.VectorType;
import java.util.List;
import java.util.Optional;

/**
 * A source, bound to its tables and an as-of date. It delivers only rows before that date, unless
 * their time is overwritten in place: such a row is delivered with age 0.
 */
public interface EventSource {
  /**
   * The most rows that a statement of a join returns before its result is known to be complete. The
   * chunk of such a source holds more, and has no text limit, so that only the source drains it.
   */
  int MAX_JOIN_STEP_ROWS = 32_000;

  /** How well the tables' indexes serve one projection. */
  enum Indexing {
    /** The rows come from the event cache, by block of users. */
    CACHED,
    /** An index starts with the key and holds every column. */
    COVERING,
    /** An index starts with the key, but each row costs a look-up. */
    PARTIAL,
    /** A view that takes a range of keys well, and cannot be walked in short statements. */
    RANGES_ONLY,
    NONE
  }

  /** One scan of the tables, shared by any number of threads. */
  interface Scan {
    /** Reads and drains one more short statement; false when none is left. */
    boolean readNext(EventChunk rows);
  }

  Source getSource();

  List<String> getTables();

  VectorType getType(SourceProjection.Input input);

  Indexing getIndexing(SourceProjection projection);

  /**
   * The statements that would give every table a covering index, and every joined table an index.
   */
  List<String> suggestIndexes(SourceProjection projection);

  /** Reads and drains the rows of {@code users}, and possibly of others, by index. */
  void read(SourceProjection projection, UserKeyIndex users, EventChunk rows);

  /** The scan may also deliver rows outside {@code users}. */
  Scan startScan(SourceProjection projection, KeyRange users);

  List<String> findEmptyTables();

  boolean hasEventWithin(int days);

  /**
   * Counts the rows without a valid time that a feature would use, among the first {@code rows}.
   */
  long countUntimedRows(int rows);

  /**
   * Evaluates the features on sampled rows, and returns advice on results that may surprise.
   *
   * @throws PermanentFailure if a sampled row would fail a run
   */
  List<Mistake> reviewSample(SourceProjection projection);

  /** Returns a column that {@code feature} reads and that a write to the target changes. */
  Optional<String> findWrittenColumn(Feature feature, String targetTable, String targetColumn);
}
