package io.retag.mysql.target;

import io.retag.domain.target.Patch;
import io.retag.mysql.catalog.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Replaces the owned members of a JSON object that is stored as text. */
record JsonTextMerger(Column column, TagJsonSerializer serializer, TagJsonParser parser)
    implements TextPatcher.Merger {
  @Override
  public @Nullable RowChange merge(
      Patch patch, TextPatcher.LockedRow row, Consumer<String> rejector) {
    String text = row.text();
    List<TagJsonParser.Span> foreignMembers = new ArrayList<>();
    String reason = parser.findForeignMembers(text, patch::isUnmodified, foreignMembers::add);
    if (reason != null) {
      rejector.accept(reason);
    } else if (!row.lossy() || foreignMembers.isEmpty()) {
      return RowChange.of(
          patch,
          serializer.formatDocument(
              foreignMembers.stream()
                  .map(span -> text.substring(span.start(), span.end()))
                  .toList(),
              patch));
    } else if (row.characterCount() == text.codePointCount(0, text.length())) {
      return spliceOnServer(patch, text, foreignMembers);
    } else {
      rejector.accept(
          "the stored value has bytes that are invalid in its character set, " + column.charset());
    }
    return null;
  }

  /** Copies the foreign members by character position, so that their bytes are never converted. */
  private RowChange spliceOnServer(
      Patch patch, String text, List<TagJsonParser.Span> foreignMembers) {
    StringJoiner sql = new StringJoiner(", ',', ", "CONCAT('{', ", ", ?)");
    for (int index = 0; index < foreignMembers.size(); index++) {
      int start = foreignMembers.get(index).start();
      // Adjacent members are one substring, which keeps the statement short.
      while (index + 1 < foreignMembers.size()
          && text.substring(foreignMembers.get(index).end(), foreignMembers.get(index + 1).start())
              .strip()
              .equals(",")) {
        index++;
      }
      sql.add(
          "SUBSTRING(%s, %s, %s)"
              .formatted(
                  column.toSql(),
                  text.codePointCount(0, start) + 1,
                  text.codePointCount(start, foreignMembers.get(index).end())));
    }
    String tags = serializer.formatDocument(List.of(), patch);
    return new RowChange(
        patch, sql.toString(), List.of(tags.equals("{}") ? "}" : "," + tags.substring(1)));
  }
}
