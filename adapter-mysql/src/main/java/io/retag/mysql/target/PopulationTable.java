package io.retag.mysql.target;

import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.Population;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Index;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.catalog.ValidationErrorCollector;
import io.retag.mysql.decoding.KeyHasher;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.source.AsOfSession;
import java.util.Optional;

/**
 * The table whose keys are the users: the population, or else the target.
 *
 * @param index the index for reading the keys
 * @param memberCondition the condition for being tagged
 * @param fitCondition a condition for the keys that fit the target's, or TRUE
 */
public record PopulationTable(
    AsOfSession session,
    Table table,
    Optional<Index> index,
    KeyColumn keyColumn,
    String memberCondition,
    String fitCondition) {
  /** With no index, each page reads the whole table. */
  private static final int MAX_UNINDEXED_ROWS = 100_000;

  public static PopulationTable of(TargetTable target, AsOfSession session) {
    return new PopulationTable(
        session,
        target.table(),
        Optional.of(target.keyIndex()),
        target.keyColumn(),
        target.condition(),
        "TRUE");
  }

  public static PopulationTable bind(Population population, AsOfSession session, KeyHasher hasher) {
    Table table =
        new TableMetadataReader(session.getExecutor())
            .require(population.table(), "population.table");
    ValidationErrorCollector errors = new ValidationErrorCollector();
    Optional<Column> candidate =
        errors.collect(() -> table.requireKeyColumn(population.key(), "population.key"));
    Optional<String> memberCondition =
        errors.collect(
            () -> session.compileCondition(population.where(), table, "population.where"));
    errors.throwIfAny();
    Column key = candidate.orElseThrow();
    Optional<Index> index =
        table
            .findUniqueIndex(key)
            .or(() -> table.findIndexesStartingWith(key).stream().findFirst());
    String sizeProbe = "SELECT 1 FROM %s LIMIT %d, 1".formatted(table.toSql(), MAX_UNINDEXED_ROWS);
    if (index.isEmpty()
        && !table.isView()
        && session.execute(s -> s.queryInteger(sizeProbe)).isPresent()) {
      throw new Mistakes(
          "population.key",
          "no index of %s starts with %s, so every batch would scan the whole table. Add: CREATE INDEX by_user ON %s (%s);"
              .formatted(table.name(), key.name(), table.toSql(), key.toSql()));
    }
    return new PopulationTable(
        session,
        table,
        index,
        KeyColumn.of(key, "population.key", session.getExecutor(), hasher),
        memberCondition.orElseThrow(),
        "TRUE");
  }

  public Column key() {
    return keyColumn.column();
  }

  /** Rejects members whose key does not fit the target's, and excludes such non-members. */
  public PopulationTable restrictToTarget(TargetTable target) {
    if (!keyColumn.getTypeName().equals(target.keyColumn().getTypeName())) {
      throw new Mistakes(
          target.definition().rows().configPath() + ".key",
          "%s.%s is %s, but the population's key is %s, so they disagree on which keys are one user. Run: ALTER TABLE %s MODIFY %s %4$s NOT NULL;"
              .formatted(
                  target.table().name(),
                  target.key().name(),
                  target.key().formatType(),
                  key().formatType(),
                  target.table().toSql(),
                  target.key().toSql()));
    }
    String fits = formatFitCondition(key(), target.key());
    String sql =
        "SELECT %s FROM %s WHERE NOT (%s) AND %s LIMIT 1"
            .formatted(keyColumn.formatValue(), formatTableReference(), fits, memberCondition);
    Optional<UserKey> incompatibleKey =
        fits.equals("TRUE")
            ? Optional.empty()
            : session.executeWithoutTimeout(s -> keyColumn.queryKey(s, sql));
    if (incompatibleKey.isPresent()) {
      throw new Mistakes(
          "population.key",
          "user %s does not fit the target's key, which is %s. Give that column the population's type, or exclude the user with population.where."
              .formatted(incompatibleKey.get(), target.key().fullType()));
    }
    return new PopulationTable(
        session,
        table,
        index,
        target.keyColumn().bindColumn(table, key(), "population.key", session.getExecutor()),
        memberCondition,
        fitCondition.equals("TRUE") ? fits : fitCondition + " AND " + fits);
  }

  /** CHAR drops trailing spaces and BINARY appends zeros, which would store another user's key. */
  static String formatFitCondition(Column key, Column targetKey) {
    String sql = key.toSql();
    if (targetKey.isInteger()) {
      KeyRange range = targetKey.getValueRange();
      return range.equals(key.getValueRange())
          ? "TRUE"
          : "%s >= %s AND %1$s < %s".formatted(sql, range.from(), range.to());
    }
    if (targetKey.fullType().equals(key.fullType())
        || (targetKey.type().startsWith("var") && targetKey.getLength() >= key.getLength())) {
      return "TRUE";
    }
    return switch (targetKey.type()) {
      case "binary" -> "LENGTH(%s) = %d".formatted(sql, targetKey.getLength());
      case "char" ->
          "CHAR_LENGTH(%s) <= %d AND %1$s = RTRIM(%1$s)".formatted(sql, targetKey.getLength());
      default -> "CHAR_LENGTH(%s) <= %d".formatted(sql, targetKey.getLength());
    };
  }

  /** The filter is a column and not a condition, so that the limit bounds the rows examined. */
  String formatPageQuery(KeyRange range, int limit) {
    String flag =
        !isFiltered()
            ? ""
            : isUnique()
                ? ", " + memberCondition + " IS TRUE"
                : ", MAX(" + memberCondition + " IS TRUE)";
    return formatOrderedSelect(
            keyColumn.formatValue() + flag + keyColumn.formatIndexSuffix(), range)
        + " LIMIT "
        + limit;
  }

  boolean isFiltered() {
    return !memberCondition.equals("TRUE");
  }

  Optional<UserKey> findKeyAt(KeyRange range, int offset) {
    return session.execute(s ->
        keyColumn.queryKey(
            s, formatOrderedSelect(keyColumn.formatValue(), range) + " LIMIT " + offset + ", 1"));
  }

  Optional<UserKey> findMaxKey() {
    return session.execute(s ->
        keyColumn.queryKey(
            s, formatOrderedSelect(keyColumn.formatValue(), KeyRange.ALL) + " DESC LIMIT 1"));
  }

  long count(KeyRange range, long limit) {
    String sql =
        "SELECT COUNT(*) FROM (%s LIMIT %d) users"
            .formatted(formatOrderedSelect(key().toSql(), range), limit);
    return session.execute(s -> s.queryInteger(sql)).orElseThrow().longValue();
  }

  long estimateCount(KeyRange range) {
    if (!isUnique()
        || !(range.to() instanceof IntegerKey end)
        || !key().getValueRange().mayContain(end)) {
      return 0;
    }
    return session.estimateRowCount(
        table, index.orElseThrow(), keyColumn.formatRangeCondition(range));
  }

  private boolean isUnique() {
    return index.filter(candidate -> candidate.isUniqueOn(key())).isPresent();
  }

  private String formatTableReference() {
    return table.toSql() + index.map(Index::toHint).orElse("");
  }

  private String formatOrderedSelect(String columns, KeyRange range) {
    return "SELECT %s FROM %s WHERE %s AND %s%s ORDER BY %s"
        .formatted(
            columns,
            formatTableReference(),
            keyColumn.formatRangeCondition(range),
            fitCondition,
            isUnique() ? "" : " GROUP BY " + key().toSql(),
            key().toSql());
  }
}
