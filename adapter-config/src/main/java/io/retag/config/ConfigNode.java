package io.retag.config;

import static java.util.Objects.requireNonNull;

import io.retag.application.settings.Secrets;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A configuration key with its scalar, list or mapping value. {@link #get} registers a key as
 * known, so the readers alone define the valid keys. An invalid value is reported and read as
 * absent, so that parsing continues and collects the remaining errors.
 */
final class ConfigNode {
  static final int MAX_DEPTH = 16;

  /** In these sections a key is a name, and is not split at dots. */
  private static final Pattern NAME_KEYED_SECTIONS =
      Pattern.compile(
          "tags|run\\.max_changed|target(\\.\\d+)?\\.(columns|insert|(rows|list)\\.ids)");

  private static final String COMMENT_HINT =
      " YAML ends an unquoted value at \" #\": if that is part of the value, put the value in quotes.";

  private final ConfigErrorCollector errors;
  private final PlaceholderResolver placeholders;
  private final @Nullable ConfigNode parent;
  private final String path;
  private final Map<String, ConfigNode> children = new LinkedHashMap<>();
  private final Set<String> knownKeys = new LinkedHashSet<>();
  private int line;
  private String location;
  private @Nullable String text;

  /** Null unless the file gives the text. */
  private @Nullable YamlScalar scalar;

  private @Nullable List<ConfigNode> items;
  private boolean isNull;
  private boolean overridesMergedKey;
  private boolean rejected;

  private ConfigNode(
      ConfigErrorCollector errors,
      PlaceholderResolver placeholders,
      @Nullable ConfigNode parent,
      String path,
      int line) {
    this.errors = errors;
    this.placeholders = placeholders;
    this.parent = parent;
    this.path = path;
    this.line = line;
    this.location = errors.formatLocation(line);
  }

  static ConfigNode createRoot(ConfigErrorCollector errors, PlaceholderResolver placeholders) {
    return new ConfigNode(errors, placeholders, null, "", 0);
  }

  /**
   * Returns the node for {@code key}, declared on {@code line}. {@code a.b} is child {@code b} of
   * {@code a}.
   */
  ConfigNode addKey(String key, int line) {
    ConfigNode node = getOrCreateDescendant(key, line, errors.formatLocation(line));
    if (node.text != null || node.items != null) {
      rejectDuplicateKey(key, line, node.line);
    }
    return node;
  }

  ConfigNode addItem(int line) {
    ConfigNode item =
        new ConfigNode(
            errors,
            placeholders,
            this,
            path.equals("target")
                ? getChildPath(Integer.toString(requireNonNull(items).size()))
                : path,
            line);
    requireNonNull(items).add(item);
    return item;
  }

  void setScalar(YamlScalar scalar) {
    this.scalar = scalar;
    text = scalar.getValue();
    isNull = scalar.isNull();
  }

  /** Records that the child {@code name} replaces a key that "<<" merges. */
  void markMergeOverride(String name) {
    ConfigNode child = children.get(name);
    if (child != null) {
      child.overridesMergedKey = true;
    }
  }

  void setList() {
    items = new ArrayList<>();
  }

  void applyOverride(String key, String value) {
    String location = "--set " + redactKey(key);
    ConfigNode node = getOrCreateDescendant(key, 0, location);
    node.line = 0;
    node.location = location;
    node.children.clear();
    node.items = null;
    node.scalar = null;
    node.text = value;
    node.isNull = value.isEmpty();
  }

  private ConfigNode getOrCreateDescendant(String key, int line, String location) {
    ConfigNode node = this;
    String remainingPath = key;
    for (int level = 0; ; level++) {
      int dot =
          (NAME_KEYED_SECTIONS.matcher(node.path).matches() || level == MAX_DEPTH)
              ? -1
              : remainingPath.indexOf('.');
      String name = dot < 0 ? remainingPath : remainingPath.substring(0, dot);
      if (node.isNull) {
        node.text = null;
        node.isNull = false;
      }
      if (node.items != null
          && name.matches("\\d{1,9}")
          && Integer.parseInt(name) < node.items.size()) {
        node = node.items.get(Integer.parseInt(name));
      } else {
        ConfigNode parent = node;
        node = node.children.computeIfAbsent(name, _ -> parent.createChild(name, line, location));
      }
      if (dot < 0) {
        return node;
      }
      remainingPath = remainingPath.substring(dot + 1);
    }
  }

  private ConfigNode createChild(String name, int line, String location) {
    ConfigNode child = new ConfigNode(errors, placeholders, this, getChildPath(name), line);
    child.location = location;
    return child;
  }

  private String getChildPath(String name) {
    return (path.isEmpty() ? "" : path + ".") + NameSuggester.truncate(name);
  }

  /**
   * Returns the child {@code name} and registers it as known. An absent key yields an unset node.
   */
  ConfigNode get(String name) {
    requireMapping();
    knownKeys.add(name);
    ConfigNode node = children.get(name);
    return node == null ? createChild(name, line, location) : node;
  }

  /** As {@link #get}, for an optional key whose accidental absence would change the tags. */
  ConfigNode getNonEmpty(String name) {
    ConfigNode node = get(name);
    if (children.containsKey(name) && !node.rejected && node.isImplicitlyEmpty()) {
      node.rejectEmpty();
    }
    return node;
  }

  /** <code>--set KEY=</code>, <code>${NAME:}</code> and <code>null</code> are explicit. */
  private boolean isImplicitlyEmpty() {
    if (text == null) {
      return !isSet();
    } else if (isNull) {
      return scalar != null && text.isEmpty();
    }
    return !(overridesMergedKey && text.isEmpty()) && placeholders.isImplicitlyEmpty(text);
  }

  private void rejectEmpty() {
    reject(
        (text != null && text.contains("${")
                ? "reads an environment variable that is empty. Set it, or write ${NAME:} if empty means none."
                : "has no value. Give it one, or remove the key.")
            + (isEndedByComment() ? COMMENT_HINT : ""));
  }

  private boolean isEndedByComment() {
    return scalar != null && scalar.isEndedByComment();
  }

  /** Returns the children of a section with user-defined keys, of which {@code max} are allowed. */
  Map<String, ConfigNode> getNamedChildren(int max) {
    requireMapping();
    if (children.size() > max) {
      throw errors.createFatalError(
          line, "%s has more than %d entries. Split them over several jobs.".formatted(path, max));
    }
    knownKeys.addAll(children.keySet());
    return children;
  }

  private void requireMapping() {
    if (!rejected && ((text != null && !isNull) || (items != null && !items.isEmpty()))) {
      reject("must be a mapping. Write each key as \"key: value\", indented below it.");
    }
  }

  boolean isMapping() {
    return text == null && !children.isEmpty();
  }

  boolean isSet() {
    return (text != null && !isNull) || items != null || !children.isEmpty();
  }

  ConfigNode requireValue() {
    if (!isSet() && !isRejected()) {
      reject("is missing. Add it.");
    }
    return this;
  }

  /** Returns the text without stripping whitespace, as a password requires. */
  Optional<String> readRawText() {
    return isNull ? Optional.empty() : readScalar(value -> placeholders.resolveInText(path, value));
  }

  /** Returns the stripped text; empty if it is blank. */
  Optional<String> readText() {
    return readRawText().map(String::strip).filter(value -> !value.isEmpty());
  }

  String readRequiredText() {
    Optional<String> value = requireValue().readText();
    if (value.isEmpty() && !isRejected()) {
      reject("is empty. Give it a value.");
    }
    return value.orElse("");
  }

  /** Applies {@code parser} to the SQL text, and reports its errors at this node. */
  <T> Optional<T> parseSql(Function<String, T> parser) {
    return readScalar(value -> {
      try {
        return parser.apply(placeholders.resolveInSql(scalar == null ? value : scalar.readSql()));
      } catch (Mistakes e) {
        throw isEndedByComment() ? new Mistakes(e.getMessage() + COMMENT_HINT) : e;
      }
    });
  }

  /** Returns an expression for MySQL to evaluate; null if the text is blank. */
  @Nullable String readSqlCondition() {
    if (isNull && scalar != null && !overridesMergedKey && !rejected) {
      rejectEmpty();
    }
    return isNull
        ? null
        : parseSql(sql -> sql.isBlank() ? "" : SqlFragmentValidator.validateExpression(sql))
            .filter(sql -> !sql.isEmpty())
            .orElse(null);
  }

  /** Returns the items of a list, or else this node alone. */
  List<ConfigNode> getItemsOrSelf() {
    if (items != null && !children.isEmpty()) {
      reject(
          "is a list. Name an item by its index from 0, as in %s.0.%s."
              .formatted(path, redactKey(children.keySet().iterator().next())));
    }
    return items == null || items.isEmpty() ? List.of(this) : items;
  }

  String getPath() {
    return path;
  }

  String getLocation() {
    return location;
  }

  /** Reads a YAML list or comma-separated text. */
  List<String> readList() {
    if (items != null) {
      return items.stream()
          .map(ConfigNode::readRequiredText)
          .filter(item -> !item.isEmpty())
          .toList();
    }
    return ScalarParser.parseList(readText().orElse(""));
  }

  int readInteger(int defaultValue, int min, int max) {
    return parseText(value -> ScalarParser.parseInteger(value, min, max)).orElse(defaultValue);
  }

  <E extends Enum<E>> Optional<E> readEnum(Class<E> type) {
    return parseText(value -> ScalarParser.parseEnum(value, type));
  }

  <T> Optional<T> parseText(Function<String, T> parser) {
    return readText().flatMap(value -> tryParse(() -> parser.apply(value)));
  }

  private <T> Optional<T> readScalar(Function<String, T> reader) {
    if (!rejected && (items != null || !children.isEmpty())) {
      reject(
          "must be one value. If it starts with \"{\" or \"[\", or contains \": \", put it in quotes.");
    }
    String value = text;
    return (rejected || value == null) ? Optional.empty() : tryParse(() -> reader.apply(value));
  }

  /** Runs {@code parser}, and reports the {@link Mistakes} that it throws at this node. */
  <T> Optional<T> tryParse(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (Mistakes e) {
      e.all().forEach(mistake -> reject(mistake.message()));
      return Optional.empty();
    }
  }

  /** Reports an error whose message is this key's name followed by {@code predicate}. */
  void reject(String predicate) {
    boolean isTag = path.startsWith("tags.");
    String subject = isTag ? "tag \"" + path.substring("tags.".length()) + '"' : path;
    reportError((path.isEmpty() ? "the file" : subject) + " " + predicate);
  }

  void reportError(String message) {
    rejected = true;
    errors.add(line, new Mistake(location, Secrets.redact(message)));
  }

  void rejectDuplicateKey(String key, int line, int firstLine) {
    String message =
        "\"%s\" is repeated; the first is on line %d. Keep one."
            .formatted(getChildPath(key), firstLine);
    errors.add(line, new Mistake(errors.formatLocation(line), Secrets.redact(message)));
  }

  boolean isRejected() {
    return rejected || (parent != null && parent.isRejected());
  }

  void rejectUnknownKeys() {
    if (items != null) {
      items.forEach(ConfigNode::rejectUnknownKeys);
    }
    if (knownKeys.isEmpty()) {
      return;
    }
    children.forEach((name, node) -> {
      if (knownKeys.contains(name)) {
        node.rejectUnknownKeys();
      } else {
        String redactedKey = redactKey(NameSuggester.truncate(name));
        node.reportError(
            "unknown key \"%s\"%s.%s"
                .formatted(
                    redactedKey,
                    path.isEmpty() ? "" : " in " + path,
                    NameSuggester.formatSuggestion(redactedKey, knownKeys)));
      }
    });
  }

  /** After a mistyped "password:secret", the rest of the key is the password. */
  private static String redactKey(String key) {
    return key.replaceFirst(
        "(?is)(?<=.)[^\\p{L}\\p{N}_.-].*|(?<=\\bpassword|\\baccessToken).+", "...");
  }

  Map<String, String> collectLocations() {
    Map<String, String> locations = new HashMap<>();
    for (ConfigNode node : items != null && path.equals("target") ? items : children.values()) {
      locations.put(node.path, node.location);
      locations.putAll(node.collectLocations());
    }
    return locations;
  }
}
