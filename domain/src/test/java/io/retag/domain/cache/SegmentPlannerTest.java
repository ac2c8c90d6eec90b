package io.retag.domain.cache;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.cache.Segment.Status;
import io.retag.domain.cache.SegmentPlanner.Round;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentPlannerTest {
  private static final LocalDate AS_OF = LocalDate.of(2026, 1, 1);

  /** A table whose probe rows are unchanged, and whose ranges are never split. */
  private static final class UnchangedTable implements TableEvidence {
    @Override
    public String getServerId() {
      return "server";
    }

    @Override
    public String readIdentity() {
      return "";
    }

    @Override
    public Optional<BigInteger> readMaxId() {
      return Optional.of(BigInteger.valueOf(1_000_000));
    }

    @Override
    public Map<BigInteger, Long> readChecksums(List<BigInteger> ids) {
      return ids.stream().collect(toMap(id -> id, _ -> 0L));
    }

    @Override
    public List<KeyRange> splitIntoSegments(KeyRange range) {
      return List.of(range);
    }

    @Override
    public boolean fillsSegment(KeyRange range) {
      return false;
    }
  }

  private static KeyRange createRange(Integer from, Integer to) {
    return new KeyRange(from == null ? null : UserKey.of(from), to == null ? null : UserKey.of(to));
  }

  private static Segment createSegment(int id, KeyRange range, long runCount) {
    List<Segment.ProbeRow> probes = List.of(new Segment.ProbeRow(BigInteger.valueOf(id), 0));
    return new Segment(
        id,
        range,
        range.to() == null ? Status.OPEN : Status.CLOSED,
        new Segment.CopyState(0, 0, 0, runCount, probes, 1));
  }

  private static List<KeyRange> planRanges(Round round, long runCount, List<Segment> segments) {
    return new SegmentPlanner(AS_OF, 1, round, new UnchangedTable())
        .createPlan(new CachedTable(1, runCount, new TreeMap<>(), Map.of()), segments, Set.of())
        .ranges();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 30, 64, 700})
  void copiesEveryClosedSegmentOnceInThirtyRunsAtEvenRate(int closedCount) {
    List<Segment> segments = new ArrayList<>();
    for (int index = 0; index <= closedCount; index++) {
      segments.add(
          createSegment(
              index,
              createRange(index == 0 ? null : index, index == closedCount ? null : index + 1),
              0));
    }
    for (int run = 1; run <= 90; run++) {
      long runCount = run;
      List<KeyRange> ranges = planRanges(Round.FIRST, runCount, segments);
      segments.replaceAll(segment ->
          ranges.contains(segment.range())
              ? createSegment((int) segment.id(), segment.range(), runCount)
              : segment);

      assertThat(ranges).hasSizeLessThanOrEqualTo(1 + Math.ceilDiv(closedCount, 30));
      assertThat(segments).allMatch(segment -> runCount - segment.copy().runCount() < 30);
    }
  }

  @Test
  void correctsGapsAndOverlapsThatCrashLeft() {
    List<Segment> segments =
        List.of(
            createSegment(1, createRange(10, 20), 0),
            createSegment(2, createRange(30, null), 0),
            createSegment(3, createRange(40, 50), 0));

    assertThat(planRanges(Round.VALIDATION, 1, segments))
        .containsExactly(
            createRange(null, 10), createRange(20, 30), createRange(30, 40), createRange(50, null));
  }
}
