package io.retag.mysql.target;

import static java.util.stream.Collectors.joining;

import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.connection.SqlSyntax;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Formats SQL that finds a row's user by its {@code key}. {@code users} are in key order. */
record KeyLookup(Column key, List<UserKey> users) {
  static List<UserKey> listUsers(List<Patch> patches) {
    return patches.stream().map(Patch::getUser).toList();
  }

  /** Returns the keys as a SQL list. */
  static String formatKeys(List<UserKey> users) {
    return users.stream().map(SqlSyntax::formatKey).collect(joining(","));
  }

  /**
   * Whether the keys are distinct integers that fill at least half of their range, so that a key's
   * offset can index a list.
   */
  static boolean isDense(List<UserKey> users) {
    BigInteger maxWidth = BigInteger.valueOf(2L * users.size());
    return users.size() > 1
        && getKeyRange(users).getWidth().filter(width -> width.compareTo(maxWidth) <= 0).isPresent()
        && IntStream.range(1, users.size())
            .allMatch(index -> getLowBits(users.get(index)) != getLowBits(users.get(index - 1)));
  }

  private static KeyRange getKeyRange(List<UserKey> users) {
    return KeyRange.inclusive(users.getFirst(), users.getLast());
  }

  private static int getLowBits(UserKey user) {
    return ((IntegerKey) user).value().intValue();
  }

  private int getOffset(int userIndex) {
    return getLowBits(users.get(userIndex)) - getLowBits(users.getFirst());
  }

  /** Requires dense keys. */
  String formatRangeCondition() {
    String range = SqlSyntax.formatRangeCondition(key.toSql(), getKeyRange(users));
    boolean contiguous = getOffset(users.size() - 1) == users.size() - 1;
    return contiguous ? range : range + " AND " + formatSelection(_ -> "1") + " IS NOT NULL";
  }

  /** {@code formatter} returns the SQL for the user at an index. */
  String formatSelection(IntFunction<String> formatter) {
    boolean dense = isDense(users);
    StringBuilder sql =
        new StringBuilder(
            dense
                ? "ELT(%s - (%s) + 1".formatted(key.toSql(), users.getFirst())
                : "ELT(FIELD(%s,%s)".formatted(key.toSql(), formatKeys(users)));
    for (int index = 0; index < users.size(); index++) {
      int gapCount = dense && index > 0 ? getOffset(index) - getOffset(index - 1) - 1 : 0;
      sql.repeat(",NULL", gapCount).append(',').append(formatter.apply(index));
    }
    return sql.append(')').toString();
  }
}
