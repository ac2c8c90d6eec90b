package io.retag.mysql.key;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Row;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.IntegerKeyIndex;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.decoding.ColumnValueDecoder;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key column of integer users. A text column matches by its digits. */
record IntegerKeyColumn(Column column, String qualifier, KeyEncoding encoding, Access access)
    implements KeyColumn {
  private static final Pattern KEY_PATTERN = Pattern.compile("[-+]?\\d{1,20}");
  private static final int MAX_LITERAL_BYTES = 24;

  @Override
  public KeyColumn bindColumn(Table table, Column other, String configPath, SqlExecutor executor) {
    if (other.isInteger()) {
      return new IntegerKeyColumn(other, "", encoding, Access.RANGE);
    }
    // A list names each integer once, without leading zeros. The rows that have them are read for
    // every batch.
    String sql =
        "SELECT 1 FROM %s WHERE %s LIMIT 100, 1"
            .formatted(table.toSql(), formatZeroPaddedCondition(other.toSql()));
    boolean listable =
        !table.findIndexesStartingWith(other).isEmpty()
            && !other.type().equals("binary")
            && executor.execute(session -> session.queryInteger(sql)).isEmpty();
    return new IntegerKeyColumn(other, "", encoding, listable ? Access.LIST : Access.NONE);
  }

  private static String formatZeroPaddedCondition(String columnSql) {
    return "(%s LIKE '0_%%' OR %1$s LIKE '-0%%')".formatted(columnSql);
  }

  @Override
  public KeyColumn withQualifier(String prefix) {
    return new IntegerKeyColumn(column, prefix, encoding, access);
  }

  @Override
  public String getTypeName() {
    return "";
  }

  @Override
  public String formatComparable() {
    // The test prevents truncation warnings about other text.
    return column.isInteger()
        ? formatColumn()
        : "IF(CONVERT(%s USING latin1) REGEXP '^-?0*[0-9]{1,20}$', CAST(%1$s AS DECIMAL(20)), NULL)"
            .formatted(formatColumn());
  }

  @Override
  public List<String> formatListLookups(List<UserKey> users, long maxStatementBytes) {
    return Stream.concat(
            KeyLists.split(users, MAX_LITERAL_BYTES, maxStatementBytes)
                .map(keys ->
                    keys.stream()
                        .map(UserKey::toString)
                        .collect(joining("','", formatColumn() + " IN ('", "')"))),
            Stream.of(formatZeroPaddedCondition(formatColumn())))
        .toList();
  }

  /** Lets MySQL convert text inexactly, because a sample only has to be repeatable. */
  @Override
  public String formatSampleCondition(List<KeyRange> ranges) {
    String bounds =
        ranges.stream()
            .filter(range -> range.getWidth().isPresent())
            .map(range -> ", " + range.from() + ", " + range.to())
            .collect(joining());
    return Stream.concat(
            ranges.stream()
                .filter(range -> range.getWidth().isEmpty())
                .map(range -> SqlSyntax.formatRangeCondition(formatColumn(), range)),
            Stream.of("INTERVAL(%s%s) %% 2 = 1".formatted(formatColumn(), bounds))
                .filter(_ -> !bounds.isEmpty()))
        .collect(joining(" OR ", "(", ")"));
  }

  @Override
  public String formatFingerprint() {
    return formatColumn();
  }

  @Override
  public boolean readFingerprint(ColumnValueDecoder decoder, Row row, int index) {
    return decoder.readKey(row, index, encoding);
  }

  @Override
  public String formatValue() {
    return formatColumn();
  }

  @Override
  public @Nullable UserKey readKey(ColumnValueDecoder decoder, Row row, int index) {
    return decoder.readKey(row, index, encoding) ? encoding.unpack(decoder.getLong()) : null;
  }

  @Override
  public String formatIndexSuffix() {
    return "";
  }

  @Override
  public IndexBuilder createIndexBuilder() {
    ColumnValueDecoder decoder = new ColumnValueDecoder();
    LongStream.Builder keys = LongStream.builder();
    return new IndexBuilder() {
      @Override
      public void add(Row row, int columnCount) {
        if (!decoder.readKey(row, 0, encoding)) {
          throw new IllegalStateException("user key is out of range for the target's key type");
        }
        keys.add(decoder.getLong());
      }

      @Override
      public UserKeyIndex build() {
        return new IntegerKeyIndex(encoding, keys.build().toArray());
      }
    };
  }

  @Override
  public UserKey parseKey(String text, SqlExecutor executor) {
    if (!KEY_PATTERN.matcher(text.strip()).matches()) {
      throw new Mistakes("'" + text + "' is not a user key. Write an integer of up to 20 digits.");
    }
    return new IntegerKey(new BigInteger(text.strip()));
  }

  @Override
  public boolean isDescending(UserKey first, UserKey last, SqlExecutor executor) {
    return UserKey.INTEGER_ORDER.compare(first, last) > 0;
  }

  @Override
  public String describeFingerprints(ServerMetadata server) {
    return encoding.name();
  }

  @Override
  public BlockLocator useBlocks(
      long seed, List<UserKey> bounds, int[] blockIds, SqlExecutor executor) {
    IntegerKeyIndex index =
        new IntegerKeyIndex(encoding, bounds.stream().mapToLong(this::pack).toArray());
    return new BlockLocator() {
      @Override
      public int findBlockId(long lowBits, long highBits) {
        return blockIds[index.floorIndexOf(lowBits) + 1];
      }

      @Override
      public List<Integer> findBlockIds(List<UserKey> keys) {
        return keys.stream().map(key -> findBlockId(pack(key), 0)).toList();
      }
    };
  }

  private long pack(UserKey key) {
    return encoding.pack(((IntegerKey) key).value().longValue());
  }
}
