package io.retag.mysql.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.domain.target.StoredTags;
import io.retag.domain.value.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.Named;

/** Parses a row's JSON: owned keys as values, foreign members as positions in the text. */
final class TagJsonParser {
  /** A member's position in the text; {@code end} is exclusive. */
  record Span(int start, int end) {}

  private static final JsonFactory JSON =
      JsonFactory.builder().disable(TokenStreamFactory.Feature.CHARSET_DETECTION).build();

  /** No tag value has a greater exponent, and expanding one could take unbounded time. */
  private static final int MAX_EXPONENT = 400;

  private final int ownedKeyCount;
  private final PropertyNameMatcher ownedKeyMatcher;

  /** Interns frequent strings across the cached parsed rows. */
  private final Map<String, String> internedStrings = new ConcurrentHashMap<>();

  TagJsonParser(List<String> ownedKeys) {
    ownedKeyCount = ownedKeys.size();
    ownedKeyMatcher =
        JSON.constructNameMatcher(ownedKeys.stream().map(Named::fromString).toList(), false);
  }

  /** The checksum of the result is MySQL's {@code CRC32} of {@code utf8}. */
  StoredTags parse(ByteBuffer utf8) {
    @Nullable Object[] values = new Object[ownedKeyCount];
    int length = utf8.remaining();
    int offset = utf8.arrayOffset() + utf8.position();
    String rejectionReason =
        readDocument(
            JSON.createParser(ObjectReadContext.empty(), utf8.array(), offset, length),
            parser -> {
              for (int key;
                  (key = parser.nextNameMatch(ownedKeyMatcher))
                      != PropertyNameMatcher.MATCH_END_OBJECT;
                  parser.skipChildren()) {
                parser.nextToken();
                if (key >= 0) {
                  // Parsers resolve duplicate keys differently, so a duplicate never equals a tag
                  // value.
                  values[key] =
                      values[key] == null
                          ? readValue(parser, utf8, true)
                          : new StoredTags.UnsupportedValue("(repeated)");
                }
              }
            });
    if (rejectionReason == null) {
      CRC32 checksum = new CRC32();
      checksum.update(utf8);
      return new StoredTags(values, length, checksum.getValue());
    }
    return rejectionReason.equals(StoredTags.NOT_AN_OBJECT.getRejectionReason())
        ? StoredTags.NOT_AN_OBJECT
        : StoredTags.ofUnreadable(rejectionReason);
  }

  /**
   * Returns the reason why {@code text} cannot be patched, or null. An unmodified key counts as
   * foreign.
   */
  @Nullable String findForeignMembers(
      String text, IntPredicate isUnmodified, Consumer<Span> consumer) {
    return readDocument(
        JSON.createParser(ObjectReadContext.empty(), text.toCharArray()),
        parser -> {
          for (parser.nextToken(); parser.currentToken() == JsonToken.PROPERTY_NAME; ) {
            int key = ownedKeyMatcher.matchName(parser.currentName());
            boolean foreign = key < 0 || isUnmodified.test(key);
            int start = getTokenOffset(parser);
            parser.nextToken();
            boolean last = parser.skipChildren().nextToken() != JsonToken.PROPERTY_NAME;
            int next = getTokenOffset(parser);
            if (foreign) {
              consumer.accept(trimSpan(text, start, last ? next : text.lastIndexOf(',', next)));
            }
          }
        });
  }

  /**
   * Returns the reason why {@code text} cannot be patched, or null. Empty text, JSON's null and an
   * empty array, which is how PHP writes an empty map, count as an object with no members.
   */
  private static @Nullable String readDocument(
      JsonParser parser, Consumer<JsonParser> memberReader) {
    JsonToken first = null;
    try (parser) {
      first = parser.nextToken();
      if (first == JsonToken.START_OBJECT) {
        memberReader.accept(parser);
      }
      boolean isObject =
          first == null
              || first == JsonToken.VALUE_NULL
              || first == JsonToken.START_OBJECT
              || (first == JsonToken.START_ARRAY && parser.nextToken() == JsonToken.END_ARRAY);
      if (isObject && parser.nextToken() == null) {
        return null;
      }
    } catch (JacksonException e) {
      if (e instanceof StreamConstraintsException && first == JsonToken.START_OBJECT) {
        return "the stored JSON object exceeds a limit of the parser: "
            + e.getOriginalMessage().replaceAll(", from `.*`", "");
      }
    }
    return StoredTags.NOT_AN_OBJECT.getRejectionReason();
  }

  private static Span trimSpan(String text, int start, int end) {
    int trimmedEnd = end;
    while (text.charAt(trimmedEnd - 1) <= ' ') {
      trimmedEnd--;
    }
    return new Span(start, trimmedEnd);
  }

  private static int getTokenOffset(JsonParser parser) {
    return (int) parser.currentTokenLocation().getCharOffset();
  }

  private Object readValue(JsonParser parser, ByteBuffer utf8, boolean mayBeArray) {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_STRING) {
      String text = parser.getString();
      return internedStrings.size() < 10_000 && text.length() <= 64
          ? internedStrings.computeIfAbsent(text, first -> first)
          : text;
    } else if (token.isBoolean()) {
      return token == JsonToken.VALUE_TRUE;
    } else if (token.isNumeric()) {
      return readNumber(parser);
    } else if (token == JsonToken.START_ARRAY && mayBeArray) {
      List<Object> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(readValue(parser, utf8, false));
      }
      return items;
    }
    if (token == JsonToken.VALUE_NULL) {
      return new StoredTags.UnsupportedValue("null");
    }
    int start = (int) parser.currentTokenLocation().getByteOffset();
    int end = (int) parser.skipChildren().currentTokenLocation().getByteOffset() + 1;
    return new StoredTags.UnsupportedValue(
        UTF_8.decode(utf8.slice(utf8.position() + start, end - start)).toString());
  }

  private static Object readNumber(JsonParser parser) {
    try {
      BigDecimal number =
          new BigDecimal(
              parser.getStringCharacters(), parser.getStringOffset(), parser.getStringLength());
      if (Math.abs((long) number.scale()) <= MAX_EXPONENT) {
        return Values.toStoredForm(number);
      }
    } catch (NumberFormatException e) {
      // The exponent does not fit an int.
    }
    return new StoredTags.UnsupportedValue("(a number out of range)");
  }
}
