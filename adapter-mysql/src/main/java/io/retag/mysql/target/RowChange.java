package io.retag.mysql.target;

import io.retag.domain.key.StringKey;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A patch, and the values to send for one of its user's rows.
 *
 * @param sql an expression or a list of them, with a placeholder for each of {@code parameters}
 * @param rowCondition tells the row from the user's other rows; empty for all of them
 */
record RowChange(
    Patch patch, String sql, List<? extends @Nullable String> parameters, String rowCondition) {
  private static final String PLACEHOLDER = "?";

  RowChange(Patch patch, String sql, List<? extends @Nullable String> parameters) {
    this(patch, sql, parameters, "");
  }

  /** Sends {@code value} as text. */
  static RowChange of(Patch patch, String value) {
    return new RowChange(patch, PLACEHOLDER, List.of(value));
  }

  static List<Patch> getPatches(List<RowChange> changes) {
    return changes.stream().map(RowChange::patch).toList();
  }

  static List<@Nullable String> getParameters(List<RowChange> changes) {
    List<@Nullable String> parameters = new ArrayList<>(changes.size());
    changes.forEach(change -> parameters.addAll(change.parameters));
    return parameters;
  }

  RowChange restrictTo(String condition) {
    return new RowChange(patch, sql, parameters, condition);
  }

  boolean isPlainText() {
    return sql.equals(PLACEHOLDER) && rowCondition.isEmpty();
  }

  /** Returns an upper bound of the bytes that this change, with its key, adds to a statement. */
  long estimateBytes() {
    long length = (long) sql.length() + rowCondition.length();
    for (String parameter : parameters) {
      length += parameter == null ? 2 : parameter.length();
    }
    // A character is at most three bytes, escaped or encoded.
    return estimateKeyBytes(patch.getUser()) * Math.max(1, parameters.size()) + 3 * length;
  }

  /** A statement names each key up to three times. */
  static long estimateKeyBytes(UserKey user) {
    return 96 + (user instanceof StringKey key ? 6L * key.getBytes().length : 0);
  }
}
