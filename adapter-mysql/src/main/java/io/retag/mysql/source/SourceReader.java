package io.retag.mysql.source;

import com.mysql.cj.result.Row;
import io.retag.application.port.EventSource;
import io.retag.application.port.Failure;
import io.retag.domain.feature.EventChunk;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKeyIndex;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.Session;
import io.retag.mysql.key.AsciiKeyHasher;
import io.retag.mysql.key.KeyColumn;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a source's rows, by index or by scan. */
final class SourceReader {
  /** A scan with at most this many statements is short enough for one thread. */
  private static final int MAX_SHORT_SCAN_STATEMENTS = 32;

  /** A statement that lacks only its last condition. {@code byKey} if it finds rows by user key. */
  private record ReadTemplate(
      SourceTable table, SourceProjection projection, String hint, boolean byKey, String select) {
    ReadTemplate(SourceTable table, SourceProjection projection, String hint, boolean byKey) {
      this(table, projection, hint, byKey, table.formatSelect(projection, hint));
    }
  }

  private record ReadStatement(ReadTemplate template, String condition) {}

  private final AsOfSession session;

  private final List<SourceTable> tables;
  private final boolean orderByInstant;
  private final @Nullable JoinReader joinReader;
  private final Map<SourceProjection, List<ReadTemplate>> templatesByProjection =
      new ConcurrentHashMap<>();

  /** Once set, the server weighs every key, so that no later statement is repeated. */
  private volatile boolean asciiHasherDisabled;

  /** {@code joinedTables} are those that the source's join names. */
  SourceReader(AsOfSession session, List<SourceTable> tables, List<Table> joinedTables) {
    List<JoinedTable> joins = tables.getFirst().joins();
    this.joinReader = joins.isEmpty() ? null : new JoinReader(session, joinedTables, joins);
    this.session = session;

    this.tables = tables;
    this.orderByInstant =
        tables.stream()
            .map(SourceTable::time)
            .anyMatch(time -> time != null && !time.isAlreadyLocal());
  }

  void read(SourceProjection projection, UserKeyIndex users, EventChunk rows) {
    List<ReadTemplate> templates =
        templatesByProjection.computeIfAbsent(
            projection,
            _ ->
                tables.stream()
                    .map(table ->
                        new ReadTemplate(
                            table,
                            projection,
                            table.getKeyIndexHint(projection),
                            table.table().isView() || !table.findKeyIndexes().isEmpty()))
                    .toList());
    long maxListBytes = session.getExecutor().getMetadata().maxAllowedPacket() / 2;
    streamRows(
        templates.stream()
            .flatMap(template ->
                template.table.keyColumn().formatLookups(users, maxListBytes).stream()
                    .map(condition -> new ReadStatement(template, condition)))
            .toList(),
        rows);
  }

  EventSource.Scan startScan(SourceProjection projection, KeyRange keyRange) {
    Iterator<List<ReadStatement>> steps = planScan(projection, keyRange);
    return rows -> {
      List<ReadStatement> step;
      synchronized (steps) {
        step = steps.hasNext() ? steps.next() : List.of();
      }
      if (!step.isEmpty()) {
        streamRows(step, rows);
      }
      return !step.isEmpty();
    };
  }

  /** Reads the rows that meet {@code condition}, in the order of the primary key. */
  void readPrimaryRange(
      SourceTable table, SourceProjection projection, String condition, EventChunk rows) {
    // The ASCII hasher defers other keys to a second statement.
    asciiHasherDisabled = true;
    streamRows(
        List.of(
            new ReadStatement(
                new ReadTemplate(table, projection, " FORCE INDEX (PRIMARY)", false), condition)),
        rows);
  }

  /** Whether {@link EventChunk#getTime} is an instant, and not a local time. */
  boolean ordersByInstant() {
    return orderByInstant;
  }

  /**
   * Each step is one snapshot. An archiver moves rows between tables, which only a single snapshot
   * counts once, so several tables are one step unless they are large, numbered partitions.
   */
  private Iterator<List<ReadStatement>> planScan(SourceProjection projection, KeyRange keyRange) {
    if (tables.size() == 1) {
      return splitTable(tables.getFirst(), projection, keyRange).map(List::of).iterator();
    }
    List<ReadStatement> statements =
        tables.stream().flatMap(table -> splitTable(table, projection, keyRange)).toList();
    boolean partitioned =
        tables.stream()
                .map(table -> table.table().name().replaceAll("\\d+", "0"))
                .distinct()
                .count()
            == 1;
    return partitioned && statements.size() > MAX_SHORT_SCAN_STATEMENTS
        ? statements.stream().map(List::of).iterator()
        : List.of(statements).iterator();
  }

  private Stream<ReadStatement> splitTable(
      SourceTable table, SourceProjection projection, KeyRange keyRange) {
    // The steps of several tables are planned before any is read.
    TableSplitter splitter =
        TableSplitter.of(
            table.from(),
            session,
            joinReader != null && tables.size() == 1
                ? joinReader::getRowsPerTransaction
                : () -> TableSplitter.ROWS_PER_STEP);
    boolean unsplit = splitter.getIndexHint().isEmpty() && !table.table().isView();
    // Without a primary key, only the user key's index can divide a join into steps.
    boolean byKey = unsplit && joinReader != null && !table.findKeyIndexes().isEmpty();
    String hint =
        byKey
            ? table.getKeyIndexHint(projection)
            : unsplit ? " USE INDEX ()" : splitter.getIndexHint();
    ReadTemplate template = new ReadTemplate(table, projection, hint, byKey);
    String keyCondition =
        keyRange.equals(KeyRange.ALL) && !byKey
            ? ""
            : " AND " + table.keyColumn().formatRangeCondition(keyRange);
    return splitter
        .streamConditions()
        .map(condition -> new ReadStatement(template, condition + keyCondition));
  }

  private void streamRows(List<ReadStatement> statements, EventChunk rows) {
    if (joinReader != null) {
      streamJoinedRows(joinReader, statements, rows);
      return;
    }
    long drainedRowCount = rows.getDrainedRowCount();
    Deque<ReadStatement> started = new ArrayDeque<>();
    List<ReadStatement> withWarnings;
    try {
      withWarnings =
          session.readWatched(
              statements.stream()
                  .map(statement -> statement.template.table.table())
                  .distinct()
                  .toList(),
              () -> rows.getDrainedRowCount() == drainedRowCount,
              s -> {
                rows.discard();
                List<ReadStatement> warned = new ArrayList<>();
                for (ReadStatement statement : statements) {
                  started.push(statement);
                  if (streamStatement(statement, s, rows)) {
                    warned.add(statement);
                  }
                }
                return warned;
              });
    } catch (Failure e) {
      throw started.isEmpty() ? e : createDiagnoser(started.getFirst()).attributeFailure(e);
    }
    withWarnings.forEach(statement -> createDiagnoser(statement).rejectTruncation());
    rows.drain();
  }

  /** Returns whether MySQL warned about a value. */
  private boolean streamStatement(ReadStatement statement, Session s, EventChunk rows)
      throws SQLException {
    ReadTemplate template = statement.template;
    SourceTable table = template.table;
    KeyColumn key = table.keyColumn();
    AsciiKeyHasher hasher = asciiHasherDisabled ? null : key.createAsciiHasher();
    String select =
        hasher == null
            ? template.select
            : table.formatSelect(key.formatColumn(), template.projection, template.hint);
    s.stream(
        select + statement.condition,
        new RowReader(
            table, hasher == null ? key : hasher, template.projection, orderByInstant, rows));
    boolean warned =
        table.evaluatesExpressions(template.projection)
            && !EvaluationErrors.readWarnings(s).isEmpty();
    if (hasher != null && hasher.hasSkippedKeys()) {
      asciiHasherDisabled = true;
      s.stream(
          template.select
              + statement.condition
              + " AND "
              + AsciiKeyHasher.formatSkippedCondition(key.formatColumn()),
          new RowReader(table, key, template.projection, orderByInstant, rows));
    }
    return warned;
  }

  private void streamJoinedRows(
      JoinReader reader, List<ReadStatement> statements, EventChunk rows) {
    List<ReadStatement> withWarnings = new ArrayList<>();
    reader.read(
        statements.stream()
            .map(statement ->
                new JoinReader.Range(
                    createJoinQuery(statement.template, rows, withWarnings), statement.condition))
            .toList());
    withWarnings.forEach(statement -> createDiagnoser(statement).rejectTruncation());
  }

  private JoinReader.Query createJoinQuery(
      ReadTemplate template, EventChunk rows, List<ReadStatement> withWarnings) {
    SourceTable table = template.table;
    RowReader rowReader =
        new RowReader(table, table.keyColumn(), template.projection, orderByInstant, rows);
    return new JoinReader.Query(
        table.table(),
        template.select,
        template.hint,
        Keyset.list(table.from(), template.byKey ? table.key() : null),
        new JoinReader.RowBuffer() {
          @Override
          public int add(Row row) {
            return rowReader.readRow(row);
          }

          @Override
          public void flush() {
            rows.drain();
          }

          @Override
          public void discard() {
            rows.discard();
          }

          @Override
          public void inspectStep(Session s, String condition) throws SQLException {
            if (!EvaluationErrors.readWarnings(s).isEmpty()) {
              withWarnings.add(new ReadStatement(template, condition));
            }
          }

          @Override
          public Failure attributeFailure(Failure failure, String condition) {
            return createDiagnoser(new ReadStatement(template, condition))
                .attributeFailure(failure);
          }
        });
  }

  private EvaluationDiagnoser createDiagnoser(ReadStatement statement) {
    ReadTemplate template = statement.template;
    return new EvaluationDiagnoser(
        session,
        template.table,
        template.projection,
        template.hint,
        template.table.formatWindowClause(template.projection) + statement.condition);
  }
}
