package io.retag.mysql.catalog;

import java.util.List;
import java.util.Map;
import org.apache.ibatis.annotations.Select;

interface CatalogMapper {
  String WHERE_TABLE = " WHERE TABLE_SCHEMA = #{schema} AND TABLE_NAME = #{table}";

  @Select(
      "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = #{schema} AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')")
  List<String> selectBaseTables(String schema);

  @Select("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA")
  List<String> selectSchemas();

  @Select("SELECT COALESCE(ENGINE, '') FROM information_schema.TABLES" + WHERE_TABLE)
  List<String> selectEngine(String schema, String table);

  @Select(
      "SELECT COALESCE(UNIX_TIMESTAMP(CREATE_TIME), 0) FROM information_schema.TABLES"
          + WHERE_TABLE
          + " AND COALESCE(CREATE_OPTIONS, '') NOT LIKE '%partitioned%'")
  List<Long> selectUnpartitionedCreateTime(String schema, String table);

  @Select(
      "SELECT COLUMN_NAME, LOWER(DATA_TYPE) AS type, COLUMN_TYPE, COALESCE(CHARACTER_SET_NAME, '') AS charset,"
          + " COALESCE(COLLATION_NAME, '') AS collation_name, LOWER(EXTRA) LIKE '%on update%' AS auto_updated,"
          + " IS_NULLABLE = 'NO' AND COLUMN_DEFAULT IS NULL AND EXTRA = '' AND DATA_TYPE <> 'enum' AS required,"
          + " IS_NULLABLE = 'YES' AS nullable, LOWER(EXTRA) REGEXP 'auto_increment|(virtual|stored) generated' AS computed,"
          + " LOWER(EXTRA) REGEXP '(virtual|stored) generated' AS is_generated,"
          + " COLUMN_DEFAULT, LOWER(EXTRA) LIKE '%default_generated%' AS default_expression"
          + " FROM information_schema.COLUMNS"
          + WHERE_TABLE
          + " ORDER BY ORDINAL_POSITION")
  List<Column> selectColumns(String schema, String table);

  @Select("SELECT COALESCE(VIEW_DEFINITION, '') FROM information_schema.VIEWS" + WHERE_TABLE)
  List<String> selectViewDefinition(String schema, String table);

  @Select(
      "SELECT COALESCE(ROUTINE_DEFINITION, '') FROM information_schema.ROUTINES"
          + " WHERE ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_SCHEMA = #{schema} AND ROUTINE_NAME = #{name}")
  List<String> selectFunctionDefinition(String schema, String name);

  /** Selects all columns, because only some server versions have the index visibility column. */
  @Select(
      "SELECT * FROM information_schema.STATISTICS"
          + WHERE_TABLE
          + " AND INDEX_TYPE = 'BTREE' ORDER BY INDEX_NAME, SEQ_IN_INDEX")
  List<Map<String, Object>> selectIndexColumns(String schema, String table);
}
