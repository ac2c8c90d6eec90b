package io.retag.mysql.metadata;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.reflect.TypeToken;
import io.retag.domain.run.RunManifest;
import io.retag.domain.target.OwnedItem;
import io.retag.domain.target.TargetItem;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The JSON in {@code retag_run.basis} and {@code retag_run.thresholds}. Member names are stored
 * data.
 */
final class RunJsonCodec {
  private static final Gson GSON = new Gson();
  private static final TypeToken<List<String>> TEXT_LIST = new TypeToken<>() {};
  private static final TypeToken<Map<String, List<String>>> TABLES_BY_SOURCE = new TypeToken<>() {};
  private static final TypeToken<Map<String, Integer>> DAYS_BY_SOURCE = new TypeToken<>() {};
  private static final TypeToken<Map<String, String>> SCOPE = new TypeToken<>() {};
  private static final TypeToken<Map<String, BigDecimal>> THRESHOLDS = new TypeToken<>() {};

  private RunJsonCodec() {}

  static String encodeManifest(RunManifest manifest) {
    JsonObject json = new JsonObject();
    json.addProperty("fingerprint", manifest.fingerprint());
    json.add("keys", GSON.toJsonTree(manifest.ownedKeys()));
    json.addProperty("storedTags", manifest.storedTagCount());
    json.add("tables", GSON.toJsonTree(manifest.tables()));
    json.add("emptyTables", GSON.toJsonTree(manifest.emptyTables()));
    json.addProperty("shards", manifest.shardCount());
    json.addProperty("users", manifest.userCount());
    if (!manifest.keyType().isEmpty()) {
      json.addProperty("keyType", manifest.keyType());
    }
    if (manifest.ownedItems() != null) {
      json.add("owned", encodeOwnedItems(manifest.ownedItems()));
    }
    if (manifest.usesCache()) {
      json.add("lookbackDays", GSON.toJsonTree(manifest.lookbackDays()));
    }
    return json.toString();
  }

  static RunManifest decodeManifest(String text) {
    JsonObject json = JsonParser.parseString(text).getAsJsonObject();
    return new RunManifest(
        json.get("fingerprint").getAsString(),
        GSON.fromJson(json.get("keys"), TEXT_LIST),
        json.get("storedTags").getAsInt(),
        GSON.fromJson(json.get("tables"), TABLES_BY_SOURCE),
        GSON.fromJson(json.get("emptyTables"), TABLES_BY_SOURCE),
        json.get("shards").getAsInt(),
        json.get("users").getAsLong(),
        json.has("keyType") ? json.get("keyType").getAsString() : "",
        json.has("owned") ? decodeOwnedItems(json.getAsJsonArray("owned")) : null,
        json.has("lookbackDays")
            ? GSON.fromJson(json.get("lookbackDays"), DAYS_BY_SOURCE)
            : Map.of());
  }

  static String encodeThresholds(Map<String, BigDecimal> thresholds) {
    return GSON.toJson(thresholds);
  }

  static Map<String, BigDecimal> decodeThresholds(String text) {
    return GSON.fromJson(text, THRESHOLDS);
  }

  /** One entry per column, which keeps the manifest within a small max_allowed_packet. */
  private static JsonArray encodeOwnedItems(List<OwnedItem> items) {
    Map<List<Object>, JsonObject> namesByColumn = new LinkedHashMap<>();
    items.forEach(owned ->
        namesByColumn
            .computeIfAbsent(
                List.of(owned.item().table(), owned.item().column(), owned.item().scope()),
                _ -> new JsonObject())
            .addProperty(owned.item().name(), owned.retired()));
    JsonArray columns = new JsonArray();
    namesByColumn.forEach((column, names) ->
        columns.add(GSON.toJsonTree(List.of(column.get(0), column.get(1), names, column.get(2)))));
    return columns;
  }

  private static List<OwnedItem> decodeOwnedItems(JsonArray columns) {
    List<OwnedItem> items = new ArrayList<>();
    for (JsonElement element : columns) {
      JsonArray column = element.getAsJsonArray();
      column
          .get(2)
          .getAsJsonObject()
          .asMap()
          .forEach((name, retired) ->
              items.add(
                  new OwnedItem(
                      new TargetItem(
                          column.get(0).getAsString(),
                          column.get(1).getAsString(),
                          name,
                          GSON.fromJson(column.get(3), SCOPE)),
                      retired.getAsBoolean(),
                      false)));
    }
    return items;
  }
}
