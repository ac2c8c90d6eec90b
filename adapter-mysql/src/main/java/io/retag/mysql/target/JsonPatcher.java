package io.retag.mysql.target;

import static java.util.stream.Collectors.groupingBy;

import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.mysql.connection.ServerMetadata;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Merges on the server, because a text round trip would lose the types of foreign JSON values. */
final class JsonPatcher implements ColumnPatcher {
  private final TargetTable target;
  private final TagJsonSerializer serializer;
  private final boolean hasMergePatch;
  private final String column;

  JsonPatcher(TargetTable target, TagJsonSerializer serializer, ServerMetadata metadata) {
    this.target = target;
    this.serializer = serializer;
    this.hasMergePatch = metadata.version() >= 50722;
    this.column = target.column().toSql();
  }

  /** A checksum in the condition proves the old values, which saves reading them again. */
  @Override
  public boolean isOptimistic(BatchStatementExecutor statements) {
    return target.hasUniqueKey() && statements.canKillWrites() && !statements.needsLockingReads();
  }

  @Override
  public void patch(List<Patch> patches, BatchStatementExecutor statements) throws SQLException {
    // A merge patch would drop each null from a restored value of another writer.
    if (hasMergePatch && patches.stream().noneMatch(Patch::writesUnsupportedValue)) {
      for (List<Patch> group :
          patches.stream().collect(Collectors.partitioningBy(this::wasNull)).values()) {
        statements.sendChanges(
            group.stream().map(serializer::toMergePatch).toList(),
            changes -> {
              String value = target.formatValueByKey(changes);
              sendUpdate(
                  wasNull(group.getFirst())
                      ? value
                      : "JSON_MERGE_PATCH(COALESCE(%s, JSON_OBJECT()), %s)"
                          .formatted(column, value),
                  List.of(),
                  changes,
                  statements);
            });
      }
    } else {
      for (var sameKeys :
          patches.stream().collect(groupingBy(Patch::listWrittenIndexes)).values()) {
        List<String> paths =
            sameKeys.getFirst().listWrittenIndexes().stream().map(serializer::getPath).toList();
        statements.sendChanges(
            sameKeys.stream().map(serializer::toDocument).toList(),
            changes ->
                sendUpdate(
                    "%s(JSON_REMOVE(IF(JSON_TYPE(%s) = 'OBJECT', %2$s, JSON_OBJECT())%s), %s)"
                        .formatted(
                            hasMergePatch ? "JSON_MERGE_PRESERVE" : "JSON_MERGE",
                            column,
                            ", ?".repeat(paths.size()),
                            target.formatValueByKey(changes)),
                    paths,
                    changes,
                    statements));
      }
    }
    statements.recordWritten(target, patches);
  }

  private boolean wasNull(Patch patch) {
    return patch.getStoredChecksum() == StoredTags.NULL_CHECKSUM && target.hasUniqueKey();
  }

  private void sendUpdate(
      String value, List<String> paths, List<RowChange> changes, BatchStatementExecutor statements)
      throws SQLException {
    List<Patch> sent = RowChange.getPatches(changes);
    List<@Nullable String> parameters = new ArrayList<>(paths);
    parameters.addAll(RowChange.getParameters(changes));
    boolean optimistic = isOptimistic(statements);
    // A merge would replace an array or a scalar in a row that was inserted after the locking read.
    String condition =
        optimistic
            ? formatUnchangedCondition(sent)
            : "(%s IS NULL OR JSON_TYPE(%1$s) IN ('OBJECT', 'NULL') OR JSON_LENGTH(%1$s) = 0)"
                .formatted(column);
    String sql =
        "UPDATE %s SET %s = %s WHERE %s AND %s"
            .formatted(
                target.toSql(),
                column,
                value,
                target.formatRowCondition(sent, statements.canKillWrites()),
                condition);
    if (statements.executeWrite(sql, parameters) != sent.size() && optimistic) {
      throw new BatchStatementExecutor.StaleReadException();
    }
  }

  private String formatUnchangedCondition(List<Patch> patches) {
    return patches.stream().allMatch(this::wasNull)
        ? column + " IS NULL"
        : "COALESCE(CRC32(%s), %d) = %s"
            .formatted(
                column,
                StoredTags.NULL_CHECKSUM,
                target.formatByKey(
                    patches, index -> Long.toString(patches.get(index).getStoredChecksum())));
  }
}
