package io.retag.mysql.key;

import com.mysql.cj.result.Row;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.decoding.KeyHasher;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A column whose values are read and compared as keys of the users' type. */
public sealed interface KeyColumn extends FingerprintReader
    permits IntegerKeyColumn, StringKeyColumn {
  /** How an index on the column can find a batch's users. */
  enum Access {
    RANGE,
    LIST,
    NONE
  }

  /**
   * Collects the keys of rows that start with {@link #formatValue} and end with {@link
   * #formatIndexSuffix}.
   */
  interface IndexBuilder {
    /** {@code columnCount} excludes the suffix. */
    void add(Row row, int columnCount);

    UserKeyIndex build();
  }

  /** Binds the column that decides the users' type and collation. */
  static KeyColumn of(Column column, String configPath, SqlExecutor executor, KeyHasher hasher) {
    return column.isInteger()
        ? new IntegerKeyColumn(column, "", column.getKeyEncoding(), Access.RANGE)
        : StringKeyColumn.of(column, configPath, executor, hasher);
  }

  /** Binds another table's column to the type of this one. */
  KeyColumn bindColumn(Table table, Column other, String configPath, SqlExecutor executor);

  Column column();

  /** Returns the prefix of the column in SQL, such as {@code `o`.}, or "". */
  String qualifier();

  KeyColumn withQualifier(String qualifier);

  default String formatColumn() {
    return qualifier() + column().toSql();
  }

  Access access();

  /** Returns the collation, or an empty string for integer users. */
  String getTypeName();

  /** Returns an expression that compares with a key's literal in the users' order. */
  String formatComparable();

  default String formatRangeCondition(KeyRange range) {
    return SqlSyntax.formatRangeCondition(formatComparable(), range);
  }

  /** Returns conditions that together select each row of {@code users} once. */
  default List<String> formatLookups(UserKeyIndex users, long maxStatementBytes) {
    return access() == Access.LIST
        ? formatListLookups(
            IntStream.range(0, users.size()).mapToObj(users::getKey).toList(), maxStatementBytes)
        : List.of(formatRangeCondition(users.getKeyRange()));
  }

  /** {@code users} are in key order. */
  List<String> formatListLookups(List<UserKey> users, long maxStatementBytes);

  /** Returns a condition for the ordered {@code ranges} that a scan evaluates by binary search. */
  String formatSampleCondition(List<KeyRange> ranges);

  /** Returns the expression for {@link #readFingerprint}. */
  String formatFingerprint();

  /**
   * Returns a reader of {@link #formatColumn} for one statement, or null if only the server can
   * compute fingerprints.
   */
  default @Nullable AsciiKeyHasher createAsciiHasher() {
    return null;
  }

  /** Returns the expression for {@link #readKey}. */
  String formatValue();

  /** Returns null if the value matches no user. */
  @Nullable UserKey readKey(ColumnValueDecoder decoder, Row row, int index);

  /** Executes a query for {@link #formatValue}, and returns its first key. */
  default Optional<UserKey> queryKey(Session session, String sql) throws SQLException {
    List<UserKey> keys = new ArrayList<>();
    session.stream(
        sql,
        row -> Optional.ofNullable(readKey(new ColumnValueDecoder(), row, 0)).ifPresent(keys::add));
    return keys.stream().findFirst();
  }

  /** Returns the further columns that an {@link IndexBuilder} needs, each after a comma. */
  String formatIndexSuffix();

  IndexBuilder createIndexBuilder();

  /** Returns text that changes whenever a stored fingerprint may no longer identify its key. */
  String describeFingerprints(ServerMetadata server);

  /**
   * Makes the job's fingerprints storable. Earlier ones become invalid.
   *
   * @param bounds the key at which each block but the first starts, in key order
   */
  BlockLocator useBlocks(long seed, List<UserKey> bounds, int[] blockIds, SqlExecutor executor);

  /** Parses a key as commands print it, or throws {@link Mistakes}. */
  UserKey parseKey(String text, SqlExecutor executor);

  /** Whether {@code first} sorts after {@code last}. */
  boolean isDescending(UserKey first, UserKey last, SqlExecutor executor);
}
