package io.retag.application.local;

import io.retag.domain.key.UserKey;
import io.retag.domain.shard.Counts;
import io.retag.domain.statistics.Bucket;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/**
 * The stored tags of some users, set against what the rules give.
 *
 * @param includesAllUsers false for a sample
 * @param totalUserCount about how many users there are
 * @param rowCount those compared: the counted users, and any who have left the population
 * @param counts {@code changed} is the users that a run would write
 */
public record DiffReport(
    boolean includesAllUsers,
    long totalUserCount,
    long rowCount,
    Counts counts,
    Map<String, BigDecimal> thresholds,
    List<KeyDiff> keys) {

  /**
   * One owned key.
   *
   * @param storedCount rows that hold the key now
   * @param values users per computed value; empty for a retired key
   */
  public record KeyDiff(
      String name,
      long storedCount,
      long changedCount,
      Map<Bucket, Long> values,
      List<Change> changes) {}

  public record Change(Bucket from, Bucket to, long userCount, List<UserKey> examples) {}
}
