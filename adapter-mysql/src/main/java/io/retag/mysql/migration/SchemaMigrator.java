package io.retag.mysql.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.retag.application.port.Failure;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.mysql.connection.Session;
import io.retag.mysql.connection.SqlErrors;
import io.retag.mysql.connection.SqlExecutor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;

/** Creates and upgrades retag's own tables. */
public final class SchemaMigrator {
  /** Each table that a run writes, with a column for the privilege check. */
  private static final SequencedMap<String, String> TABLES = new LinkedHashMap<>();

  static {
    Stream.of("retag_job", "retag_run", "retag_permit").forEach(table -> TABLES.put(table, "job"));
    Stream.of("retag_shard", "retag_stint", "retag_part", "retag_rejection", "retag_change")
        .forEach(table -> TABLES.put(table, "run_id"));
    TABLES.put("retag_cache", "job");
    Stream.of("retag_segment", "retag_block").forEach(table -> TABLES.put(table, "cache_id"));
  }

  /** In order of format version. Each is idempotent, and ends by inserting its version. */
  private static final List<String> MIGRATIONS =
      List.of("V1__runs.sql", "V2__keys.sql", "V3__event_cache.sql", "V4__change_log.sql");

  /** Lock names are global to the server and limited to 64 characters. */
  private static final String LOCK_NAME = "CONCAT('retag.migrate.', HEX(CRC32(DATABASE())))";

  private static final int LOCK_TIMEOUT_SECONDS = 120;
  private static final String CONFIG_PATH = "databases.main";
  private static final String DDL_ADVICE =
      "Run `retag migrate` with an account that has DDL privileges, or have a DBA apply `retag migrate --print`.";

  private final SqlExecutor executor;
  private volatile int version;

  public SchemaMigrator(SqlExecutor executor) {
    this.executor = executor;
  }

  public static Set<String> getTableNames() {
    return Collections.unmodifiableSet(TABLES.keySet());
  }

  /** Returns the SQL of every migration. */
  public static String getScript() {
    return MIGRATIONS.stream().map(SchemaMigrator::readMigration).collect(joining("\n"));
  }

  private static String readMigration(String name) {
    try (InputStream in = requireNonNull(SchemaMigrator.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the tables exist in this release's format. A later format is an error. */
  public boolean isCurrent() {
    return getVersion() == MIGRATIONS.size();
  }

  /** Whether runs can be read, which needs no migration. */
  public boolean hasTables() {
    return version > 0 || getVersion() > 0;
  }

  private int getVersion() {
    if (version < MIGRATIONS.size()) {
      version = executor.execute(SchemaMigrator::readVersion);
    }
    return version;
  }

  /** Makes the next call read the format again, which a later release may have changed. */
  public void invalidateMetadata() {
    version = 0;
  }

  private static int readVersion(Session session) throws SQLException {
    int version;
    try {
      version =
          session
              .queryInteger("SELECT MAX(version) FROM retag_format")
              .map(BigInteger::intValue)
              .orElse(0);
    } catch (SQLException e) {
      // An account with privileges on other tables only is denied whether or not this one exists.
      if (SqlErrors.hasErrorCode(e, SqlErrors.NO_SUCH_TABLE) || SqlErrors.isDenied(e)) {
        return 0;
      }
      throw e;
    }
    if (version > MIGRATIONS.size()) {
      throw new Mistakes(
          "retag's tables are in format %d, and this jar supports only format %d. Use the newer jar."
              .formatted(version, MIGRATIONS.size()));
    }
    return version;
  }

  /** Applies the missing migrations. Requires no DDL privileges if there are none. */
  public void migrate() {
    if (!isCurrent()) {
      executor.execute(SchemaMigrator::applyMigrations);
    }
  }

  /** On a failure the connection is closed, which releases the lock. */
  private static boolean applyMigrations(Session session) throws SQLException {
    session.disableNetworkTimeout();
    String getLock = "SELECT GET_LOCK(%s, %d)".formatted(LOCK_NAME, LOCK_TIMEOUT_SECONDS);
    if (session.queryInteger(getLock).filter(BigInteger.ONE::equals).isEmpty()) {
      throw new Failure(
          "another process has held the migration lock for %d s. Wait for it or stop it, then rerun the command."
              .formatted(LOCK_TIMEOUT_SECONDS));
    }
    try {
      for (String name : MIGRATIONS.subList(readVersion(session), MIGRATIONS.size())) {
        for (String statement : readMigration(name).strip().split("(?m);$")) {
          session.execute(statement);
        }
      }
    } catch (SQLException e) {
      if (!SqlErrors.isPermanent(e)) {
        throw e;
      }
      throw new Mistakes(
          CONFIG_PATH,
          "cannot create or upgrade retag's own tables: "
              + SqlErrors.describe(e)
              + ". "
              + DDL_ADVICE);
    }
    session.execute("DO RELEASE_LOCK(" + LOCK_NAME + ")");
    return true;
  }

  /** Returns what would prevent a run from migrating or writing the tables. */
  public List<Mistake> checkPrivileges() {
    return isCurrent()
        ? checkWritePrivileges()
        : executor.execute(SchemaMigrator::checkDdlPrivileges);
  }

  private List<Mistake> checkWritePrivileges() {
    List<String> statements = new ArrayList<>();
    TABLES.forEach((table, column) -> {
      statements.add("UPDATE %s SET %s = %2$s WHERE FALSE".formatted(table, column));
      statements.add("DELETE FROM %s WHERE FALSE".formatted(table));
      statements.add(
          "INSERT IGNORE INTO %s (%s) SELECT 0 FROM DUAL WHERE FALSE".formatted(table, column));
    });
    return executor.findStatementError(statements).stream()
        .map(cause ->
            new Mistake(
                CONFIG_PATH,
                cause + ". `retag migrate --print` lists the grants that retag needs."))
        .toList();
  }

  /** MySQL checks privileges before it rejects the statement, so this creates nothing. */
  private static List<Mistake> checkDdlPrivileges(Session session) {
    try {
      session.execute("CREATE TABLE retag_format LIKE retag_format");
    } catch (SQLException e) {
      if (SqlErrors.isDenied(e)) {
        return List.of(
            new Mistake(
                CONFIG_PATH,
                "retag's own tables are missing or in an earlier format, and this account may not create or alter them. "
                    + DDL_ADVICE));
      }
    }
    return List.of();
  }
}
