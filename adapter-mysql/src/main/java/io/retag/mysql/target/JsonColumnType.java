package io.retag.mysql.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import io.retag.mysql.catalog.Column;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JSON column that holds one value. */
record JsonColumnType(Column column) implements ColumnType {
  private static final TagJsonParser PARSER = new TagJsonParser(List.of("value"));

  @Override
  public Optional<ValueType> getStoredType(ValueType type) {
    return Optional.of(type);
  }

  @Override
  public Object convert(Object value) {
    return Values.toStoredForm(value);
  }

  @Override
  public @Nullable Object parse(String text) {
    return decode(text);
  }

  @Override
  public @Nullable Object decode(String text) {
    return PARSER.parse(ByteBuffer.wrap(("{\"value\":" + text + "}").getBytes(UTF_8))).get(0);
  }

  @Override
  public String encode(Object stored) {
    return TagJsonSerializer.formatValue(stored);
  }

  @Override
  public String formatAssignment(String text) {
    return "CAST(" + text + " AS JSON)";
  }
}
