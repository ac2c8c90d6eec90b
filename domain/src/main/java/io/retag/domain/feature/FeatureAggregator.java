package io.retag.domain.feature;

import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Aggregates one source's rows into its features, for a set of users. Rows may arrive in any order;
 * rows of other users are ignored. Not thread-safe.
 */
public final class FeatureAggregator {
  /** An accumulator with the columns that filter its rows. A column index of -1 means no filter. */
  private record FilteredAccumulator(
      Accumulator accumulator,
      Window.AgeRange ages,
      int conditionColumn,
      int presenceColumn,
      int valueColumn) {}

  private final UserKeyIndex users;
  private final FilteredAccumulator[] accumulators;
  private final Map<String, DistinctValueAccumulator> distinctAccumulators = new LinkedHashMap<>();
  private final BitSet discardedUsers = new BitSet(0);

  /** {@code types} has the type of each input of {@code projection}. */
  public FeatureAggregator(
      SourceProjection projection, List<VectorType> types, UserKeyIndex users, LocalDate asOf) {
    this.users = users;
    this.accumulators =
        projection.features().stream()
            .map(feature -> createAccumulator(feature, projection, types, users.size(), asOf))
            .toArray(FilteredAccumulator[]::new);
    for (int feature = 0; feature < accumulators.length; feature++) {
      if (accumulators[feature].accumulator instanceof DistinctValueAccumulator distinct) {
        distinctAccumulators.put(projection.features().get(feature).name(), distinct);
      }
    }
  }

  private static FilteredAccumulator createAccumulator(
      Feature feature,
      SourceProjection projection,
      List<VectorType> types,
      int users,
      LocalDate asOf) {
    int argumentColumn = projection.getColumnIndex(SourceProjection.getArgument(feature));
    int weightColumn = projection.getColumnIndex(SourceProjection.getWeight(feature));
    VectorType type = argumentColumn < 0 ? VectorType.INTEGER : types.get(argumentColumn);
    Accumulator accumulator =
        switch (feature.aggregate()) {
          case COUNT -> new CountAccumulator(users);
          case COUNT_DISTINCT -> new CountDistinctAccumulator(users, argumentColumn, type);
          case SUM -> new SumAccumulator(users, argumentColumn, type);
          case AVG ->
              new AverageAccumulator(
                  new SumAccumulator(users, argumentColumn, type), new CountAccumulator(users));
          case MIN -> new MinMaxAccumulator(users, argumentColumn, type, -1, false);
          case MAX -> new MinMaxAccumulator(users, argumentColumn, type, 1, false);
          case FIRST -> new MinMaxAccumulator(users, argumentColumn, type, -1, true);
          case LAST -> new MinMaxAccumulator(users, argumentColumn, type, 1, true);
          case MOST_FREQUENT, TOP, MEDIAN ->
              new ValueWeightAccumulator(users, argumentColumn, weightColumn, types, feature);
          case ACTIVE_DAYS, LONGEST_STREAK, CURRENT_STREAK ->
              new ActiveDaysAccumulator(users, feature);
          case DAYS_SINCE_FIRST -> new DaysSinceAccumulator(users, true);
          case DAYS_SINCE_LAST -> new DaysSinceAccumulator(users, false);
        };
    boolean isCount = feature.aggregate() == AggregateFunction.COUNT;
    return new FilteredAccumulator(
        accumulator,
        feature.window().getAges(asOf),
        projection.getColumnIndex(SourceProjection.getCondition(feature)),
        isCount ? argumentColumn : -1,
        isCount ? -1 : argumentColumn);
  }

  /** Returns an initial estimate of the bytes per user, for use before any row is read. */
  public static long estimateBytesPerUser(SourceProjection projection) {
    return projection.features().stream()
        .mapToLong(feature ->
            switch (feature.aggregate()) {
              case DAYS_SINCE_FIRST, DAYS_SINCE_LAST -> 4;
              case COUNT, SUM, MIN, MAX -> 8;
              case AVG, FIRST, LAST -> 16;
              case ACTIVE_DAYS, LONGEST_STREAK, CURRENT_STREAK ->
                  feature.getReadDays() == 0
                      ? 52
                      : Math.clamp(feature.getReadDays() / 8 + 8, 16, 52);
              case COUNT_DISTINCT, MOST_FREQUENT, TOP, MEDIAN -> 24;
            })
        .sum();
  }

  public UserKeyIndex getUsers() {
    return users;
  }

  /** Aggregates a whole chunk, or one group returned by {@link EventChunk#groupBy}. */
  public void add(EventChunk chunk, int from, int to) {
    for (int i = from; i < to; i++) {
      int row = chunk.rowOrder[i];
      chunk.userIndexes[row] = users.indexOf(chunk.keys[row], chunk.keyHighBits[row]);
    }
    if (!discardedUsers.isEmpty()) {
      for (int i = from; i < to; i++) {
        int row = chunk.rowOrder[i];
        if (chunk.userIndexes[row] >= 0 && discardedUsers.get(chunk.userIndexes[row])) {
          chunk.userIndexes[row] = -1;
        }
      }
    }
    for (FilteredAccumulator filtered : accumulators) {
      int rowCount = selectInWindow(chunk, from, to, filtered.ages.min(), filtered.ages.max());
      rowCount = removeRowsEqualTo(chunk, rowCount, filtered.conditionColumn, 0);
      rowCount = removeRowsEqualTo(chunk, rowCount, filtered.presenceColumn, 0);
      rowCount = removeRowsEqualTo(chunk, rowCount, filtered.valueColumn, ColumnVector.NULL);
      filtered.accumulator.add(chunk, rowCount);
    }
  }

  private static int selectInWindow(EventChunk chunk, int from, int to, int minAge, int maxAge) {
    int rowCount = 0;
    for (int i = from; i < to; i++) {
      int row = chunk.rowOrder[i];
      chunk.selectedRows[rowCount] = row;
      // Selects the row unless its user index or its distance from a bound is negative. Branchless,
      // to avoid
      // mispredictions.
      rowCount +=
          ~(chunk.userIndexes[row] | (maxAge - chunk.ages[row]) | (chunk.ages[row] - minAge))
              >>> 31;
    }
    return rowCount;
  }

  private static int removeRowsEqualTo(
      EventChunk chunk, int rowCount, int columnIndex, long excludedValue) {
    if (columnIndex < 0) {
      return rowCount;
    }
    ColumnVector column = chunk.columns[columnIndex];
    int retainedCount = 0;
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      chunk.selectedRows[retainedCount] = row;
      long difference = column.getPacked(row) ^ excludedValue;
      retainedCount += (int) ((difference | -difference) >>> 63);
    }
    return retainedCount;
  }

  /**
   * Returns the features in projection order, each with a row per element of {@code userIndexes}.
   */
  public List<ColumnVector> getResults(int[] userIndexes) {
    List<ColumnVector> results = new ArrayList<>(accumulators.length);
    for (FilteredAccumulator filtered : accumulators) {
      results.add(filtered.accumulator.getResults(userIndexes));
    }
    return results;
  }

  public long getEstimatedBytes() {
    long bytes = 0;
    for (FilteredAccumulator filtered : accumulators) {
      bytes += filtered.accumulator.getEstimatedBytes();
    }
    return bytes;
  }

  /**
   * Returns the indexes of the users with so many distinct values that {@link #discardUsers} frees
   * memory. An index may repeat.
   */
  public IntStream streamLargeUsers() {
    return distinctAccumulators.values().stream()
        .flatMapToInt(distinct -> distinct.getOverflowTables().streamLargeUsers());
  }

  /** Returns the large users' part of {@link #getEstimatedBytes}. */
  public long getLargeUserBytes() {
    return sumOverflowTables(OverflowTables::getLargeUserBytes);
  }

  /** Returns the sum over the features of the largest user's size. */
  public long getMaxLargeUserBytes() {
    return sumOverflowTables(OverflowTables::getMaxLargeUserBytes);
  }

  private long sumOverflowTables(ToLongFunction<OverflowTables<?>> getBytes) {
    long bytes = 0;
    for (DistinctValueAccumulator distinct : distinctAccumulators.values()) {
      bytes += getBytes.applyAsLong(distinct.getOverflowTables());
    }
    return bytes;
  }

  /** Returns the size of one user's distinct values, which does not depend on row order. */
  public Map<String, Long> getUserBytesByFeature(int userIndex) {
    Map<String, Long> bytes = new LinkedHashMap<>();
    distinctAccumulators.forEach(
        (name, distinct) -> bytes.put(name, distinct.getUserBytes(userIndex)));
    return bytes;
  }

  /**
   * Frees the large users from {@code fromIndex} up to but excluding {@code toIndex}, and ignores
   * later rows of that range. Its results become undefined.
   */
  public void discardUsers(int fromIndex, int toIndex) {
    discardedUsers.set(fromIndex, toIndex);
    distinctAccumulators
        .values()
        .forEach(distinct -> distinct.getOverflowTables().removeTables(fromIndex, toIndex));
  }
}
