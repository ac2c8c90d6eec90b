package io.retag.cli;

import io.retag.application.init.InferredConfig;
import io.retag.application.init.InferredConfig.Events;
import io.retag.application.init.InferredConfig.ItemJoin;
import io.retag.application.init.InferredConfig.OtherTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Arranges an inferred configuration for the template starter.yml. */
final class StarterModel {
  private static final String COMMENT_PREFIX = "# ";

  private StarterModel() {}

  static Map<String, Object> build(InferredConfig config) {
    List<ItemJoin> joins = Stream.ofNullable(config.itemJoin()).toList();
    List<Map<String, Object>> blocks = new ArrayList<>();
    for (Events events : config.sources()) {
      blocks.add(buildSource("", "", events, List.of()));
    }
    for (ItemJoin join : joins) {
      blocks.add(
          buildSource(
              "Candidate: the items of each order. Its feature and tag are below.",
              COMMENT_PREFIX,
              join.orders(),
              joins));
    }
    String heading = "Other candidates. Each needs a feature and a tag.";
    for (Events events : config.otherSources()) {
      blocks.add(buildSource(heading, COMMENT_PREFIX, events, List.of()));
      heading = "";
    }
    return Map.of(
        "config", config,
        "sourceBlocks", blocks,
        "itemJoins", joins,
        "targets", config.otherTargets().stream().map(StarterModel::buildTarget).toList(),
        "condition",
            config.sources().stream()
                .findFirst()
                .map(events -> "count_" + events.name() + "_90d >= 3")
                .orElse("example"));
  }

  private static Map<String, Object> buildSource(
      String heading, String prefix, Events events, List<ItemJoin> joins) {
    return Map.of(
        "heading",
        heading,
        "prefix",
        prefix,
        "sourceName",
        joins.isEmpty() ? events.name() : joins.getFirst().name(),
        "events",
        events,
        "isSharded",
        events.tables().size() > 1,
        "joins",
        joins,
        "suggestsIncremental",
        prefix.isEmpty());
  }

  private static Map<String, Object> buildTarget(OtherTarget target) {
    return Map.of(
        "candidate",
        target,
        "isColumns",
        target.storage() instanceof InferredConfig.ValueColumns,
        "isRows",
        target.storage() instanceof InferredConfig.IdRows,
        "hasInsert",
        !target.insert().isEmpty());
  }
}
