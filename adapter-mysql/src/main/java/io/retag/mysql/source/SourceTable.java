package io.retag.mysql.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.guard.LoadTraits;
import io.retag.domain.rules.Source;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.Index;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.connection.SqlSyntax;
import io.retag.mysql.fragment.SqlFragment;
import io.retag.mysql.key.KeyColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of a source, with the source's SQL checked against it.
 *
 * @param compiledFilter the source's {@code where}
 * @param joins the source's JOIN clauses
 */
record SourceTable(
    Source source,
    FromClause from,
    List<JoinedTable> joins,
    KeyColumn keyColumn,
    @Nullable TimeColumn time,
    @Nullable CompiledFragment compiledFilter,
    Map<SourceProjection.Input, InputColumn> inputs) {

  static final String UNINDEXABLE_TYPES = ".*(text|blob|json|geometry)";

  /** Evaluates {@code value} only if every guard is true, and the guards in order. */
  static String formatGuarded(List<String> guards, String value) {
    return guards.stream().map(guard -> "CASE WHEN " + guard + " THEN ").collect(joining())
        + value
        + " END".repeat(guards.size());
  }

  Table table() {
    return from.table();
  }

  Column key() {
    return keyColumn.column();
  }

  /** Returns the indexes that can find a batch's users. */
  List<Index> findKeyIndexes() {
    return keyColumn.access() == KeyColumn.Access.NONE
        ? List.of()
        : table().findIndexesStartingWith(key());
  }

  /** Returns the source's {@code where} as SQL, or TRUE. */
  String filter() {
    return compiledFilter == null ? "TRUE" : compiledFilter.sql();
  }

  /** Returns a condition for the rows of the last {@code days} days; of all days if it is 0. */
  String formatExactWindow(int days) {
    return keyColumn.formatColumn()
        + " IS NOT NULL"
        + (time == null ? "" : " AND " + time.formatCutoff())
        + (time == null || days == 0 ? "" : " AND " + time.formatComparison(">=", days));
  }

  /** Returns the feature's window, the source's {@code where}, and the feature's. */
  List<String> formatGuards(Feature feature) {
    return List.of(formatExactWindow(feature.getReadDays()), filter(), formatCondition(feature));
  }

  /** Returns a condition for the rows that any of {@code features} uses, whatever their time. */
  String formatUsedRowCondition(List<Feature> features) {
    return Stream.concat(
            features.stream().map(this::formatCondition).distinct(), Stream.of("FALSE"))
        .collect(joining(" OR ", filter() + " AND (", ")"));
  }

  private String formatCondition(Feature feature) {
    return SourceProjection.getCondition(feature)
        .map(input -> getFragment(input).sql())
        .orElse("TRUE");
  }

  Stream<SqlFragment> streamFragments(SourceProjection projection) {
    return Stream.concat(
            Stream.ofNullable(compiledFilter), projection.inputs().stream().map(this::getFragment))
        .map(CompiledFragment::fragment);
  }

  /** False if the read returns only plain columns, so that MySQL converts no value. */
  boolean evaluatesExpressions(SourceProjection projection) {
    return table().isView()
        || from.hasJoin()
        || compiledFilter != null
        || projection.inputs().stream()
            .anyMatch(input ->
                input.role() == SourceProjection.Role.CONDITION
                    || !getFragment(input).fragment().isSingleToken());
  }

  /**
   * Returns the driving table's columns of {@code projection}: the key, the time, then the others.
   */
  List<Column> getReferencedColumns(SourceProjection projection) {
    return getReferencedColumns(projection, 0);
  }

  /** {@code tableIndex} is that of {@link TableScope}. */
  List<Column> getReferencedColumns(SourceProjection projection, int tableIndex) {
    return Stream.of(
            Stream.of(key()),
            Stream.ofNullable(time).map(TimeColumn::getColumn),
            streamFragments(projection).flatMap(SqlFragment::streamColumns),
            joins.stream().flatMap(join -> join.columns().stream()))
        .flatMap(columns -> columns)
        .filter(column -> from.scope().getTableIndex(column) == tableIndex)
        .distinct()
        .toList();
  }

  Optional<Index> findCoveringIndex(SourceProjection projection) {
    List<Column> requiredColumns = getReferencedColumns(projection);
    return findKeyIndexes().stream()
        .filter(index -> table().covers(index, requiredColumns))
        .findFirst();
  }

  /** Returns empty if the columns cannot be fully indexed. */
  Optional<String> suggestIndex(SourceProjection projection) {
    List<Column> requiredColumns = getReferencedColumns(projection);
    return keyColumn.access() == KeyColumn.Access.NONE
            || requiredColumns.size() > 16
            || requiredColumns.stream().anyMatch(column -> column.type().matches(UNINDEXABLE_TYPES))
        ? Optional.empty()
        : Optional.of(
            "CREATE INDEX %s ON %s (%s);"
                .formatted(
                    SqlSyntax.quote("retag_" + source.name()),
                    table().toSql(),
                    requiredColumns.stream().map(Column::toSql).collect(joining(", "))));
  }

  /** Without a hint, the optimizer may choose a time index and scan it for every batch. */
  String getKeyIndexHint(SourceProjection projection) {
    return findCoveringIndex(projection)
        .or(() -> findKeyIndexes().stream().findFirst())
        .map(Index::toHint)
        .orElse("");
  }

  /** Selects the key, the time if it is needed, and the inputs. Append a condition to it. */
  String formatSelect(SourceProjection projection, String hint) {
    return formatSelect(keyColumn.formatFingerprint(), projection, hint);
  }

  String formatSelect(String keySql, SourceProjection projection, String hint) {
    StringJoiner columns = new StringJoiner(", ").add(keySql);
    if (time != null) {
      columns.add(time.formatSelectExpression());
    }
    projection.inputs().forEach(input -> columns.add(getInput(input).getSql()));
    return from.formatSelect(columns.toString(), hint)
        + formatWindowClause(projection)
        + filter()
        + " AND ";
  }

  /** Restricts the rows to the window, but not by the source's filter. Append a condition to it. */
  String formatWindowClause(SourceProjection projection) {
    int days = projection.getWindowDays();
    return " WHERE " + (time == null || days == 0 ? "" : time.formatReadWindow(days) + " AND ");
  }

  CompiledFragment getFragment(SourceProjection.Input input) {
    return getInput(input).getFragment();
  }

  InputColumn getInput(SourceProjection.Input input) {
    return requireNonNull(inputs.get(input));
  }

  /**
   * Returns the source's {@code where}, then each feature's within it: those whose last table is
   * that at {@code tableIndex}.
   */
  List<LoadTraits.Condition> getConditions(List<Feature> features, int tableIndex) {
    return Stream.of(
            Stream.ofNullable(source.where())
                .filter(_ -> findLastTableIndex(List.of()) == tableIndex)
                .map(text -> new LoadTraits.Condition(text, filter())),
            features.stream()
                .filter(feature -> feature.where() != null)
                .filter(feature ->
                    findLastTableIndex(SourceProjection.getCondition(feature).stream().toList())
                        == tableIndex)
                .map(feature ->
                    new LoadTraits.Condition(
                        requireNonNull(feature.where()),
                        "(" + formatGuarded(List.of(filter()), formatCondition(feature)) + ")")),
            (tableIndex == 0 ? List.<CompiledFragment>of() : joins.get(tableIndex - 1).filters())
                .stream()
                    .map(filter ->
                        new LoadTraits.Condition(filter.fragment().getText(), filter.sql())))
        .flatMap(conditions -> conditions)
        .distinct()
        .limit(LoadTraits.MAX_CONDITION_COUNT)
        .toList();
  }

  /** Returns the last table that the source's {@code where} or {@code conditions} may read. */
  private int findLastTableIndex(List<SourceProjection.Input> conditions) {
    // The columns of a derived table are not resolved.
    return joins.stream().anyMatch(join -> join.table() == null)
        ? joins.size()
        : streamFragments(new SourceProjection(List.of(), conditions))
            .flatMap(SqlFragment::streamColumns)
            .mapToInt(from.scope()::getTableIndex)
            .max()
            .orElse(0);
  }
}
