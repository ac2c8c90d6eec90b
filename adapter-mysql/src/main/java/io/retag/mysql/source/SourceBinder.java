package io.retag.mysql.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.result.Field;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.Source;
import io.retag.domain.time.ZoneOffsets;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.VectorType;
import io.retag.mysql.catalog.Table;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.catalog.ValidationErrorCollector;
import io.retag.mysql.key.KeyColumn;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates a source and its features against table metadata and the server's SQL parser. */
public final class SourceBinder {
  private final Source source;
  private final List<Feature> features;
  private final AsOfSession session;
  private final TableMetadataReader metadataReader;
  private final String configPath;
  private final Map<ZoneId, ZoneOffsets> offsets = new HashMap<>();

  /** Each input, and the path of the first key that uses it. */
  private final Map<SourceProjection.Input, String> inputs = new LinkedHashMap<>();

  public SourceBinder(Source source, List<Feature> features, AsOfSession session) {
    this.source = source;
    this.features = features;
    this.session = session.createSibling();
    this.metadataReader = new TableMetadataReader(session.getExecutor());
    this.configPath = "sources." + source.name();
    for (Feature feature : features) {
      String path = "features." + feature.name();
      SourceProjection.getArgument(feature)
          .ifPresent(input -> inputs.putIfAbsent(input, path + ".value"));
      SourceProjection.getWeight(feature)
          .ifPresent(input -> inputs.putIfAbsent(input, path + ".value"));
      SourceProjection.getCondition(feature)
          .ifPresent(input -> inputs.putIfAbsent(input, path + ".where"));
    }
  }

  /** {@code fixedTables} is null when the source's names and patterns are to be matched now. */
  public MysqlSource bind(@Nullable List<String> fixedTables, KeyColumn users) {
    List<String> names = fixedTables == null ? matchTables() : fixedTables;
    // The tables share a structure, so only the first invalid table is reported.
    List<SourceTable> tables =
        names.stream()
            .map(name -> bind(metadataReader.require(name, configPath + ".table"), users))
            .toList();
    ValidationErrorCollector errors = new ValidationErrorCollector();
    Map<SourceProjection.Input, VectorType> types = new HashMap<>();
    inputs.forEach((input, path) ->
        errors
            .collect(() -> resolveCommonType(input, path, tables))
            .ifPresent(type -> types.put(input, type)));
    errors.throwIfAny();
    return new MysqlSource(source, session, users, tables, features, types);
  }

  /** Resolves patterns and removes duplicate tables. */
  private List<String> matchTables() {
    Map<String, String> names = new LinkedHashMap<>();
    for (String name : source.tables()) {
      List<String> matched = name.contains("*") ? metadataReader.findMatching(name) : List.of(name);
      matched.forEach(table -> names.putIfAbsent(metadataReader.getFullName(table), table));
    }
    if (names.isEmpty()) {
      throw new Mistakes(
          configPath + ".table",
          "no base table of database \"%s\" matches %s. Check the pattern, and this account's grants."
              .formatted(source.database(), String.join(", ", source.tables())));
    }
    return List.copyOf(names.values());
  }

  private SourceTable bind(Table table, KeyColumn users) {
    JoinBinder.BoundJoin join = new JoinBinder(source, session).bind(table);
    FromClause from = join.from();
    FragmentCompiler compiler = new FragmentCompiler(session, from);
    SourceProjection projection = SourceProjection.of(features);
    ValidationErrorCollector errors = new ValidationErrorCollector();
    Optional<KeyColumn> key =
        errors.collect(() ->
            users
                .bindColumn(
                    table,
                    table.requireKeyColumn(source.key(), configPath + ".key"),
                    configPath + ".key",
                    session.getExecutor())
                .withQualifier(from.scope().formatQualifier(0)));
    Optional<TimeColumn> time =
        Optional.ofNullable(source.time())
            .flatMap(name ->
                errors.collect(() ->
                    new TimeColumn(
                        source,
                        from,
                        projection.getWindowDays(),
                        session,
                        zone -> offsets.computeIfAbsent(zone, ZoneOffsets::new))));
    Optional<CompiledFragment> filter =
        Optional.ofNullable(source.where())
            .flatMap(
                text -> errors.collect(() -> compiler.compile(text, true, configPath + ".where")));
    Map<SourceProjection.Input, CompiledFragment> fragments = new LinkedHashMap<>();
    inputs.forEach((input, path) ->
        errors
            .collect(() ->
                compiler.compile(
                    input.sql(), input.role() == SourceProjection.Role.CONDITION, path))
            .ifPresent(fragment -> fragments.put(input, fragment)));
    Map<SourceProjection.Input, String> selected = new LinkedHashMap<>();
    fragments.forEach((input, fragment) -> selected.put(input, formatInput(input, fragment.sql())));
    String sql =
        from.formatSelect(
                Stream.concat(selected.values().stream(), Stream.of("1")).collect(joining(", ")),
                "")
            + " LIMIT 0";
    Iterator<Field> fields = session.execute(s -> s.describe(sql)).iterator();
    Map<SourceProjection.Input, InputColumn> columns = new HashMap<>();
    selected.forEach((input, select) ->
        columns.put(
            input,
            new InputColumn(
                requireNonNull(fragments.get(input)),
                select,
                fields.next(),
                input.role() == SourceProjection.Role.QUOTIENT,
                findOrderingFeature(input))));
    features.forEach(feature -> checkNumericInputs(feature, columns, errors));
    errors.throwIfAny();
    SourceTable bound =
        new SourceTable(
            source,
            from,
            join.tables(),
            key.orElseThrow(),
            time.orElse(null),
            filter.orElse(null),
            columns);
    compiler.validateView(bound.getReferencedColumns(projection), configPath + ".table");
    for (int index = 1; index <= join.tables().size(); index++) {
      Table joined = join.tables().get(index - 1).table();
      if (joined != null) {
        new FragmentCompiler(session, FromClause.of(joined, null))
            .validateView(bound.getReferencedColumns(projection, index), configPath + ".join");
      }
    }
    if (source.lookbackDays() != null) {
      SegmentedTable.findUnsupportedReason(bound, projection, session)
          .ifPresent(reason -> {
            throw new Mistakes(
                configPath + ".incremental",
                "source \"%s\" cannot be incremental, because %s. Remove incremental."
                    .formatted(source.name(), reason));
          });
    }
    time.ifPresent(column -> new TimeSampler(session, bound, column).validateEncoding());
    return bound;
  }

  private @Nullable String findOrderingFeature(SourceProjection.Input input) {
    return features.stream()
        .filter(feature ->
            feature.aggregate() == AggregateFunction.MIN
                || feature.aggregate() == AggregateFunction.MAX)
        .filter(feature -> SourceProjection.getArgument(feature).equals(Optional.of(input)))
        .map(Feature::name)
        .findFirst()
        .orElse(null);
  }

  private static String formatInput(SourceProjection.Input input, String sql) {
    return switch (input.role()) {
      case VALUE, QUOTIENT -> sql;
      case CONDITION -> sql + " IS TRUE";
      case PRESENCE -> sql + " IS NOT NULL";
    };
  }

  private static VectorType resolveCommonType(
      SourceProjection.Input input, String path, List<SourceTable> tables) {
    VectorType commonType = tables.get(0).getInput(input).getType();
    for (SourceTable table : tables) {
      VectorType type = table.getInput(input).getType();
      if (type.type() != commonType.type()) {
        throw new Mistakes(
            path,
            "%s is %s in table %s, but %s in %s. Cast it to one type."
                .formatted(
                    input.sql(),
                    commonType.type().describe(),
                    tables.get(0).table().name(),
                    type.type().describe(),
                    table.table().name()));
      }
      commonType =
          new VectorType(
              type.type(),
              Math.max(type.scale(), commonType.scale()),
              type.floating() || commonType.floating(),
              Math.max(type.sumScale(), commonType.sumScale()));
    }
    return commonType;
  }

  private static void checkNumericInputs(
      Feature feature,
      Map<SourceProjection.Input, InputColumn> columns,
      ValidationErrorCollector errors) {

    (feature.aggregate().needsNumber()
            ? SourceProjection.getArgument(feature)
            : SourceProjection.getWeight(feature))
        .ifPresent(input -> {
          InputColumn column = columns.get(input);
          if (column != null && column.getType().type() != ValueType.NUMBER) {
            errors.add(
                "features." + feature.name() + ".value",
                "feature \"%s\" computes with %s, which is %s. Use a number, such as cast(%2$s as decimal(20, 4))."
                    .formatted(feature.name(), input.sql(), column.getType().type().describe()));
          }
        });
  }
}
