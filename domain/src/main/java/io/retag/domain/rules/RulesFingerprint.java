package io.retag.domain.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.domain.feature.Feature;
import io.retag.domain.feature.Window;
import io.retag.domain.target.Target;
import io.retag.domain.target.TargetRows;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Runs store this hash, so a change to the hashed text prevents unfinished runs from resuming. */
final class RulesFingerprint {
  private RulesFingerprint() {}

  static String compute(JobDefinition job) {
    List<Target> targets = job.targets();
    Set<String> lines = new TreeSet<>();
    lines.add(encodeFields("job", job.job(), job.zone().getId()));
    for (Target target : targets) {
      TargetRows rows = target.rows();
      // A single JSON target has the line that release 0.1.0 gave it.
      String prefix = targets.size() == 1 ? "target" : "target " + targets.indexOf(target);
      lines.add(
          switch (target) {
            case Target.Json json -> encodeFields(prefix, rows.table(), rows.key(), json.column());
            case Target.Columns _ -> encodeFields(prefix + " columns", rows.table(), rows.key());
            case Target.Relation relation ->
                encodeFields(prefix + " rows", rows.table(), rows.key(), relation.column());
            case Target.IdList list ->
                encodeFields(
                    prefix + " list", rows.table(), rows.key(), list.column(), list.json());
          });
      if (rows.where() != null) {
        lines.add(encodeFields(prefix + " where", rows.where()));
      }
      rows.constants()
          .forEach((column, value) -> lines.add(encodeFields(prefix + " insert", column, value)));
    }
    Population p = job.population();
    if (p != null) {
      lines.add(encodeFields("population", p.database(), p.table(), p.key(), p.where()));
    }
    for (Source s : job.sources()) {
      lines.add(encodeFields("source", s.name(), s.database(), s.key(), s.where()));
      lines.add(encodeFields("time", s.name(), s.time(), s.timeUnit(), s.storedIn().getId()));
      if (s.timeFormat() != null) {
        lines.add(encodeFields("time_format", s.name(), s.timeFormat()));
      }
      if (s.alias() != null || s.join() != null) {
        lines.add(encodeFields("join", s.name(), s.alias(), s.join()));
      }
      s.tables().forEach(table -> lines.add(encodeFields("table", s.name(), table)));
    }
    for (Feature f : job.features()) {
      lines.add(encodeFields("feature", f.name(), f.source(), f.getReadDays(), f.where()));
      if (!f.window().equals(new Window.Rolling(f.getReadDays(), 0))) {
        lines.add(encodeFields("window", f.name(), f.window()));
      }
      lines.add(
          encodeFields("value", f.name(), f.aggregate(), f.argument(), f.topCount(), f.weight()));
    }
    job.tags()
        .getCanonicalTexts()
        .forEach((tag, text) -> lines.add(encodeFields("tag", tag, text)));
    job.getOwnedValues().stream()
        .filter(value -> value.tag() == null)
        .forEach(value -> lines.add(encodeFields("retire", value.name())));
    try {
      byte[] text = String.join("\n", lines).getBytes(UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("the JDK does not provide SHA-256", e);
    }
  }

  // Length prefixes make the field boundaries unambiguous.
  private static String encodeFields(@Nullable Object... fields) {
    StringBuilder line = new StringBuilder();
    for (Object field : fields) {
      String text = field == null ? "" : field.toString();
      line.append(text.length()).append(':').append(text).append(' ');
    }
    return line.toString();
  }
}
