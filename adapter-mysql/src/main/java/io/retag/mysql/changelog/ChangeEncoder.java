package io.retag.mysql.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyCodec;
import io.retag.domain.target.StoredTags;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.DeflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one transaction's changes. The format is persisted, so every later release must decode
 * it.
 *
 * <p>An entry is two deflated sections, each after its length. The first has the users: their
 * count, and each key as a difference from the one before, or as 0 and its stored form. The second
 * has each user's change count, and each change as its number among the entry's distinct ones,
 * followed by its content at its first use. Integers are unsigned LEB128.
 */
final class ChangeEncoder {
  /** Persisted by ordinal: only append. */
  enum ValueKind {
    NULL,
    FALSE,
    TRUE,
    NUMBER,
    TEXT,
    LIST,
    UNSUPPORTED
  }

  private byte[] bytes = new byte[1 << 12];
  private int length;

  private ChangeEncoder() {}

  static byte[] encode(List<UserChange> users) {
    ChangeEncoder entry = new ChangeEncoder();
    entry.writeBytes(new ChangeEncoder().writeUsers(users).deflate());
    entry.writeBytes(new ChangeEncoder().writeChanges(users).deflate());
    return Arrays.copyOf(entry.bytes, entry.length);
  }

  private ChangeEncoder writeUsers(List<UserChange> users) {
    writeInt(users.size());
    UserKey previous = null;
    for (UserChange user : users) {
      BigInteger distance =
          previous instanceof IntegerKey(var low) && user.user() instanceof IntegerKey(var high)
              ? high.subtract(low)
              : BigInteger.ZERO;
      if (distance.signum() > 0 && distance.bitLength() < Long.SIZE) {
        writeInt(distance.longValue());
      } else {
        writeInt(0);
        writeBytes(UserKeyCodec.encode(user.user()));
      }
      previous = user.user();
    }
    return this;
  }

  private ChangeEncoder writeChanges(List<UserChange> users) {
    Map<ValueChange, Integer> numbers = new HashMap<>();
    for (UserChange user : users) {
      writeInt(user.changes().size());
      for (ValueChange change : user.changes()) {
        Integer number = numbers.get(change);
        // 0 announces a new change, which compresses better than its number would.
        writeInt(number == null ? 0 : number);
        if (number == null) {
          numbers.put(change, numbers.size() + 1);
          writeText(change.name());
          writeValue(change.oldValue());
          writeValue(change.newValue());
          writeRows(change.deletedRows() == null ? List.of() : change.deletedRows().rows());
        }
      }
    }
    return this;
  }

  private void writeRows(List<Map<String, @Nullable String>> rows) {
    writeInt(rows.size());
    for (Map<String, @Nullable String> row : rows) {
      writeInt(row.size());
      row.forEach((column, value) -> {
        writeText(column);
        writeValue(value);
      });
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private void writeValue(@Nullable Object value) {
    ValueKind kind =
        switch (value) {
          case null -> ValueKind.NULL;
          case Boolean flag -> flag ? ValueKind.TRUE : ValueKind.FALSE;
          case BigDecimal _ -> ValueKind.NUMBER;
          case String _ -> ValueKind.TEXT;
          case List<?> _ -> ValueKind.LIST;
          case StoredTags.UnsupportedValue _ -> ValueKind.UNSUPPORTED;
          default -> throw new IllegalArgumentException("not a stored value: " + value);
        };
    writeInt(kind.ordinal());
    if (value instanceof List<?> items) {
      writeInt(items.size());
      items.forEach(this::writeValue);
    } else if (value != null && !(value instanceof Boolean)) {
      writeText(value.toString());
    }
  }

  private void writeText(String text) {
    writeBytes(text.getBytes(UTF_8));
  }

  private void writeBytes(byte[] data) {
    writeInt(data.length);
    ensureCapacity(data.length);
    System.arraycopy(data, 0, bytes, length, data.length);
    length += data.length;
  }

  private void writeInt(long value) {
    ensureCapacity(10);
    long rest = value;
    for (; rest > 0x7F; rest >>>= 7) {
      bytes[length++] = (byte) (rest | 0x80);
    }
    bytes[length++] = (byte) rest;
  }

  private void ensureCapacity(int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + count));
    }
  }

  private byte[] deflate() {
    try (Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        InputStream in =
            new DeflaterInputStream(
                new ByteArrayInputStream(bytes, 0, length), deflater, 1 << 14)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
