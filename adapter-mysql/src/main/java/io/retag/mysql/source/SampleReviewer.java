package io.retag.mysql.source;

import static java.util.stream.Collectors.joining;

import io.retag.application.port.Failure;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.SourceProjection;
import io.retag.domain.feature.Window;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Evaluates features on the oldest and newest rows, and explains results that may surprise. */
record SampleReviewer(AsOfSession session, List<SourceTable> tables, SourceProjection projection) {
  private static final int SAMPLE_ROW_COUNT = 5000;
  private static final String NUMBER = "[-+]?\\d+(\\.\\d+)?";

  /** The functions that are 0 instead of NULL for a user without rows. */
  private static final Set<AggregateFunction> COUNTING_FUNCTIONS =
      Set.of(
          AggregateFunction.COUNT,
          AggregateFunction.COUNT_DISTINCT,
          AggregateFunction.SUM,
          AggregateFunction.ACTIVE_DAYS,
          AggregateFunction.LONGEST_STREAK,
          AggregateFunction.CURRENT_STREAK);

  /** Throws PermanentFailure if a sampled row would fail a run. */
  List<Mistake> findAdvice() {
    List<Mistake> advice = new ArrayList<>();
    List<Feature> features = projection.features();
    List<List<String>> values =
        features.stream().<List<String>>map(_ -> new ArrayList<>()).toList();
    int rowCount = 0;
    for (SourceTable table : Stream.of(tables.getFirst(), tables.getLast()).distinct().toList()) {
      for (String suffix : table.from().formatSampleSuffixes(SAMPLE_ROW_COUNT, session)) {
        rowCount += collectValues(table, suffix, values);
        findPlaceholderTime(table, suffix).ifPresent(advice::add);
      }
    }
    for (int index = 0; rowCount > 0 && index < features.size(); index++) {
      Feature feature = features.get(index);
      reviewFeature(feature, values.get(index))
          .forEach(message ->
              advice.add(
                  new Mistake(
                      "features." + feature.name() + ".value",
                      "feature \"" + feature.name() + "\" " + message)));
    }
    return advice.stream().distinct().toList();
  }

  /** Adds each feature's non-NULL values to its list, and returns the number of rows sampled. */
  private int collectValues(SourceTable table, String suffix, List<List<String>> values) {
    String columns =
        projection.features().stream()
            .map(feature ->
                SourceTable.formatGuarded(
                    table.formatGuards(feature),
                    SourceProjection.getArgument(feature)
                        .map(input ->
                            input.role() == SourceProjection.Role.PRESENCE
                                ? "NULLIF(" + table.getInput(input).getSql() + ", 0)"
                                : table.getInput(input).getSql())
                        .orElse("1")))
            .map(value -> "LEFT(" + value + ", 40)")
            .collect(joining(", "));
    String sql = table.from().formatSelect(columns, "") + suffix;
    EvaluationDiagnoser diagnoser = new EvaluationDiagnoser(session, table, projection, "", suffix);
    try {
      diagnoser.rejectTruncation();
      return session.executeWithoutTimeout(s -> {
        return s.queryList(
                sql,
                row -> {
                  for (int index = 0; index < values.size(); index++) {
                    Optional.ofNullable(row.getString(index + 1)).ifPresent(values.get(index)::add);
                  }
                  return true;
                })
            .size();
      });
    } catch (Failure e) {
      throw diagnoser.attributeFailure(e);
    }
  }

  private Optional<Mistake> findPlaceholderTime(SourceTable table, String suffix) {
    return Optional.ofNullable(table.time())
        .flatMap(column ->
            new TimeSampler(session, table, column)
                .findPlaceholderDate(table.formatUsedRowCondition(projection.features()), suffix))
        .map(date ->
            new Mistake(
                "sources." + table.source().name() + ".time",
                "source \"%s\" has rows dated %s in %s, which is usually a placeholder for no time. They count as events of that day; exclude them with where."
                    .formatted(table.source().name(), date, table.source().time())));
  }

  private List<String> reviewFeature(Feature feature, List<String> values) {
    List<String> advice = new ArrayList<>();
    Optional<SourceProjection.Input> argument = SourceProjection.getArgument(feature);
    boolean counts = COUNTING_FUNCTIONS.contains(feature.aggregate());
    if (values.isEmpty()
        && (!counts
            || (argument.isPresent()
                && feature.where() == null
                && feature.window().equals(Window.UNBOUNDED)))) {
      advice.add(
          "is %s for every sampled user: no sampled row in its window meets its conditions and has a value. Check its where, its days and its expression."
              .formatted(counts ? "0, since its expression is NULL," : "NULL"));
    }
    if (argument.isEmpty()) {
      return advice;
    }
    InputColumn input = tables.getLast().getInput(argument.get());
    values.forEach(input::verifyOrderable);
    String text = argument.get().sql();
    boolean ordered =
        feature.aggregate() == AggregateFunction.MIN
            || feature.aggregate() == AggregateFunction.MAX;
    List<String> nonBlank = values.stream().filter(value -> !value.isBlank()).toList();
    if (ordered
        && input.getType().type() == ValueType.TEXT
        && !nonBlank.isEmpty()
        && nonBlank.stream().allMatch(value -> value.replace("\"", "").matches(NUMBER))) {
      advice.add(
          "compares numbers that are stored as text, so '9' is greater than '100'. For numeric order, write cast(%s as decimal(20, 4))."
              .formatted(text));
    }
    if (input.getType().type() == ValueType.DATE || input.getType().type() == ValueType.DATETIME) {
      values.stream()
          .filter(value ->
              TimeSampler.PLACEHOLDER_DATES.stream()
                  .anyMatch(date -> value.startsWith(date.toString())))
          .findFirst()
          .ifPresent(value ->
              advice.add(
                  "reads the time %s, which is usually a placeholder for no time. Exclude it with where."
                      .formatted(value)));
    }
    Stream.of(argument, SourceProjection.getWeight(feature))
        .flatMap(Optional::stream)
        .map(tables.getLast()::getInput)
        .filter(column ->
            column.getType().floating() && column.getFragment().fragment().hasArithmetic())
        .flatMap(column -> column.getFragment().fragment().streamColumns())
        .filter(column -> column.type().equals("float") || column.type().equals("double"))
        .findFirst()
        .ifPresent(column ->
            advice.add(
                "does arithmetic on %s, a %s, so MySQL's results have binary rounding errors: 19.99 * 3 is not 59.97. For money, write cast(%1$s as decimal(20, 2))."
                    .formatted(column.name(), column.type().toUpperCase(Locale.ROOT))));
    return advice;
  }
}
