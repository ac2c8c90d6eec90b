package io.retag.config;

import io.retag.application.settings.DatabaseSettings;
import io.retag.domain.expression.TagRules;
import io.retag.domain.feature.Feature;
import io.retag.domain.feature.Window;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.rules.Source;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetValue;
import io.retag.domain.value.ValueType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the keys that determine the tags. The result is valid only if no error was reported. */
final class RulesReader {
  private static final int MAX_SOURCE_COUNT = 100;
  private static final int MAX_FEATURE_COUNT = 1000;
  private static final int MAX_LOOKBACK_DAYS = 3_650;
  private static final int MAX_NAME_LENGTH = 64;

  private enum Flag {
    TRUE,
    FALSE
  }

  private final ConfigNode root;
  private final Set<String> databases;
  private final Map<String, String> descriptions = new LinkedHashMap<>();
  private final Map<String, String> valueLocations = new HashMap<>();

  RulesReader(ConfigNode root, Set<String> databases) {
    this.root = root;
    this.databases = databases;
  }

  JobDefinition read() {
    String job = root.get("job").readRequiredText();
    if (!job.isEmpty()) {
      checkName(root.get("job"), job);
    }
    ConfigNode zoneNode = root.get("time_zone");
    ZoneId zone = parseZone(zoneNode, zoneNode.readRequiredText(), ZoneOffset.UTC);

    Map<String, ConfigNode> sourceNodes = readNamedSection("sources", MAX_SOURCE_COUNT);
    List<Source> sources = new ArrayList<>();
    sourceNodes.forEach((name, node) -> sources.add(readSource(name, node, zone)));

    Map<String, ValueType> types = new LinkedHashMap<>();
    List<Feature> features = new ArrayList<>();
    for (var node : readNamedSection("features", MAX_FEATURE_COUNT).entrySet()) {
      Optional<Feature> feature = readFeature(node.getKey(), node.getValue(), sourceNodes);
      feature.ifPresent(features::add);
      types.put(
          node.getKey(),
          feature
              .map(f -> f.aggregate().getResultType(ValueType.UNKNOWN))
              .orElse(ValueType.UNKNOWN));
    }

    Map<String, ConfigNode> tagNodes = new LinkedHashMap<>();
    readNamedSection("tags", TagRules.MAX_TAG_COUNT)
        .forEach((name, node) -> tagNodes.put(name, readDescribedTag(name, node)));
    var targetsReader =
        new TargetsReader(
            root.get("target"),
            tagNodes.keySet(),
            readRetiredTags(root.get("retire"), tagNodes.keySet()));
    List<Target> targets = targetsReader.read();
    targetsReader
        .getExpressionNodes()
        .forEach((name, node) -> valueLocations.put("tags." + name, node.getLocation()));
    targetsReader
        .getUnknownRetiredNames()
        .forEach(name ->
            root.get("retire")
                .reject(
                    "has \"%s\", which is neither a key of a JSON target nor an unused TABLE.ID. Remove it."
                        .formatted(name)));
    List<String> storedTags =
        JobDefinition.listOwnedValues(targets).stream()
            .map(TargetValue::tag)
            .filter(Objects::nonNull)
            .toList();
    TagRules tags =
        new TagsReader(root.get("tags"), tagNodes, types).read(targetsReader, storedTags);
    if (targets.stream()
            .anyMatch(target -> target instanceof Target.Json && target.values().isEmpty())
        && !root.get("tags").isRejected()) {
      root.get("tags").reject("has no tag to store. Add one whose name does not start with _.");
    }
    return new JobDefinition(
        job,
        zone,
        targets,
        readPopulation(root.get("population"), targets.getFirst()),
        List.copyOf(sources),
        List.copyOf(features),
        tags);
  }

  /** Returns where each column and id was written, under the path of the tag that computes it. */
  Map<String, String> getValueLocations() {
    return valueLocations;
  }

  Map<String, String> getDescriptions() {
    return descriptions;
  }

  /** Returns the node of the tag's expression. */
  private ConfigNode readDescribedTag(String name, ConfigNode tag) {
    if (!tag.isMapping()) {
      return tag;
    }
    tag.get("description").readText().ifPresent(text -> descriptions.put(name, text));
    return tag.get("value").requireValue();
  }

  private @Nullable Population readPopulation(ConfigNode population, Target target) {
    if (target instanceof Target.Relation
        && !population.get("table").isSet()
        && !population.isRejected()) {
      root.get("target")
          .getItemsOrSelf()
          .getFirst()
          .reject(
              "has rows only for users with an id, so it cannot list the users. Add population: {table: …, key: …}.");
    }
    if (!population.isSet()) {
      return null;
    }
    ConfigNode table = population.getNonEmpty("table");
    ConfigNode key = population.getNonEmpty("key");
    return new Population(
        readDatabaseName(population.getNonEmpty("database")),
        table.isSet() ? readName(table, TableNameParser::parseTable) : target.rows().table(),
        key.isSet() ? readName(key, TableNameParser::parseIdentifier) : target.rows().key(),
        population.getNonEmpty("where").readSqlCondition());
  }

  private Source readSource(String name, ConfigNode source, ZoneId zone) {
    ConfigNode table = source.get("table").requireValue();
    List<String> rawName = table.readList();
    ConfigNode time = source.getNonEmpty("time");
    for (String key :
        List.of("time_unit", "time_format", "stored_in", "fresh_within_days", "incremental")) {
      if (source.getNonEmpty(key).isSet()) {
        requireTimeColumn(source.get(key), source, name);
      }
    }
    Optional<Source.EpochUnit> timeUnit = source.get("time_unit").readEnum(Source.EpochUnit.class);
    Optional<String> timeFormat =
        source.get("time_format").parseText(ScalarParser::parseTimeFormat);
    if (timeUnit.isPresent() && timeFormat.isPresent()) {
      source
          .get("time_format")
          .reject(
              "cannot be combined with time_unit. Keep time_unit for a time since 1970, or time_format for one like 20261219.");
    }
    ConfigNode storedIn = source.get("stored_in");
    ConfigNode alias = source.getNonEmpty("as");
    ConfigNode join = source.getNonEmpty("join");
    return new Source(
        name,
        readDatabaseName(source.getNonEmpty("database")),
        table.isRejected()
            ? List.of()
            : table.tryParse(() -> TableNameParser.parseTables(rawName)).orElse(List.of()),
        alias.isSet() ? readName(alias, TableNameParser::parseIdentifier) : null,
        join.isSet()
            ? join.parseSql(SqlFragmentValidator::validateJoin)
                .filter(sql -> !sql.isEmpty())
                .orElse(null)
            : null,
        readName(source.get("key"), TableNameParser::parseIdentifier),
        time.isSet() ? readName(time, TableNameParser::parseIdentifier) : null,
        source.getNonEmpty("where").readSqlCondition(),
        timeUnit.orElse(null),
        timeFormat.orElse(null),
        parseZone(storedIn, storedIn.readText().orElse(""), zone),
        source.get("fresh_within_days").readInteger(0, 1, WindowReader.MAX_DAYS),
        source.get("read").readEnum(Source.ReadStrategy.class).orElse(Source.ReadStrategy.AUTO),
        source.get("guard").readEnum(Flag.class).orElse(Flag.TRUE) == Flag.TRUE,
        readLookbackDays(source.get("incremental")));
  }

  private static @Nullable Integer readLookbackDays(ConfigNode incremental) {
    return incremental.isSet()
        ? incremental.get("lookback_days").requireValue().readInteger(0, 0, MAX_LOOKBACK_DAYS)
        : null;
  }

  private static Optional<Feature> readFeature(
      String name, ConfigNode feature, Map<String, ConfigNode> sources) {
    String from = feature.get("from").readRequiredText();
    ConfigNode value = feature.get("value").requireValue();
    Optional<FeatureCall> call = value.parseSql(FeatureCall::parse);
    Window window = WindowReader.read(feature);
    String where = feature.getNonEmpty("where").readSqlCondition();
    ConfigNode source = sources.get(from);
    if (source == null) {
      if (!from.isEmpty()) {
        rejectUnknownName(feature.get("from"), from, "sources", sources.keySet());
      }
    } else if (!window.equals(Window.UNBOUNDED)
        && !WindowReader.findWindowKeys(feature).isEmpty()) {
      requireTimeColumn(WindowReader.findWindowKeys(feature).getFirst(), source, from);
    } else if (call.isPresent() && call.get().aggregate().needsTime()) {
      requireTimeColumn(value, source, from);
    }
    return call.map(c ->
        new Feature(
            name, from, c.aggregate(), c.argument(), c.topCount(), c.weight(), window, where));
  }

  private static void requireTimeColumn(ConfigNode node, ConfigNode source, String sourceName) {
    if (!source.get("time").isSet() && !source.isRejected()) {
      node.reject("needs each row's time. Add \"time: COLUMN\" to sources." + sourceName + ".");
    }
  }

  private static List<String> readRetiredTags(ConfigNode retire, Set<String> tags) {
    Set<String> names = new LinkedHashSet<>(retire.readList());
    if (names.size() > TagRules.MAX_TAG_COUNT) {
      retire.reject(
          "has more than " + TagRules.MAX_TAG_COUNT + " names. Retire them over several runs.");
    }
    for (String name : names) {
      checkName(retire, name);
      if (tags.contains(name)) {
        retire.reject("has \"" + name + "\", which is also in tags. Remove it from one of them.");
      }
    }
    return List.copyOf(names);
  }

  private String readDatabaseName(ConfigNode node) {
    String name = node.readText().orElse(DatabaseSettings.MAIN);
    if (!name.equals(DatabaseSettings.MAIN) && !databases.contains(name)) {
      rejectUnknownName(node, name, "databases", databases);
    }
    return name;
  }

  private static void rejectUnknownName(
      ConfigNode node, String name, String section, Set<String> names) {
    // The value may be a JDBC URL with a password instead of a name, so it is not quoted.
    String displayName =
        name.contains(":") ? "a URL-like value" : '"' + NameSuggester.truncate(name) + '"';
    node.reject(
        "names %s, which is not in %s.%s"
            .formatted(
                displayName,
                section,
                names.isEmpty() ? " Add it." : NameSuggester.formatSuggestion(name, names)));
  }

  private static ZoneId parseZone(ConfigNode node, String id, ZoneId defaultZone) {
    try {
      return id.isEmpty() ? defaultZone : ZoneId.of(id);
    } catch (DateTimeException e) {
      node.reject(
          "is not a time zone. Write one like Asia/Shanghai, UTC or +08:00.%s"
              .formatted(
                  id.contains("/")
                      ? NameSuggester.formatSuggestion(id, ZoneId.getAvailableZoneIds())
                      : ""));
      return defaultZone;
    }
  }

  static String readName(ConfigNode node, UnaryOperator<String> parser) {
    String rawName = node.readRequiredText();
    return rawName.isEmpty() ? "" : node.tryParse(() -> parser.apply(rawName)).orElse("");
  }

  private Map<String, ConfigNode> readNamedSection(String section, int maxCount) {
    Map<String, ConfigNode> nodes = root.get(section).getNamedChildren(maxCount);
    nodes.forEach((name, node) -> checkName(node, name));
    return nodes;
  }

  private static void checkName(ConfigNode node, String name) {
    if (name.isBlank()
        || name.codePointCount(0, name.length()) > MAX_NAME_LENGTH
        || name.chars().anyMatch(c -> Character.isISOControl(c) || c == '"' || c == '\\')) {
      node.reject(
          "needs a name of 1 to %d characters, on one line, without \" or \\."
              .formatted(MAX_NAME_LENGTH));
    }
  }
}
