package io.retag.mysql.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.InternalDate;
import com.mysql.cj.protocol.InternalTime;
import com.mysql.cj.protocol.InternalTimestamp;
import com.mysql.cj.result.Field;
import com.mysql.cj.result.Row;
import com.mysql.cj.result.ValueFactory;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.time.EpochMicros;
import io.retag.domain.time.TimeFormat;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Receives one value at a time from the driver and stores it in primitive fields. */
public final class ColumnValueDecoder implements ValueFactory<ColumnValueDecoder.Kind> {
  public enum Kind {
    /** Also a zero date. */
    NULL,
    /** In {@link #getLong}. */
    INTEGER,
    /** An unsigned integer from 2^63 up. Its bits are in {@link #getLong}. */
    LARGE_UNSIGNED,
    /** In {@link #getDouble}. */
    FLOATING,
    /** A date or date-time, as microseconds in {@link #getLong}. */
    WALL_TIME,
    /** For {@link #getText} and {@link #getCached}, until the next row. */
    BYTES
  }

  private static final int MAX_LONG_DIGITS = 19;

  private long longValue;
  private long highBits;
  private double doubleValue;
  private byte[] bytes = new byte[0];
  private int offset;
  private int length;

  public Kind read(Row row, int column) {
    return row.getValue(column, this);
  }

  /**
   * Reads a packed key into {@link #getLong}. False if NULL, out of range for the encoding, or text
   * other than digits.
   */
  public boolean readKey(Row row, int column, KeyEncoding keyEncoding) {
    Kind kind = read(row, column);
    if (kind == Kind.BYTES) {
      kind = parseInteger();
    }
    boolean inRange =
        keyEncoding == KeyEncoding.SIGNED
            ? kind == Kind.INTEGER
            : kind == Kind.LARGE_UNSIGNED || (kind == Kind.INTEGER && longValue >= 0);
    longValue = keyEncoding.pack(longValue);
    return inRange;
  }

  private Kind parseInteger() {
    boolean negative = length > 0 && bytes[offset] == '-';
    int digitCount = negative ? length - 1 : length;
    long magnitude = 0;
    for (int index = offset + length - digitCount; index < offset + length; index++) {
      if (bytes[index] < '0' || bytes[index] > '9') {
        return Kind.NULL;
      }
      magnitude = magnitude * 10 + (bytes[index] - '0');
    }
    if (digitCount <= MAX_LONG_DIGITS && magnitude >= 0) {
      return digitCount == 0 ? Kind.NULL : createFromLong(negative ? -magnitude : magnitude);
    }
    BigInteger value = new BigInteger(getText());
    return value.bitLength() <= (negative ? Long.SIZE - 1 : Long.SIZE)
        ? createFromBigInteger(value)
        : Kind.NULL;
  }

  /** Hashes a string into {@link #getLong} and {@link #getHighBits}. False if NULL. */
  public boolean readHash(Row row, int column, KeyHasher hasher) {
    if (read(row, column) != Kind.BYTES) {
      return false;
    }
    setHash(hasher.computeHash(bytes, offset, length));
    return true;
  }

  public void setHash(HashValue128 hash) {
    longValue = hash.getLeastSignificantBits();
    highBits = hash.getMostSignificantBits();
  }

  /** Returns 0 unless a hash was read. */
  public long getHighBits() {
    return highBits;
  }

  public long getLong() {
    return longValue;
  }

  public double getDouble() {
    return doubleValue;
  }

  public String getText() {
    return new String(bytes, offset, length, UTF_8);
  }

  /** Parses the bytes as {@link TimeFormat#parse(byte[], int, int)} does. */
  public long parseTime(TimeFormat format) {
    return format.parse(bytes, offset, length);
  }

  public ByteBuffer getBytes() {
    return ByteBuffer.wrap(bytes, offset, length);
  }

  public byte[] copyBytes() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  public boolean hasBytes(byte[] expected) {
    return Arrays.equals(bytes, offset, offset + length, expected, 0, expected.length);
  }

  public int getLength() {
    return length;
  }

  public <T> T getCached(BytesCache<T> cache) {
    return cache.get(bytes, offset, length, this);
  }

  @Override
  public Kind createFromNull() {
    return Kind.NULL;
  }

  @Override
  public Kind createFromLong(long value) {
    longValue = value;
    return Kind.INTEGER;
  }

  @Override
  public Kind createFromYear(long year) {
    return createFromLong(year);
  }

  @Override
  public Kind createFromBigInteger(BigInteger value) {
    longValue = value.longValue();
    return value.bitLength() < Long.SIZE ? Kind.INTEGER : Kind.LARGE_UNSIGNED;
  }

  @Override
  public Kind createFromDouble(double value) {
    doubleValue = value;
    return Kind.FLOATING;
  }

  @Override
  public Kind createFromDate(InternalDate date) {
    if (date.getMonth() == 0 || date.getDay() == 0) {
      return Kind.NULL;
    }
    longValue =
        EpochMicros.toEpochDay(date.getYear(), date.getMonth(), date.getDay()) * EpochMicros.DAY;
    return Kind.WALL_TIME;
  }

  @Override
  public Kind createFromTimestamp(InternalTimestamp time) {
    Kind kind = createFromDate(time);
    longValue +=
        ((time.getHours() * 60L + time.getMinutes()) * 60 + time.getSeconds()) * EpochMicros.SECOND
            + time.getNanos() / 1000;
    return kind;
  }

  @Override
  public Kind createFromDatetime(InternalTimestamp time) {
    return createFromTimestamp(time);
  }

  @Override
  public Kind createFromBytes(byte[] buffer, int start, int count, Field field) {
    bytes = buffer;
    offset = start;
    length = count;
    return Kind.BYTES;
  }

  @Override
  public Kind createFromBigDecimal(BigDecimal value) {
    throw new IllegalStateException("DECIMAL must be read as raw bytes");
  }

  @Override
  public Kind createFromTime(InternalTime time) {
    throw new IllegalStateException("TIME must be selected as CHAR");
  }

  @Override
  public Kind createFromBit(byte[] buffer, int start, int count) {
    throw new IllegalStateException("BIT must be selected as UNSIGNED");
  }

  @Override
  public void setPropertySet(PropertySet properties) {}

  @Override
  public String getTargetTypeName() {
    return "column value";
  }
}
