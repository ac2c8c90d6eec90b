package io.retag.mysql.target;

import io.retag.domain.target.Patch;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** Writes a patch's tags as JSON. */
final class TagJsonSerializer {
  private static final BigDecimal MIN_64_BIT = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal MAX_64_BIT = new BigDecimal(Long.toUnsignedString(-1));

  private final List<String> names;
  private final boolean isJsonColumn;

  /** Characters from this one up are escaped, as the column's character set may lack them. */
  private final char firstEscaped;

  private static final TagJsonSerializer UNICODE = new TagJsonSerializer(List.of(), "");

  /** {@code charset} is that of a text column, and empty for a JSON column. */
  TagJsonSerializer(List<String> ownedKeys, String charset) {
    isJsonColumn = charset.isEmpty();
    firstEscaped =
        switch (charset) {
          case "", "utf8mb4" -> Character.MAX_VALUE;
          case "utf8", "utf8mb3" -> Character.MIN_SURROGATE;
          default -> 0x7F;
        };
    names =
        ownedKeys.stream().map(key -> appendQuoted(key, new StringBuilder()).toString()).toList();
  }

  /** Returns the changed keys, with null for those to remove. */
  RowChange toMergePatch(Patch patch) {
    return toRowChange(patch, formatObject(List.of(), patch, patch::isChanged));
  }

  /** Returns an object of every non-null tag. */
  RowChange toDocument(Patch patch) {
    return toRowChange(patch, formatDocument(List.of(), patch));
  }

  /** Returns {@code foreignMembers} followed by every non-null tag. */
  String formatDocument(List<String> foreignMembers, Patch patch) {
    return formatObject(
        foreignMembers, patch, key -> patch.getNewValue(key) != null && !patch.isUnmodified(key));
  }

  /** MySQL parses an integer beyond 64 bits in JSON text as a double, but keeps a SQL DECIMAL. */
  private RowChange toRowChange(Patch patch, String json) {
    List<String> parameters = new ArrayList<>();
    String assignments = "";
    for (int key = 0; isJsonColumn && key < names.size(); key++) {
      Object value = patch.getNewValue(key);
      if (value instanceof List<?> items) {
        for (int index = 0; index < items.size(); index++) {
          if (isWideInteger(items.get(index))) {
            parameters.add(getPath(key) + "[" + index + "]");
            assignments += ", ?, " + items.get(index);
          }
        }
      } else if (isWideInteger(value)) {
        parameters.add(getPath(key));
        assignments += ", ?, " + value;
      }
    }
    if (parameters.isEmpty()) {
      return RowChange.of(patch, json);
    }
    parameters.addFirst(json);
    return new RowChange(patch, "JSON_SET(?" + assignments + ")", parameters);
  }

  private static boolean isWideInteger(@Nullable Object value) {
    return value instanceof BigDecimal number
        && number.scale() == 0
        && number.precision() > 18
        && (number.compareTo(MIN_64_BIT) < 0 || number.compareTo(MAX_64_BIT) > 0);
  }

  static String formatValue(Object value) {
    StringBuilder json = new StringBuilder();
    UNICODE.appendValue(value, json);
    return json.toString();
  }

  String getPath(int key) {
    return "$." + names.get(key);
  }

  private String formatObject(List<String> foreignMembers, Patch patch, IntPredicate included) {
    StringBuilder json =
        new StringBuilder(128).append('{').append(String.join(",", foreignMembers));
    for (int key = 0; key < names.size(); key++) {
      if (included.test(key)) {
        appendValue(
            patch.getNewValue(key),
            json.append(json.length() > 1 ? "," : "").append(names.get(key)).append(':'));
      }
    }
    return json.append('}').toString();
  }

  private void appendValue(@Nullable Object value, StringBuilder json) {
    if (value instanceof String text) {
      appendQuoted(text, json);
    } else if (value instanceof List<?> items) {
      json.append('[');
      for (int i = 0; i < items.size(); i++) {
        appendValue(items.get(i), json.append(i > 0 ? "," : ""));
      }
      json.append(']');
    } else {
      json.append(value);
    }
  }

  private StringBuilder appendQuoted(String text, StringBuilder json) {
    int start = json.append('"').length();
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    for (int index = json.length() - 1;
        index >= start && firstEscaped < Character.MAX_VALUE;
        index--) {
      if (json.charAt(index) >= firstEscaped) {
        json.replace(index, index + 1, "\\u" + HexFormat.of().toHexDigits(json.charAt(index)));
      }
    }
    return json.append('"');
  }
}
