package io.retag.mysql.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParser;
import com.mysql.cj.MysqlType;
import com.mysql.cj.result.Field;
import com.mysql.cj.result.Row;
import io.retag.application.port.PermanentFailure;
import io.retag.domain.time.EpochMicros;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.VectorType;
import io.retag.mysql.decoding.BytesCache;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.fragment.FragmentRewriter;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One projection input on one table: its SQL expression and the decoding of its values. */
final class InputColumn {

  private static final int FLOATING_SCALE = 6;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, ten -> ten * 10).limit(19).toArray();

  private static final BytesCache<String> TEXT_CACHE =
      new BytesCache<>(1 << 14, 64, ColumnValueDecoder::getText);
  private static final BytesCache<String> BINARY_CACHE =
      new BytesCache<>(1 << 10, 64, InputColumn::decodeBinary);

  private static final BytesCache<String> JSON_CACHE =
      new BytesCache<>(1 << 12, 64, InputColumn::decodeJson);

  private final CompiledFragment fragment;
  private final boolean json;

  /** A feature that takes the minimum or maximum of this input, if any. */
  private final @Nullable String orderingFeature;

  private final String sql;
  private final VectorType type;
  private final boolean decimal;
  private final boolean singlePrecision;
  private final BytesCache<String> textCache;

  /** {@code field} describes the result of {@code expression}, which contains {@code fragment}. */
  InputColumn(
      CompiledFragment fragment,
      String expression,
      Field field,
      boolean quotient,
      @Nullable String orderingFeature) {
    this.fragment = fragment;
    this.orderingFeature = orderingFeature;
    MysqlType mysqlType = field.getMysqlType();
    json =
        mysqlType == MysqlType.JSON
            || (expression.equals(fragment.sql())
                && FragmentRewriter.isJsonExtraction(fragment.fragment()));
    // MySQL divides in words of nine digits, and rounds only when it returns the value.
    int scale = quotient ? Math.min(30, (field.getDecimals() / 9 + 1) * 9) : field.getDecimals();
    sql =
        switch (mysqlType) {
          case DECIMAL, DECIMAL_UNSIGNED ->
              quotient ? "CAST(%s AS DECIMAL(65, %d))".formatted(expression, scale) : expression;
          case TIME, JSON -> "CAST(" + expression + " AS CHAR)";
          case BIT -> "CAST(" + expression + " AS UNSIGNED)";
          default -> expression;
        };
    decimal = mysqlType == MysqlType.DECIMAL || mysqlType == MysqlType.DECIMAL_UNSIGNED;
    singlePrecision = mysqlType == MysqlType.FLOAT || mysqlType == MysqlType.FLOAT_UNSIGNED;
    textCache = json ? JSON_CACHE : field.isBinary() ? BINARY_CACHE : TEXT_CACHE;
    type =
        switch (mysqlType) {
          case DECIMAL, DECIMAL_UNSIGNED ->
              new VectorType(
                  ValueType.NUMBER,
                  Math.min(VectorType.MAX_SCALE, scale),
                  scale > VectorType.MAX_SCALE,
                  quotient ? field.getDecimals() : VectorType.EXACT);
          case FLOAT, FLOAT_UNSIGNED, DOUBLE, DOUBLE_UNSIGNED ->
              new VectorType(ValueType.NUMBER, FLOATING_SCALE, true);
          case DATE -> VectorType.of(ValueType.DATE);
          case DATETIME, TIMESTAMP -> VectorType.of(ValueType.DATETIME);
          case BIT, YEAR, BOOLEAN -> VectorType.INTEGER;
          default ->
              mysqlType.isDecimal() || mysqlType.getName().contains("INT")
                  ? VectorType.INTEGER
                  : VectorType.of(ValueType.TEXT);
        };
  }

  CompiledFragment getFragment() {
    return fragment;
  }

  /** Throws if {@code jsonText} is a JSON number that min or max would compare as text. */
  void verifyOrderable(String jsonText) {
    if (json
        && orderingFeature != null
        && !jsonText.isEmpty()
        && "-0123456789".indexOf(jsonText.charAt(0)) >= 0) {
      throw new PermanentFailure(
          "feature \"%s\" would compare the JSON number %s as text, where 9 is greater than 100. Write cast(%s as decimal(20, 4))."
              .formatted(orderingFeature, jsonText, fragment.fragment().getText()));
    }
  }

  String getSql() {
    return sql;
  }

  VectorType getType() {
    return type;
  }

  /**
   * Writes the next row's value to {@code vector}, in the common type of the source's tables.
   * Returns its byte count if it is text, else 0.
   */
  int read(ColumnValueDecoder decoder, Row row, int index, ColumnVector vector, int rowIndex) {
    if (decimal) {
      readDecimal(row.getBytes(index), vector, rowIndex);
      return 0;
    }
    switch (decoder.read(row, index)) {
      case NULL -> vector.setNull(rowIndex);
      case INTEGER -> setDigits(decoder.getLong(), 0, vector, rowIndex);
      case LARGE_UNSIGNED ->
          vector.setNumber(rowIndex, new BigDecimal(Long.toUnsignedString(decoder.getLong())));
      case FLOATING -> setFloating(decoder.getDouble(), vector, rowIndex);
      case WALL_TIME ->
          vector.setPacked(
              rowIndex,
              vector.getType().type() == ValueType.DATE
                  ? EpochMicros.getEpochDay(decoder.getLong())
                  : decoder.getLong());
      case BYTES -> {
        String text = decoder.getCached(textCache);
        // Unquoting shortens a JSON string, so the length tells "9" and "null" from 9 and null.
        boolean unquotedJson = json && text.length() == decoder.getLength();
        if (unquotedJson) {
          verifyOrderable(text);
        }
        if (unquotedJson && text.equals("null")) {
          vector.setNull(rowIndex);
        } else {
          vector.setText(rowIndex, text);
        }
        return decoder.getLength();
      }
    }
    return 0;
  }

  private static void readDecimal(byte @Nullable [] text, ColumnVector vector, int rowIndex) {
    if (text == null) {
      vector.setNull(rowIndex);
    } else if (text.length > 18) {
      vector.setNumber(rowIndex, new BigDecimal(new String(text, UTF_8)));
    } else {
      long digits = 0;
      int scale = 0;
      for (int i = text[0] == '-' ? 1 : 0; i < text.length; i++) {
        if (text[i] == '.') {
          scale = text.length - 1 - i;
        } else {
          digits = digits * 10 + text[i] - '0';
        }
      }
      setDigits(text[0] == '-' ? -digits : digits, scale, vector, rowIndex);
    }
  }

  private static void setDigits(long digits, int scale, ColumnVector vector, int rowIndex) {
    int shift = vector.getType().scale() - scale;
    if (shift >= 0 && digits < POWERS_OF_TEN[18 - shift] && digits > -POWERS_OF_TEN[18 - shift]) {
      vector.setPacked(rowIndex, digits * POWERS_OF_TEN[shift]);
    } else {
      vector.setNumber(rowIndex, BigDecimal.valueOf(digits, scale));
    }
  }

  /** Converts to the shortest round-trip decimal, so that sums are exact and order-independent. */
  private void setFloating(double value, ColumnVector vector, int rowIndex) {
    for (int scale = 0; scale <= FLOATING_SCALE && Math.abs(value) < 1e9; scale++) {
      long digits = Math.round(value * POWERS_OF_TEN[scale]);
      double roundTripped = (double) digits / POWERS_OF_TEN[scale];
      if (singlePrecision ? (float) roundTripped == (float) value : roundTripped == value) {
        setDigits(digits, scale, vector, rowIndex);
        return;
      }
    }
    vector.setNumber(
        rowIndex,
        new BigDecimal(singlePrecision ? Float.toString((float) value) : Double.toString(value)));
  }

  /** Unquotes a JSON string, as {@code ->>} does. */
  private static String decodeJson(ColumnValueDecoder decoder) {
    String text = decoder.getText();
    return text.startsWith("\"") ? JsonParser.parseString(text).getAsString() : text;
  }

  /** Bytes that are not UTF-8 become hex, so that distinct values stay distinct. */
  private static String decodeBinary(ColumnValueDecoder decoder) {
    try {
      return UTF_8.newDecoder().decode(decoder.getBytes()).toString();
    } catch (CharacterCodingException e) {
      return "0x" + HexFormat.of().formatHex(decoder.copyBytes());
    }
  }
}
