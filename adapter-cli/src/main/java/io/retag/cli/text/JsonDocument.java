package io.retag.cli.text;

import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.StringKey;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object that keeps its members in order. */
public final class JsonDocument {
  private static final Gson GSON =
      new GsonBuilder()
          .serializeNulls()
          .disableHtmlEscaping()
          .registerTypeAdapter(
              JsonDocument.class,
              (JsonSerializer<JsonDocument>)
                  (document, _, json) -> json.serialize(document.members))
          .registerTypeAdapter(
              StoredTags.UnsupportedValue.class,
              (JsonSerializer<StoredTags.UnsupportedValue>)
                  (value, _, _) -> new JsonPrimitive(value.json()))
          .registerTypeAdapter(
              ValueFormat.Unmodified.class,
              (JsonSerializer<ValueFormat.Unmodified>) (_, _, _) -> JsonNull.INSTANCE)
          .registerTypeAdapter(
              IntegerKey.class,
              (JsonSerializer<IntegerKey>) (key, _, _) -> new JsonPrimitive(key.value()))
          .registerTypeAdapter(
              StringKey.class,
              (JsonSerializer<StringKey>) (key, _, _) -> new JsonPrimitive(key.getText()))
          .create();

  private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

  public static JsonDocument of(String name, @Nullable Object value) {
    return new JsonDocument().with(name, value);
  }

  public static JsonDocument of(RunId run, RunState state, Counts counts) {
    return of("job", run.job())
        .with("as_of", run.asOf().toString())
        .with("label", run.label())
        .with("state", state.toString())
        .with(counts);
  }

  public static JsonDocument of(RunId run) {
    return of("as_of", run.asOf().toString()).with("label", run.label());
  }

  public static JsonDocument of(Rejection rejection) {
    return of("user", rejection.user()).with("reason", rejection.reason());
  }

  public JsonDocument with(String name, @Nullable Object value) {
    members.put(name, value);
    return this;
  }

  public <T> JsonDocument with(String name, Collection<T> items, Function<T, ?> mapper) {
    return with(name, items.stream().map(mapper).toList());
  }

  public JsonDocument with(Counts counts) {
    return with("users", counts.users())
        .with("changed", counts.changed())
        .with("rejected", counts.rejected());
  }

  public JsonDocument with(ReadCounts counts) {
    return with("source_row_count", counts.sourceRowCount())
        .with("cache_row_count", counts.cacheRowCount())
        .with("stale_block_count", counts.staleBlockCount());
  }

  public static double toSeconds(Duration time) {
    return time.toMillis() / 1000.0;
  }

  /** Serializes {@code value} as single-line JSON. */
  public static String toCompactJson(@Nullable Object value) {
    return TextFormatter.escapeControls(GSON.toJson(value));
  }

  public void print(PrintWriter out) {
    out.println(
        GSON.newBuilder()
            .setPrettyPrinting()
            .create()
            .toJson(this)
            .lines()
            .map(TextFormatter::escapeControls)
            .collect(joining("\n")));
  }
}
