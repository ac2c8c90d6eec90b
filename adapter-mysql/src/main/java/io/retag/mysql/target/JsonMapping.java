package io.retag.mysql.target;

import com.mysql.cj.result.Row;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.decoding.BytesCache;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A JSON object of every stored tag, in a JSON or text column. */
final class JsonMapping extends UserRowMapping {
  /** Also matches a truncated object, which is still evidence of a JSON column. */
  private static final Pattern OBJECT_PREFIX = Pattern.compile("\\s*\\{\\s*([\"}]|$)");

  private static final StoredTags NULL_DOCUMENT =
      new StoredTags(new Object[0], 0, StoredTags.NULL_CHECKSUM);

  private final TagJsonSerializer serializer;
  private final ColumnPatcher patcher;
  private final BytesCache<StoredTags> cache;

  JsonMapping(TargetTable table, ServerMetadata metadata) {
    super(table);
    TagJsonParser parser = new TagJsonParser(table.definition().getItems());
    serializer = new TagJsonSerializer(table.definition().getItems(), table.column().charset());
    patcher =
        table.column().isText()
            ? new TextPatcher(table, new JsonTextMerger(table.column(), serializer, parser))
            : new JsonPatcher(table, serializer, metadata);
    // Most users share their whole stored value with many others.
    cache =
        new BytesCache<>(
            1 << 15,
            PageBudget.MAX_SHORT_DOCUMENT_LENGTH,
            decoder -> parser.parse(decoder.getBytes()));
  }

  @Override
  public List<ValueFormat> getFormats() {
    return Collections.nCopies(table().definition().values().size(), ValueFormat.JSON);
  }

  @Override
  public List<String> formatSelectList() {
    return List.of(table().column().toSql());
  }

  @Override
  StoredTags decodeRow(ColumnValueDecoder decoder, Row row) {
    return decoder.read(row, 1) == ColumnValueDecoder.Kind.NULL
        ? NULL_DOCUMENT
        : decoder.getCached(cache);
  }

  @Override
  boolean updatesOptimistically(BatchStatementExecutor statements) {
    return patcher.isOptimistic(statements);
  }

  @Override
  void update(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {
    patcher.patch(patches, statements);
  }

  @Override
  RowChange toNewRow(Patch patch) {
    return serializer.toDocument(patch);
  }

  @Override
  public Optional<Mistake> checkContent(SqlExecutor main) {
    return new ColumnContentCheck(main, table(), OBJECT_PREFIX, "JSON", "a JSON object")
        .findError(
            "Name a column that holds JSON objects, or add one: ALTER TABLE %s ADD COLUMN retag_tags JSON; For a list of ids, use list instead of column."
                .formatted(table().table().toSql()));
  }
}
