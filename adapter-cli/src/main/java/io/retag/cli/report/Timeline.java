package io.retag.cli.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.retag.cli.text.TextFormatter;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.shard.ShardClaim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Charts shard claims over time, with one SVG path per executor and kind, regardless of claim
 * count.
 */
final class Timeline {
  /** The chart's width in SVG user units. */
  private static final int WIDTH = 4000;

  private static final int SLOW_FACTOR = 3;
  private static final int MAX_LISTED_CLAIMS = 10;

  private enum Kind {
    NORMAL,
    SLOW,
    /** The shard has a later claim. */
    LOST,
    TAKEOVER
  }

  private final RunSnapshot snapshot;
  private final ReportMessages messages;
  private final List<ShardClaim> claims;
  private final Map<Integer, List<ShardClaim>> byShard;
  private final Instant start;
  private final Duration length;
  private final Duration median;

  Timeline(RunSnapshot snapshot, List<ShardClaim> unordered, ReportMessages messages) {
    this.messages = messages;
    this.snapshot = snapshot;
    claims = unordered.stream().sorted(Comparator.comparing(ShardClaim::from)).toList();
    byShard = claims.stream().collect(Collectors.groupingBy(ShardClaim::shard));
    start = claims.isEmpty() ? snapshot.now() : claims.getFirst().from();
    length =
        Duration.between(
            start,
            claims.stream().map(ShardClaim::to).max(Comparator.naturalOrder()).orElse(start));
    median =
        claims.stream()
            .map(Timeline::getDuration)
            .sorted()
            .skip(claims.size() / 2)
            .findFirst()
            .orElse(Duration.ZERO);
  }

  Map<String, Object> buildModel() {
    Map<String, List<ShardClaim>> byOwner =
        claims.stream()
            .collect(
                Collectors.groupingBy(ShardClaim::owner, LinkedHashMap::new, Collectors.toList()));
    List<ShardClaim> takeovers =
        claims.stream().filter(claim -> classifyClaim(claim) == Kind.TAKEOVER).toList();
    return Map.of(
        "width", WIDTH,
        "shards", TextFormatter.formatCount(snapshot.shards().size()),
        "median", messages.formatDuration(median),
        "middle", messages.formatDuration(length.dividedBy(2)),
        "length", messages.formatDuration(length),
        "takeovers", TextFormatter.formatCount(takeovers.size()),
        "executors",
            byOwner.entrySet().stream()
                .map(owner -> buildExecutorModel(owner.getKey(), owner.getValue()))
                .toList(),
        "notable",
            Stream.concat(
                    claims.stream()
                        .sorted(Comparator.comparing(Timeline::getDuration).reversed())
                        .limit(MAX_LISTED_CLAIMS / 2),
                    takeovers.stream().limit(MAX_LISTED_CLAIMS))
                .distinct()
                .map(this::buildClaimRow)
                .toList());
  }

  private Map<String, Object> buildExecutorModel(String name, List<ShardClaim> ownedClaims) {
    List<Instant> lanes = new ArrayList<>();
    Map<Kind, StringBuilder> paths = new EnumMap<>(Kind.class);
    for (ShardClaim claim : ownedClaims) {
      int lane = 0;
      while (lane < lanes.size() && lanes.get(lane).isAfter(claim.from())) {
        lane++;
      }
      if (lane == lanes.size()) {
        lanes.add(claim.to());
      }
      lanes.set(lane, claim.to());
      long left = toXCoordinate(claim.from());
      long width = toXCoordinate(claim.to()) - left;
      // The gap separates adjacent claims.
      paths
          .computeIfAbsent(classifyClaim(claim), _ -> new StringBuilder())
          .append("M" + left + " " + lane + "h" + Math.max(4, width - Math.min(8, width / 5)));
    }
    return Map.of(
        "name", name,
        "count", TextFormatter.formatCount(ownedClaims.size()),
        "lanes", lanes.size(),
        "height", Math.min(96, 16 * lanes.size()),
        "paths",
            paths.entrySet().stream()
                .map(path ->
                    Map.of(
                        "kind",
                        path.getKey().name().toLowerCase(Locale.ROOT),
                        "path",
                        path.getValue()))
                .toList());
  }

  private Map<String, Object> buildClaimRow(ShardClaim claim) {
    List<ShardClaim> shardClaims = requireNonNull(byShard.get(claim.shard()));
    return Map.of(
        "shard", claim.shard(),
        "keys",
            snapshot.shards().stream()
                .filter(shard -> shard.number() == claim.shard())
                .map(shard -> shard.range().toString())
                .collect(joining()),
        "owner", claim.owner(),
        "duration", messages.formatDuration(getDuration(claim)),
        "earlierOwner",
            classifyClaim(claim) == Kind.TAKEOVER
                ? shardClaims.get(shardClaims.size() - 2).owner()
                : "");
  }

  private Kind classifyClaim(ShardClaim claim) {
    List<ShardClaim> shardClaims = requireNonNull(byShard.get(claim.shard()));
    if (!claim.equals(shardClaims.getLast())) {
      return Kind.LOST;
    } else if (shardClaims.size() > 1) {
      return Kind.TAKEOVER;
    }
    return getDuration(claim).compareTo(median.multipliedBy(SLOW_FACTOR)) > 0
        ? Kind.SLOW
        : Kind.NORMAL;
  }

  private long toXCoordinate(Instant time) {
    return WIDTH * Duration.between(start, time).toMillis() / Math.max(1, length.toMillis());
  }

  private static Duration getDuration(ShardClaim claim) {
    return Duration.between(claim.from(), claim.to());
  }
}
