package io.retag.domain.expression;

import static java.util.Objects.requireNonNull;

import io.retag.domain.expression.Expression.Call;
import io.retag.domain.expression.Expression.Literal;
import io.retag.domain.expression.Expression.Name;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.value.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A job's tags. If the rules have errors, only {@link #check} may be called. */
public final class TagRules {
  public static final int MAX_TAG_COUNT = 1000;
  public static final int MAX_PERCENTILE_COUNT = 200;

  private final Map<String, Expression> expressions;
  private final Set<String> features;
  private final TagGraph graph;
  private final List<String> storedTags;
  private final TagGraph.Dependencies storedTagDependencies;

  /** Stores every tag that is not a helper. */
  public TagRules(Map<String, Expression> tags, Set<String> featureNames) {
    this(tags, featureNames, tags.keySet().stream().filter(tag -> !isHelper(tag)).toList());
  }

  /** {@code tags} must iterate in file order. {@code storedTags} may repeat a tag. */
  public TagRules(Map<String, Expression> tags, Set<String> featureNames, List<String> storedTags) {
    if (tags.size() > MAX_TAG_COUNT) {
      throw new Mistakes(
          "tags", "there are more than " + MAX_TAG_COUNT + " tags. Split them over several jobs.");
    }
    expressions = new LinkedHashMap<>(tags);
    features = Set.copyOf(featureNames);
    graph = new TagGraph(expressions, features);
    this.storedTags = storedTags;
    storedTagDependencies = graph.findTransitiveDependencies(storedTags);
  }

  public static boolean isHelper(String tag) {
    return tag.startsWith("_");
  }

  /** Returns the tag behind each stored value. */
  public List<String> getStoredTags() {
    return storedTags;
  }

  /** Returns the features that the stored tags depend on. */
  public Set<String> getUsedFeatures() {
    return Collections.unmodifiableSet(storedTagDependencies.features());
  }

  /** Returns the distinct percentiles that the stored tags depend on, sorted by key. */
  public List<Percentile> getPercentiles() {
    return new TreeMap<>(storedTagDependencies.percentiles())
        .values().stream().flatMap(this::streamThresholds).toList();
  }

  /** Returns the canonical text of each tag, sorted by name. */
  public SortedMap<String, String> getCanonicalTexts() {
    SortedMap<String, String> texts = new TreeMap<>();
    expressions.forEach((tag, expression) -> texts.put(tag, expression.toText()));
    return texts;
  }

  /**
   * Returns at most one error per tag, located at {@code tags.NAME}. A feature that is absent from
   * {@code featureTypes} has type UNKNOWN.
   */
  public List<Mistake> check(Map<String, ValueType> featureTypes) {
    if (graph.findTransitiveDependencies(expressions.keySet()).percentiles().size()
        > MAX_PERCENTILE_COUNT) {
      return List.of(
          new Mistake(
              "tags",
              "the tags have more than "
                  + MAX_PERCENTILE_COUNT
                  + " distinct calls of percentile, ntile and in_top. Use fewer."));
    }
    List<Mistake> mistakes = new ArrayList<>();
    compileSteps(createCompiler(List.of(), featureTypes, Map.of(), LocalDate.EPOCH), 0, mistakes);
    return List.copyOf(mistakes);
  }

  /**
   * Compiles the tags for evaluation.
   *
   * @param featureOrder the features at the start of a row; any other feature is NULL
   * @param thresholds by {@link Percentile#key()}; a missing one is NULL
   */
  public TagProgram compile(
      List<String> featureOrder,
      Map<String, ValueType> featureTypes,
      Map<String, BigDecimal> thresholds,
      LocalDate asOf) {
    TagCompiler compiler = createCompiler(featureOrder, featureTypes, thresholds, asOf);
    List<Mistake> mistakes = new ArrayList<>();
    Map<String, TagProgram.Step> steps = compileSteps(compiler, featureOrder.size(), mistakes);
    Mistakes.throwIfAny(mistakes);

    Map<String, TagProgram.Sampler> samplers = new HashMap<>();
    for (Call call : storedTagDependencies.percentiles().values()) {
      samplers.put(
          new RankingCall(call).getSampleKey(),
          new TagProgram.Sampler(
              compiler.compile(call.arguments().get(0)).evaluator(),
              selectSteps(steps, graph.findTransitiveDependencies(call).tags()),
              compiler.compile(RankingCall.getCondition(call)).toCondition()));
    }
    return new TagProgram(
        featureOrder.size() + steps.size(),
        expressions.keySet().stream().map(steps::get).toList(),
        storedTags.stream().map(steps::get).toList(),
        selectSteps(steps, storedTagDependencies.tags()),
        samplers);
  }

  private TagCompiler createCompiler(
      List<String> featureOrder,
      Map<String, ValueType> types,
      Map<String, BigDecimal> thresholds,
      LocalDate asOf) {
    TagCompiler compiler = new TagCompiler(thresholds, asOf);
    for (String feature : features) {
      int columnIndex = featureOrder.indexOf(feature);
      Evaluator evaluator =
          columnIndex < 0
              ? new Evaluator.Constant(null)
              : new Evaluator.ColumnReference(columnIndex);
      compiler.defineName(feature, types.getOrDefault(feature, ValueType.UNKNOWN), evaluator, 1);
    }
    return compiler;
  }

  private Map<String, TagProgram.Step> compileSteps(
      TagCompiler compiler, int firstColumnIndex, List<Mistake> mistakes) {
    Map<String, TagProgram.Step> steps = new LinkedHashMap<>();
    Set<String> validatedPercentiles = new HashSet<>();
    for (String tag : graph.getTopologicalOrder()) {
      Expression expression = requireNonNull(expressions.get(tag));
      TypedExpression typed = TypedExpression.ofLiteral(expression, null);
      try {
        rejectCycle(tag);
        rejectAmbiguousNames(tag, expression);
        // A tag that depends on a later tag is part of a cycle, which is reported for the later
        // tag.
        if (steps.keySet().containsAll(graph.getDirectDependencies(tag).tags())) {
          graph
              .getDirectDependencies(tag)
              .percentiles()
              .forEach((key, call) -> {
                if (!validatedPercentiles.contains(key)) {
                  checkPercentile(call);
                  validatedPercentiles.add(key);
                }
              });
          typed = compiler.compile(expression);
        }
      } catch (Mistakes e) {
        mistakes.add(new Mistake("tags." + tag, "tag \"" + tag + "\" " + e.getMessage()));
      }
      int columnIndex = firstColumnIndex + steps.size();
      steps.put(
          tag, new TagProgram.Step(tag, expression, typed.type(), columnIndex, typed.evaluator()));
      Evaluator reference =
          expression instanceof Literal
              ? typed.evaluator()
              : new Evaluator.ColumnReference(columnIndex);
      compiler.defineName(tag, typed.type(), reference, typed.termCount());
    }
    return steps;
  }

  private void rejectCycle(String tag) {
    Optional<List<String>> cycle = graph.findCycle(tag);
    if (cycle.isPresent()) {
      throw new Mistakes(
          "depends on itself, in the cycle %s -> %s. Replace one of these tag references with features."
              .formatted(String.join(" -> ", cycle.get()), tag));
    }
  }

  /**
   * A name of both a feature and a tag means the feature in that tag's own expression, and as the
   * first argument of percentile. Elsewhere it could mean either.
   */
  private void rejectAmbiguousNames(String tag, Expression expression) {
    if (expression instanceof Name(String name)
        && !name.equals(tag)
        && features.contains(name)
        && !expressions.getOrDefault(name, expression).equals(expression)) {
      throw new Mistakes(
          "uses \"%s\", which is ambiguous: it is both a feature and a tag with another value. Rename the feature, for example to \"%s_raw\"."
              .formatted(name, name));
    }
    boolean isPercentile = expression instanceof Call call && call.function().ranksUsers();
    expression.operands().stream()
        .skip(isPercentile ? 1 : 0)
        .forEach(operand -> rejectAmbiguousNames(tag, operand));
  }

  private void checkPercentile(Call call) {
    if (!(call.arguments().get(0) instanceof Name(String name) && features.contains(name))) {
      throw new Mistakes(
          "takes the %s of %s, which is not a feature. Name a feature there."
              .formatted(
                  call.function(), ExpressionFormatter.formatQuoted(call.arguments().get(0))));
    } else if (!graph
        .findTransitiveDependencies(RankingCall.getCondition(call))
        .percentiles()
        .isEmpty()) {
      throw new Mistakes(
          "calls %s with the condition %s, which depends on a percentile, ntile or in_top. All of them are computed in one pass, so use a fixed threshold there."
              .formatted(
                  call.function(),
                  ExpressionFormatter.formatQuoted(RankingCall.getCondition(call))));
    }
  }

  private Stream<Percentile> streamThresholds(Call call) {
    RankingCall ranking = new RankingCall(call);
    Set<String> featuresUsed =
        Collections.unmodifiableSet(graph.findTransitiveDependencies(call).features());
    return ranking.listThresholds().entrySet().stream()
        .map(threshold ->
            new Percentile(
                threshold.getKey(), threshold.getValue(), ranking.getSampleKey(), featuresUsed));
  }

  private static List<TagProgram.Step> selectSteps(
      Map<String, TagProgram.Step> steps, Set<String> tags) {
    return steps.values().stream().filter(step -> tags.contains(step.tag())).toList();
  }
}
