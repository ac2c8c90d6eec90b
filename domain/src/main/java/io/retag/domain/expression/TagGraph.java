package io.retag.domain.expression;

import static java.util.Objects.requireNonNull;

import io.retag.domain.expression.Expression.Call;
import io.retag.domain.expression.Expression.Name;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The dependency graph of the tags. */
final class TagGraph {
  /** The features, tags and percentile calls (by key) that expressions reference. */
  record Dependencies(Set<String> features, Set<String> tags, Map<String, Call> percentiles) {
    Dependencies() {
      this(new LinkedHashSet<>(), new LinkedHashSet<>(), new LinkedHashMap<>());
    }

    void add(Dependencies other) {
      features.addAll(other.features);
      tags.addAll(other.tags);
      percentiles.putAll(other.percentiles);
    }
  }

  private final Set<String> features;
  private final Map<String, Dependencies> directDependencies = new LinkedHashMap<>();
  private final Set<String> topologicalOrder = new LinkedHashSet<>();
  private final Map<String, List<String>> cycles = new HashMap<>();

  TagGraph(Map<String, Expression> tags, Set<String> features) {
    this.features = features;
    tags.keySet().forEach(tag -> directDependencies.put(tag, new Dependencies()));
    directDependencies.forEach(
        (tag, dependencies) -> collectDependencies(requireNonNull(tags.get(tag)), dependencies));
    directDependencies.keySet().forEach(tag -> visitTag(tag, new LinkedHashSet<>()));
  }

  /** Returns every tag, each after its dependencies. */
  Set<String> getTopologicalOrder() {
    return topologicalOrder;
  }

  /**
   * Returns the path from {@code tag} back to itself. Each cycle is recorded for one of its tags.
   */
  Optional<List<String>> findCycle(String tag) {
    return Optional.ofNullable(cycles.get(tag));
  }

  Dependencies getDirectDependencies(String tag) {
    return requireNonNull(directDependencies.get(tag));
  }

  /** Returns the direct and indirect dependencies of {@code expression}. */
  Dependencies findTransitiveDependencies(Expression expression) {
    Dependencies dependencies = new Dependencies();
    collectDependencies(expression, dependencies);
    Dependencies closure = findTransitiveDependencies(dependencies.tags());
    closure.add(dependencies);
    return closure;
  }

  /** Returns {@code tags} and their transitive dependencies. */
  Dependencies findTransitiveDependencies(Collection<String> tags) {
    Dependencies closure = new Dependencies();
    closure.tags().addAll(tags);
    Deque<String> pending = new ArrayDeque<>(tags);
    while (!pending.isEmpty()) {
      Dependencies dependencies = getDirectDependencies(pending.remove());
      for (String tag : dependencies.tags()) {
        if (!closure.tags().contains(tag)) {
          pending.add(tag);
        }
      }
      closure.add(dependencies);
    }
    return closure;
  }

  private void collectDependencies(Expression expression, Dependencies dependencies) {
    switch (expression) {
      case Name(String name) when features.contains(name) -> dependencies.features().add(name);
      case Name(String name) when directDependencies.containsKey(name) ->
          dependencies.tags().add(name);
      case Call call when call.function().ranksUsers() ->
          dependencies.percentiles().put(call.toText(), call);
      default -> {}
    }
    for (Expression operand : expression.operands()) {
      collectDependencies(operand, dependencies);
    }
  }

  private void visitTag(String tag, Set<String> path) {
    if (topologicalOrder.contains(tag)) {
      return;
    } else if (!path.add(tag)) {
      cycles.computeIfAbsent(
          tag, start -> path.stream().dropWhile(step -> !step.equals(start)).toList());
      return;
    }
    for (String dependency : getDirectDependencies(tag).tags()) {
      visitTag(dependency, path);
    }
    path.remove(tag);
    topologicalOrder.add(tag);
  }
}
