package io.retag.mysql.catalog;

import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.key.KeyRange;
import io.retag.mysql.connection.SqlSyntax;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column.
 *
 * @param type without its length, such as {@code bigint}
 * @param fullType as it was declared, such as {@code bigint unsigned}
 * @param charset empty unless it holds text
 * @param collation empty unless it holds text
 * @param autoUpdated whether it is declared ON UPDATE CURRENT_TIMESTAMP
 * @param required whether an INSERT must supply a value
 * @param computed whether it is generated or AUTO_INCREMENT
 * @param generated whether it is generated
 * @param defaultValue as the catalogue has it; see {@link ColumnDefault}
 * @param hasDefaultExpression whether MySQL 8 marks the default as an expression
 */
public record Column(
    String name,
    String type,
    String fullType,
    String charset,
    String collation,
    boolean autoUpdated,
    boolean required,
    boolean nullable,
    boolean computed,
    boolean generated,
    @Nullable String defaultValue,
    boolean hasDefaultExpression) {
  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

  public String toSql() {
    return SqlSyntax.quote(name);
  }

  public boolean isInteger() {
    return INTEGER_BITS.containsKey(type);
  }

  public boolean isNumeric() {
    return isInteger() || type.equals("decimal") || type.equals("float") || type.equals("double");
  }

  public boolean isTemporal() {
    return type.equals("date") || type.equals("datetime") || isTimestamp();
  }

  public boolean isTimestamp() {
    return type.equals("timestamp");
  }

  public boolean isText() {
    return type.endsWith("char") || type.endsWith("text");
  }

  public boolean isBinary() {
    return type.endsWith("binary");
  }

  /** Whether the column can hold user keys. */
  public boolean isKeyType() {
    return isInteger() || type.endsWith("char") || isBinary();
  }

  /** Returns the declared length of a CHAR, VARCHAR, BINARY or VARBINARY column. */
  public int getLength() {
    return Integer.parseInt(fullType.replaceAll("^\\w+\\((\\d+).*", "$1"));
  }

  /** Returns the values of an ENUM, or the members of a SET. */
  public List<String> getLabels() {
    return LABEL
        .matcher(fullType)
        .results()
        .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
        .toList();
  }

  /** Returns the type and collation, as DDL declares them. */
  public String formatType() {
    return fullType + (collation.isEmpty() ? "" : " COLLATE " + collation);
  }

  /** Returns the value range of an integer column. */
  public KeyRange getValueRange() {
    BigInteger size = BigInteger.ONE.shiftLeft(INTEGER_BITS.getOrDefault(type, 0));
    BigInteger min = fullType.contains("unsigned") ? BigInteger.ZERO : size.shiftRight(1).negate();
    return new KeyRange(new IntegerKey(min), new IntegerKey(min.add(size)));
  }

  public KeyEncoding getKeyEncoding() {
    return type.equals("bigint") && fullType.contains("unsigned")
        ? KeyEncoding.UNSIGNED
        : KeyEncoding.SIGNED;
  }
}
