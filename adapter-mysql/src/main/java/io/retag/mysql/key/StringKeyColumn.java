package io.retag.mysql.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.application.port.PermanentFailure;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.StringKey;
import io.retag.domain.key.StringKeyIndex;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.decoding.KeyHasher;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * A key column of text or binary users.
 *
 * @param users the collation under which keys match
 * @param own the column's; binary for an integer column
 */
record StringKeyColumn(
    Column column, String qualifier, Collation users, Collation own, KeyHasher hasher)
    implements KeyColumn {
  private static final int MAX_LENGTH = 255;

  private static final int KEYS_PER_WEIGHT_QUERY = 100;

  static StringKeyColumn of(
      Column column, String configPath, SqlExecutor executor, KeyHasher hasher) {
    if (column.getLength() > MAX_LENGTH) {
      throw new Mistakes(
          configPath,
          "column %s is %s, and a user key has at most %d characters. Shorten the column."
              .formatted(column.name(), column.fullType(), MAX_LENGTH));
    }
    Collation collation = Collation.of(column, configPath, executor);
    return new StringKeyColumn(column, "", collation, collation, hasher);
  }

  @Override
  public KeyColumn bindColumn(Table table, Column other, String configPath, SqlExecutor executor) {
    if (!Collation.read(users.charset(), users.name(), configPath, executor).equals(users)) {
      throw new Mistakes(
          configPath,
          "this database's server and that of the users implement the collation %s differently. Give the users' key a _bin collation, or use servers of one version."
              .formatted(users.name()));
    }
    return new StringKeyColumn(
        other,
        "",
        users,
        other.collation().equals(column.collation()) && own.equals(users)
            ? users
            : Collation.of(other, configPath, executor),
        hasher);
  }

  @Override
  public KeyColumn withQualifier(String prefix) {
    return new StringKeyColumn(column, prefix, users, own, hasher);
  }

  private boolean needsConversion() {
    return column.isInteger() || !own.equals(users);
  }

  @Override
  public Access access() {
    return !needsConversion()
        ? Access.RANGE
        : column.isInteger() || users.impliesEqualityIn(own) ? Access.LIST : Access.NONE;
  }

  @Override
  public String getTypeName() {
    return users.name();
  }

  @Override
  public String formatComparable() {
    if (!needsConversion()) {
      return formatColumn();
    }
    // The addition drops ZEROFILL's zeros.
    String converted = users.formatConversion(formatColumn() + (column.isInteger() ? " + 0" : ""));
    boolean lossless =
        column.isInteger()
            || users.equals(Collation.BINARY)
            || own.charset().equals(users.charset())
            || (users.charset().equals("utf8mb4") && own.charset().equals("utf8mb3"));
    // A character that the users' character set lacks would become a question mark.
    return lossless
        ? converted
        : "IF(CAST(%s AS BINARY) = CAST(%s AS BINARY), %s, NULL)"
            .formatted(own.formatConversion(converted), formatColumn(), converted);
  }

  @Override
  public List<String> formatListLookups(List<UserKey> keys, long maxStatementBytes) {
    int maxLiteralBytes =
        keys.stream().mapToInt(key -> formatLookupLiteral(key).length() + 1).max().orElse(1);
    // The column's equality may be coarser, so only the range keeps the lists' rows disjoint.
    return KeyLists.split(keys, maxLiteralBytes, maxStatementBytes)
        .map(list ->
            "%s IN (%s) AND %s"
                .formatted(
                    formatColumn(),
                    list.stream().map(this::formatLookupLiteral).collect(joining(",")),
                    formatRangeCondition(KeyRange.inclusive(list.getFirst(), list.getLast()))))
        .toList();
  }

  /** Returns a value of the column's type that finds at least the rows of {@code key}. */
  private String formatLookupLiteral(UserKey key) {
    if (!column.isInteger()) {
      return own.formatConversion(SqlSyntax.formatKey(key));
    }
    StringKey string = (StringKey) key;
    String text =
        users.equals(Collation.BINARY) ? new String(string.getBytes(), UTF_8) : string.getText();
    // A collation can equate other forms of a digit, and ignore some characters.
    String digits =
        Normalizer.normalize(text, Normalizer.Form.NFKD)
            .codePoints()
            .filter(Character::isDigit)
            .mapToObj(digit -> Integer.toString(Character.digit(digit, 10)))
            .collect(joining());
    BigInteger value = new BigInteger((text.contains("-") ? "-0" : "0") + digits);
    return column.getValueRange().mayContain(new IntegerKey(value)) ? value.toString() : "0";
  }

  @Override
  public String formatSampleCondition(List<KeyRange> ranges) {
    if (ranges.size() == 1) {
      return formatRangeCondition(ranges.getFirst());
    }
    int middle = ranges.size() / 2;
    return "IF(%s < %s, %s, %s)"
        .formatted(
            formatComparable(),
            SqlSyntax.formatKey(requireNonNull(ranges.get(middle).from())),
            formatSampleCondition(ranges.subList(0, middle)),
            formatSampleCondition(ranges.subList(middle, ranges.size())));
  }

  @Override
  public String formatFingerprint() {
    return users.formatWeights(
        needsConversion() || users.isBytewise()
            ? formatComparable()
            : users.formatCollate(formatColumn()));
  }

  @Override
  public boolean readFingerprint(ColumnValueDecoder decoder, Row row, int index) {
    return decoder.readHash(row, index, hasher);
  }

  @Override
  public @Nullable AsciiKeyHasher createAsciiHasher() {
    return needsConversion() || users.asciiWeights().isEmpty()
        ? null
        : new AsciiKeyHasher(
            users.asciiWeights().stream().mapToInt(Integer::intValue).toArray(),
            users.padWeight() != null,
            hasher);
  }

  @Override
  public String formatValue() {
    return users.formatBytes(formatComparable());
  }

  @Override
  public @Nullable StringKey readKey(ColumnValueDecoder decoder, Row row, int index) {
    if (decoder.read(row, index) == ColumnValueDecoder.Kind.NULL) {
      return null;
    }
    return new StringKey(users.charset(), decoder.copyBytes());
  }

  @Override
  public String formatIndexSuffix() {
    return ", " + formatFingerprint();
  }

  @Override
  public IndexBuilder createIndexBuilder() {
    ColumnValueDecoder decoder = new ColumnValueDecoder();
    StringKeyIndex.Builder keys = new StringKeyIndex.Builder(users.charset());
    return new IndexBuilder() {
      @Override
      public void add(Row row, int columnCount) {
        if (!readFingerprint(decoder, row, columnCount)) {
          throw new PermanentFailure(
              "the weight string of a user key exceeds max_allowed_packet. Raise max_allowed_packet.");
        }
        byte[] bytes = requireNonNull(readKey(decoder, row, 0)).getBytes();
        keys.add(bytes, 0, bytes.length, decoder.getLong(), decoder.getHighBits());
      }

      @Override
      public UserKeyIndex build() {
        return keys.build();
      }
    };
  }

  @Override
  public UserKey parseKey(String text, SqlExecutor executor) {
    if (column.isBinary()) {
      String digits = text.strip().replaceFirst("^0[xX]", "").replace("-", "");
      int byteCount = digits.length() / 2;
      if (!digits.matches("\\p{XDigit}*")
          || digits.length() % 2 != 0
          || byteCount > column.getLength()
          || (column.type().equals("binary") && byteCount < column.getLength())) {
        throw new Mistakes(
            "'%s' is not a user key, which is %s. Write two hex digits per byte, with or without dashes."
                .formatted(text, column.fullType()));
      }
      return new StringKey(StringKey.BINARY, HexFormat.of().parseHex(digits));
    }
    String literal = SqlSyntax.formatKey(new StringKey("utf8mb4", text.getBytes(UTF_8)));
    String converted = users.formatConversion(literal);
    String sql =
        "SELECT %s FROM DUAL WHERE CAST(CONVERT(%s USING utf8mb4) AS BINARY) = CAST(%s AS BINARY) AND CHAR_LENGTH(RTRIM(%3$s)) <= %d"
            .formatted(users.formatBytes(converted), converted, literal, column.getLength());
    return executor
        .execute(session -> queryKey(session, sql))
        .orElseThrow(() ->
            new Mistakes(
                "'%s' is not a user key, which is %s. Write at most %d characters of that character set."
                    .formatted(text, column.formatType(), column.getLength())));
  }

  @Override
  public boolean isDescending(UserKey first, UserKey last, SqlExecutor executor) {
    String sql =
        "SELECT 1 FROM DUAL WHERE %s > %s"
            .formatted(users.formatCollate(SqlSyntax.formatKey(first)), SqlSyntax.formatKey(last));
    return executor.execute(session -> session.queryInteger(sql)).isPresent();
  }

  /** Weight strings may change between server versions. */
  @Override
  public String describeFingerprints(ServerMetadata server) {
    return users.name()
        + " "
        + users.sampleWeights()
        + " "
        + (users.isBytewise() ? 0 : server.version());
  }

  @Override
  public BlockLocator useBlocks(
      long seed, List<UserKey> bounds, int[] blockIds, SqlExecutor executor) {
    hasher.useBlocks(seed, queryWeights(bounds, executor), blockIds);
    return new BlockLocator() {
      @Override
      public int findBlockId(long lowBits, long highBits) {
        return KeyHasher.getBlockId(highBits);
      }

      @Override
      public List<Integer> findBlockIds(List<UserKey> keys) {
        return queryWeights(keys, executor).stream()
            .map(weights ->
                KeyHasher.getBlockId(
                    hasher.computeHash(weights, 0, weights.length).getMostSignificantBits()))
            .toList();
      }
    };
  }

  /** The order of the result is unspecified. */
  private List<byte[]> queryWeights(List<UserKey> keys, SqlExecutor executor) {
    return keys.stream()
        .map(key ->
            "SELECT CAST("
                + users.formatWeights(users.formatCollate(SqlSyntax.formatKey(key)))
                + " AS BINARY)")
        .gather(Gatherers.windowFixed(KEYS_PER_WEIGHT_QUERY))
        .flatMap(selects ->
            executor
                .execute(session ->
                    session.queryList(String.join(" UNION ALL ", selects), row -> row.getBytes(1)))
                .stream())
        .toList();
  }
}
