package io.retag.domain.cache;

import static java.util.Objects.requireNonNullElse;

import io.retag.domain.cache.Segment.Status;
import io.retag.domain.key.IntegerKey;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the ranges of one table to copy. A range replaces the segment that starts at the same
 * key. The stored segments may leave gaps or overlap after a crash, which the next plan corrects.
 */
public final class SegmentPlanner {
  /** Every closed segment is copied once in this many runs. */
  public static final int ROTATION_RUN_COUNT = 30;

  /** A run plans again after each round of copies, until a plan is empty. */
  public enum Round {
    /** Chooses the open segments and the rotation's share too. */
    FIRST,
    /** Finds bulk changes that overtook the copies. */
    VALIDATION,
    /** Ignores the probes, so that a purge in progress cannot prevent the end. */
    LAST
  }

  /** {@code statuses} and {@code deletedIds} are by segment, and must be stored with the plan. */
  public record Plan(
      CachedTable table,
      List<KeyRange> ranges,
      Map<Long, Status> statuses,
      List<Long> deletedIds) {}

  private final long asOfDay;
  private final int lookbackDays;
  private final Round round;
  private final TableEvidence evidence;
  private final List<KeyRange> ranges = new ArrayList<>();
  private final Map<Long, Status> statuses = new HashMap<>();
  private final List<Long> deletedIds = new ArrayList<>();

  /** Each instance makes one plan. */
  public SegmentPlanner(LocalDate asOf, int lookbackDays, Round round, TableEvidence evidence) {
    this.asOfDay = asOf.toEpochDay();
    this.lookbackDays = lookbackDays;
    this.round = round;
    this.evidence = evidence;
  }

  /** {@code invalidIds} are the segments whose blocks cannot be read as they are. */
  public Plan createPlan(CachedTable table, List<Segment> storedSegments, Set<Long> invalidIds) {
    String identity = evidence.readIdentity();
    boolean replaced =
        !table.identitiesByServer().getOrDefault(evidence.getServerId(), identity).equals(identity);
    BigInteger maxId = evidence.readMaxId().orElse(BigInteger.valueOf(Long.MIN_VALUE));
    List<Segment> segments = removeRedundantSegments(storedSegments);
    for (Segment segment : segments) {
      if (replaced
          || lookbackDays > table.lookbackDays()
          || segment.copy().asOfDay() > asOfDay
          || invalidIds.contains(segment.id())
          || (round == Round.FIRST
              && segment.range().to() instanceof IntegerKey(var end)
              && end.compareTo(maxId) > 0)) {
        statuses.put(segment.id(), Status.OPEN);
      }
    }
    if (round != Round.LAST) {
      compareProbes(segments);
    }
    addRanges(
        segments,
        round == Round.FIRST ? chooseDueSegments(segments, table.runCount()) : Set.of(),
        maxId);
    Map<String, String> identities =
        new TreeMap<>(replaced ? Map.of() : table.identitiesByServer());
    identities.put(evidence.getServerId(), identity);
    return new Plan(
        new CachedTable(
            lookbackDays,
            table.runCount(),
            recordMaxId(replaced ? new TreeMap<>() : table.maxIdsByDay(), maxId),
            identities),
        ranges,
        statuses,
        deletedIds);
  }

  /** Returns the segments in key order, without an empty one that follows another. */
  private List<Segment> removeRedundantSegments(List<Segment> storedSegments) {
    List<Segment> segments = new ArrayList<>();
    for (Segment segment :
        storedSegments.stream()
            .sorted(
                Comparator.comparing(
                    stored -> stored.range().from(), Comparator.nullsFirst(UserKey.INTEGER_ORDER)))
            .toList()) {
      if (round == Round.FIRST
          && segment.isEmpty()
          && !segments.isEmpty()
          && segments.getLast().isEmpty()) {
        deletedIds.add(segment.id());
      } else {
        segments.add(segment);
      }
    }
    return segments;
  }

  private void compareProbes(List<Segment> segments) {
    Map<BigInteger, Long> checksums =
        evidence.readChecksums(
            segments.stream()
                .flatMap(segment -> segment.copy().probes().stream())
                .map(Segment.ProbeRow::id)
                .distinct()
                .toList());
    Predicate<Segment.ProbeRow> isUnchanged =
        probe -> Objects.equals(checksums.get(probe.id()), probe.checksum());
    List<Segment> edited = new ArrayList<>();
    for (Segment segment : segments) {
      List<Segment.ProbeRow> probes = segment.copy().probes();
      if (probes.stream().allMatch(isUnchanged) || statuses.containsKey(segment.id())) {
        continue;
      }
      if (segment.status() == Status.OPEN) {
        // The application edits single rows of an open segment at any time.
        if (probes.stream().noneMatch(isUnchanged)) {
          statuses.put(segment.id(), Status.OPEN);
        }
      } else if (checksums.containsKey(probes.getFirst().id())) {
        edited.add(segment);
      } else {
        statuses.put(segment.id(), Status.OPEN);
      }
    }
    // A purge by time always removes a segment's oldest row. Any other bulk change may miss its
    // probes.
    (edited.size() > 1 ? segments : edited)
        .stream()
            .filter(segment -> segment.status() != Status.OPEN)
            .forEach(segment -> statuses.putIfAbsent(segment.id(), Status.SUSPECT));
  }

  /** Returns the segments that are not closed, and this run's share of the others. */
  private Set<Long> chooseDueSegments(List<Segment> segments, long runCount) {
    Set<Long> due = new HashSet<>();
    List<Segment> closed = new ArrayList<>();
    for (Segment segment : segments) {
      if (segment.status() == Status.CLOSED) {
        closed.add(segment);
      } else {
        due.add(segment.id());
      }
    }
    closed.sort(Comparator.comparingLong(segment -> segment.copy().runCount()));
    long quota =
        closed.size() * runCount / ROTATION_RUN_COUNT
            - closed.size() * (runCount - 1) / ROTATION_RUN_COUNT;
    for (int index = 0; index < closed.size(); index++) {
      if (index < quota || runCount - closed.get(index).copy().runCount() >= ROTATION_RUN_COUNT) {
        due.add(closed.get(index).id());
      }
    }
    return due;
  }

  private void addRanges(List<Segment> segments, Set<Long> dueIds, BigInteger maxId) {
    if (segments.isEmpty() || segments.getFirst().range().from() != null) {
      ranges.addAll(
          evidence.splitIntoSegments(
              KeyRange.ALL.endingBefore(
                  segments.isEmpty() ? null : segments.getFirst().range().from())));
    }
    for (int index = 0; index < segments.size(); index++) {
      Segment segment = segments.get(index);
      KeyRange extent =
          segment
              .range()
              .endingBefore(
                  index + 1 < segments.size() ? segments.get(index + 1).range().from() : null);
      UserKey end = segment.range().to();
      boolean precedesGap = end != null && extent.mayContain(end) && !segment.isEmpty();
      KeyRange range = precedesGap ? segment.range() : extent;
      if (!range.equals(segment.range())) {
        statuses.put(segment.id(), Status.OPEN);
      }
      if (statuses.containsKey(segment.id()) || dueIds.contains(segment.id())) {
        ranges.addAll(
            range.to() == null || segment.isEmpty()
                ? splitGrownSegment(segment, range, maxId)
                : List.of(range));
      }
      if (precedesGap) {
        ranges.addAll(evidence.splitIntoSegments(extent.startingAt(end)));
      }
    }
  }

  /**
   * New rows go to a new segment once the last is large enough, so that its blocks are not
   * rewritten every night.
   */
  private List<KeyRange> splitGrownSegment(Segment segment, KeyRange range, BigInteger maxId) {
    return segment.copy().probes().stream()
        .map(Segment.ProbeRow::id)
        .max(Comparator.naturalOrder())
        .filter(lastId -> lastId.compareTo(maxId) < 0)
        .map(lastId -> range.endingBefore(new IntegerKey(lastId).getSuccessor()))
        .filter(evidence::fillsSegment)
        .map(copied ->
            Stream.concat(
                    Stream.of(copied),
                    evidence.splitIntoSegments(range.startingAt(copied.to())).stream())
                .toList())
        .orElseGet(() -> evidence.splitIntoSegments(range));
  }

  /** Retains the last value from before the lookback, and all later ones. */
  private NavigableMap<Long, BigInteger> recordMaxId(
      NavigableMap<Long, BigInteger> previous, BigInteger maxId) {
    NavigableMap<Long, BigInteger> maxIds = new TreeMap<>(previous);
    if (maxIds.isEmpty()) {
      // Without a history, the last two segments stand for the recent inserts.
      maxIds.put(
          Long.MIN_VALUE,
          ranges.size() > 1 && ranges.getLast().from() instanceof IntegerKey(var start)
              ? start.subtract(BigInteger.ONE)
              : maxId);
    }
    maxIds.put(asOfDay, maxId);
    return new TreeMap<>(
        maxIds.tailMap(
            requireNonNullElse(maxIds.floorKey(asOfDay - lookbackDays - 1), Long.MIN_VALUE), true));
  }
}
