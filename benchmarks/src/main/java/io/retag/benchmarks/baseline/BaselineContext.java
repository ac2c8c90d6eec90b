package io.retag.benchmarks.baseline;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.retag.benchmarks.sql.ClosedKeyRange;
import io.retag.benchmarks.sql.Key;
import io.retag.benchmarks.sql.UserIndex;
import io.retag.mysql.sample.KeyType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The connection pool, as-of date, thread count and key type of a baseline run. */
final class BaselineContext implements AutoCloseable {
  private final HikariDataSource pool = new HikariDataSource();
  private final LocalDate asOf;
  private final int parallelism;
  private final KeyType keyType;

  BaselineContext(String url, LocalDate asOf, int parallelism, KeyType keyType) {
    this.keyType = keyType;
    this.asOf = asOf;
    this.parallelism = parallelism;
    pool.setJdbcUrl(url + "&rewriteBatchedStatements=true&useLocalSessionState=true");
    pool.setUsername("root");
    pool.setMaximumPoolSize(2 * parallelism + 1);
    // Under REPEATABLE READ, an UPDATE would lock every event that it reads.
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    pool.setConnectionInitSql(
        "SET internal_tmp_mem_storage_engine = MEMORY, max_heap_table_size = 2 << 30,"
            + " tmp_table_size = 2 << 30, sort_buffer_size = 1 << 30, group_concat_max_len = 1 << 30");
  }

  DataSource getDataSource() {
    return pool;
  }

  JdbcTemplate getJdbc() {
    return new JdbcTemplate(pool);
  }

  int getParallelism() {
    return parallelism;
  }

  boolean hasIntegerKeys() {
    return keyType == KeyType.INTEGER;
  }

  /** Reads the user key in the first column of {@code row}. */
  Key readKey(ResultSet row) throws SQLException {
    return Key.read(keyType, row);
  }

  UserIndex getUserIndex() {
    return new UserIndex(getJdbc(), keyType);
  }

  /** Splits integer keys arithmetically, and other keys by probing the index. */
  List<ClosedKeyRange> partitionUsers(int rangeCount) {
    return hasIntegerKeys()
        ? queryIntegerRange("user_tag", "user_id").splitByCount(rangeCount)
        : getUserIndex().splitByRangeCount(rangeCount);
  }

  /** Returns the range from the minimum to the maximum of the integer column {@code key}. */
  ClosedKeyRange queryIntegerRange(String table, String key) {
    return requireNonNull(
        getJdbc()
            .queryForObject(
                "SELECT MIN(%s), MAX(%s) FROM %s".formatted(key, key, table),
                (row, _) ->
                    new ClosedKeyRange(
                        new Key.Numeric(row.getLong(1)), new Key.Numeric(row.getLong(2)))));
  }

  /** Substitutes {as_of} and window starts such as {90}, so that MySQL receives constants. */
  String substituteDates(String sql) {
    return Pattern.compile("\\{(\\d+)}")
        .matcher(sql.replace("{as_of}", "{0}"))
        .replaceAll(days -> asOf.minusDays(Long.parseLong(days.group(1))).toString());
  }

  @Override
  public void close() {
    pool.close();
  }
}
