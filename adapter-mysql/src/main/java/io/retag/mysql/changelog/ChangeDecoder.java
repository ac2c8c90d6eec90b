package io.retag.mysql.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.Failure;
import io.retag.domain.changelog.DeletedRows;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyCodec;
import io.retag.domain.target.StoredTags;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The inverse of {@link ChangeEncoder}. */
final class ChangeDecoder implements ChangeLog.Entry {
  private static final ChangeEncoder.ValueKind[] KINDS = ChangeEncoder.ValueKind.values();

  private final byte[] userSection;
  private final byte[] changeSection;

  private ChangeDecoder(ByteBuffer in) {
    userSection = readBytes(in);
    changeSection = readBytes(in);
  }

  /** {@code log} is a concatenation of entries. */
  static List<ChangeLog.Entry> splitEntries(byte[] log) {
    List<ChangeLog.Entry> entries = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(log); in.hasRemaining(); ) {
      entries.add(new ChangeDecoder(in));
    }
    return entries;
  }

  @Override
  public List<UserKey> decodeUsers() {
    ByteBuffer in = inflate(userSection);
    List<UserKey> users = new ArrayList<>();
    for (long count = readInt(in); count > 0; count--) {
      long distance = readInt(in);
      users.add(
          distance == 0
              ? UserKeyCodec.decode(readBytes(in))
              : ((IntegerKey) users.getLast()).plus(BigInteger.valueOf(distance)));
    }
    return users;
  }

  @Override
  public List<UserChange> decodeChanges() {
    ByteBuffer in = inflate(changeSection);
    List<ValueChange> distinct = new ArrayList<>();
    List<UserChange> users = new ArrayList<>();
    for (UserKey user : decodeUsers()) {
      users.add(
          new UserChange(
              user,
              readList(
                  in,
                  () -> {
                    int number = (int) readInt(in);
                    if (number > 0) {
                      return distinct.get(number - 1);
                    }
                    distinct.add(
                        new ValueChange(readText(in), readValue(in), readValue(in), readRows(in)));
                    return distinct.getLast();
                  })));
    }
    return users;
  }

  private static @Nullable DeletedRows readRows(ByteBuffer in) {
    List<Map<String, @Nullable String>> rows =
        readList(
            in,
            () -> {
              Map<String, @Nullable String> row = new LinkedHashMap<>();
              for (long count = readInt(in); count > 0; count--) {
                row.put(readText(in), (String) readValue(in));
              }
              return row;
            });
    return rows.isEmpty() ? null : new DeletedRows(rows);
  }

  private static @Nullable Object readValue(ByteBuffer in) {
    return switch (KINDS[(int) readInt(in)]) {
      case NULL -> null;
      case FALSE -> false;
      case TRUE -> true;
      case NUMBER -> new BigDecimal(readText(in));
      case TEXT -> readText(in);
      case LIST -> readList(in, () -> requireNonNull(readValue(in)));
      case UNSUPPORTED -> new StoredTags.UnsupportedValue(readText(in));
    };
  }

  private static <T> List<T> readList(ByteBuffer in, Supplier<T> itemReader) {
    int count = (int) readInt(in);
    List<T> items = new ArrayList<>(count);
    while (items.size() < count) {
      items.add(itemReader.get());
    }
    return items;
  }

  private static String readText(ByteBuffer in) {
    return new String(readBytes(in), UTF_8);
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[(int) readInt(in)];
    in.get(bytes);
    return bytes;
  }

  private static long readInt(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private static ByteBuffer inflate(byte[] section) {
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(section))) {
      return ByteBuffer.wrap(in.readAllBytes());
    } catch (IOException e) {
      throw new Failure(
          "an entry of the change log in retag_change is corrupt: "
              + e.getMessage()
              + ". Restore that table from a backup.",
          e);
    }
  }
}
