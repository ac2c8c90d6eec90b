package io.retag.mysql.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetRows;
import io.retag.domain.target.TargetValue;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A job's targets as JSON, so that a rollback needs no file. The records' component names are
 * stored data.
 */
public final class HeaderCodec {
  private static final Gson GSON = new Gson();

  private record Header(
      String zone, @Nullable StoredPopulation population, List<StoredTarget> targets) {}

  private record StoredPopulation(
      String database, String table, String key, @Nullable String where) {}

  private record StoredTarget(
      String kind,
      String table,
      String key,
      @Nullable String where,
      Map<String, String> insert,
      String column,
      List<StoredValue> values) {}

  private record StoredValue(String name, String item, @Nullable String tag, boolean retired) {}

  private HeaderCodec() {}

  public static byte[] encode(JobDefinition job) {
    Population users = job.population();
    return GSON.toJson(
            new Header(
                job.zone().getId(),
                users == null
                    ? null
                    : new StoredPopulation(
                        users.database(), users.table(), users.key(), users.where()),
                job.targets().stream().map(HeaderCodec::toStoredTarget).toList()))
        .getBytes(UTF_8);
  }

  private static StoredTarget toStoredTarget(Target target) {
    String kind =
        switch (target) {
          case Target.Json _ -> "json";
          case Target.Columns _ -> "columns";
          case Target.Relation _ -> "rows";
          case Target.IdList list -> list.json() ? "json_list" : "csv_list";
        };
    TargetRows rows = target.rows();
    return new StoredTarget(
        kind,
        rows.table(),
        rows.key(),
        rows.where(),
        rows.constants(),
        target.getColumns().getFirst(),
        target.values().stream()
            .map(value -> new StoredValue(value.name(), value.item(), value.tag(), value.retired()))
            .toList());
  }

  public static JobDefinition decode(String job, byte[] bytes) {
    Header header = GSON.fromJson(new String(bytes, UTF_8), Header.class);
    StoredPopulation users = header.population;
    return JobDefinition.withoutRules(
        job,
        ZoneId.of(header.zone),
        header.targets.stream().map(HeaderCodec::toTarget).toList(),
        users == null ? null : new Population(users.database, users.table, users.key, users.where));
  }

  private static Target toTarget(StoredTarget stored) {
    TargetRows rows =
        new TargetRows(
            stored.table, stored.key, stored.where, new TreeMap<>(stored.insert), "target");
    List<TargetValue> values =
        stored.values.stream()
            .map(value -> new TargetValue(value.name, value.item, value.tag, value.retired))
            .toList();
    return switch (stored.kind) {
      case "json" -> new Target.Json(rows, stored.column, values);
      case "columns" -> new Target.Columns(rows, values);
      case "rows" -> new Target.Relation(rows, stored.column, values);
      default -> new Target.IdList(rows, stored.column, stored.kind.equals("json_list"), values);
    };
  }
}
