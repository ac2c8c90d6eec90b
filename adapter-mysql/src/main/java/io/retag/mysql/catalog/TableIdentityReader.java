package io.retag.mysql.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.retag.domain.rules.TableName;
import io.retag.mysql.connection.ServerMetadata;
import io.retag.mysql.connection.SqlErrors;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlSyntax;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Reads what the catalog shows of a table having been replaced. Not thread-safe. */
public final class TableIdentityReader {
  private final SqlExecutor executor;
  private final Map<String, Map<String, String>> innodbIdsBySchema = new HashMap<>();

  public TableIdentityReader(SqlExecutor executor) {
    this.executor = executor;
  }

  /**
   * Returns the creation time, which a swap changes, and InnoDB's id, which a truncation changes
   * too. Returns "" for a partitioned table, whose routine maintenance changes both.
   */
  public String readIdentity(Table table) {
    TableName name = TableName.parse(table.name());
    String schema = requireNonNullElse(name.schema(), executor.getMetadata().schema());
    return executor
        .execute(session ->
            session
                .getMapper(CatalogMapper.class)
                .selectUnpartitionedCreateTime(schema, name.table()))
        .stream()
        .map(createTime ->
            createTime
                + " "
                + innodbIdsBySchema
                    .computeIfAbsent(schema, this::readInnodbIds)
                    .getOrDefault(schema + "/" + name.table(), ""))
        .collect(joining());
  }

  /**
   * One query per schema, because each scans InnoDB's dictionary. Empty without the PROCESS
   * privilege.
   */
  private Map<String, String> readInnodbIds(String schema) {
    ServerMetadata server = executor.getMetadata();
    String prefix = SqlSyntax.formatText(schema + "/");
    String sql =
        "SELECT NAME, TABLE_ID FROM information_schema.%s WHERE LOCATE(CAST(%s AS BINARY), CAST(NAME AS BINARY)) = 1"
            .formatted(
                server.mariaDb() || server.version() < 80_000
                    ? "INNODB_SYS_TABLES"
                    : "INNODB_TABLES",
                prefix);
    return executor.execute(session -> {
      Map<String, String> ids = new HashMap<>();
      try {
        session
            .queryList(sql, row -> Map.entry(row.getString(1), row.getString(2)))
            .forEach(entry -> ids.put(entry.getKey(), entry.getValue()));
      } catch (SQLException e) {
        if (!SqlErrors.isPermanent(e)) {
          throw e;
        }
      }
      return ids;
    });
  }
}
