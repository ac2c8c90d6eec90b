package io.retag.domain.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardPlan;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunSnapshotTest {
  private final List<KeyRange> ranges =
      ShardPlan.fromSplitPoints(Stream.of(10, 20, 30).map(UserKey::of).toList(), 0).ranges();
  private final List<Shard> shards =
      new ArrayList<>(
          IntStream.range(0, 4)
              .mapToObj(n -> Shard.createPending(n, ranges.get(n), RunPhase.TAGS))
              .toList());

  private RunSnapshot createSnapshot(Instant now) {
    RunManifest manifest =
        new RunManifest("rules", List.of(), 0, Map.of(), Map.of(), 4, 0, "", List.of(), Map.of());
    RunId id = new RunId("job", LocalDate.EPOCH, "");
    return new RunSnapshot(
        new Run(1, id, manifest, RunState.RUNNING, RunPhase.TAGS, 0, Map.of(), "", now, null),
        shards,
        List.of(),
        now);
  }

  @Test
  void ordersExpiredLeasesFirstThenByExecutorOffset() {
    shards.set(1, shards.get(1).claim("dead", 3));

    assertThat(createSnapshot(Instant.EPOCH).findClaimableShards(RunPhase.TAGS, 1, 2))
        .extracting(Shard::number)
        .containsExactly(1, 2, 3, 0);
    assertThat(createSnapshot(Instant.EPOCH).findClaimableShards(RunPhase.PERCENTILES, 1, 2))
        .isEmpty();
    assertThat(
            createSnapshot(Instant.EPOCH.minusMillis(1)).findClaimableShards(RunPhase.TAGS, 0, 1))
        .isEmpty();
    assertThat(createSnapshot(Instant.EPOCH).getShardsInState(Shard.State.RUNNING))
        .containsExactly(shards.get(1));
    assertThat(createSnapshot(Instant.EPOCH).isSettled()).isFalse();
  }

  @Test
  void reclaimsJointlyExpiredShardsWithoutPenaltyAfterProgress() {
    Instant later = Instant.EPOCH.plusSeconds(1);
    shards.set(0, shards.get(0).claim("dead", 3));
    shards.set(1, shards.get(1).claim("dead", 3));
    shards.set(2, shards.get(2).claim("stuck", 3));
    assertThat(createSnapshot(later).findReclaimableShards()).isEmpty();

    shards.set(
        3,
        new Shard(
            3,
            ranges.get(3),
            RunPhase.TAGS,
            Shard.State.DONE,
            1,
            2,
            "dead",
            null,
            Counts.NONE,
            0,
            "",
            new Shard.Times(Instant.EPOCH, later, later)));

    assertThat(createSnapshot(later).findReclaimableShards()).containsExactlyInAnyOrder(0, 1);
    assertThat(createSnapshot(Instant.EPOCH.minusMillis(1)).findReclaimableShards()).isEmpty();
    assertThat(shards.get(0).recordFailure("boom", 3).reclaimWithoutPenalty("b"))
        .extracting(Shard::attempts, Shard::epoch, Shard::owner)
        .containsExactly(0, 2L, "b");
  }

  @Test
  void coverageRequiresEveryShardPresentAndDone() {
    shards.replaceAll(shard -> shard.advance(null, new Counts(3, 2, 1)));
    assertThat(createSnapshot(Instant.EPOCH).findCoverageErrors()).isEmpty();
    assertThat(createSnapshot(Instant.EPOCH).sumCounts()).isEqualTo(new Counts(12, 8, 4));

    shards.set(2, shards.get(2).recordFailure("boom", 1));
    assertThat(createSnapshot(Instant.EPOCH).isSettled()).isTrue();
    assertThat(String.join("\n", createSnapshot(Instant.EPOCH).findCoverageErrors()))
        .contains("[20, 30)", "boom", "1 of 4");

    shards.remove(2);
    assertThat(createSnapshot(Instant.EPOCH).findCoverageErrors())
        .singleElement()
        .asString()
        .contains("do not cover");
  }
}
