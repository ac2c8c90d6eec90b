package io.retag.domain.feature;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.key.IntegerKeyIndex;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Users whose distinct values continue in a table of their own. */
class LargeUserTest {
  private static final int VALUE_COUNT = 5_000;
  private static final SourceProjection PROJECTION =
      SourceProjection.of(
          List.of(
              new Feature("distinct", "s", AggregateFunction.COUNT_DISTINCT, "x", 0, null, 0, null),
              new Feature("mode", "s", AggregateFunction.MOST_FREQUENT, "x", 0, null, 0, null),
              new Feature("top", "s", AggregateFunction.TOP, "x", 2, "weight", 0, null)));

  private record Row(int user, int value) {}

  /**
   * Users 0 and 1 have every value twice, value 7 five times and value 4,000 four times. User 2 has
   * one row.
   */
  private static List<Row> createRows(int seed) {
    List<Row> rows = new ArrayList<>(List.of(new Row(2, 9)));
    for (int user = 0; user < 2; user++) {
      for (int value = 0; value < VALUE_COUNT; value++) {
        rows.addAll(
            Collections.nCopies(value == 7 ? 5 : value == 4_000 ? 4 : 2, new Row(user, value)));
      }
    }
    Collections.shuffle(rows, new Random(seed));
    return rows;
  }

  private static Object toValue(ValueType type, int value) {
    return type == ValueType.TEXT ? "v" + value : BigDecimal.valueOf(value);
  }

  private static FeatureAggregator createAggregator(ValueType type) {
    return new FeatureAggregator(
        PROJECTION,
        List.of(VectorType.of(type), VectorType.INTEGER),
        new IntegerKeyIndex(KeyEncoding.SIGNED, new long[] {0, 1, 2}),
        LocalDate.EPOCH);
  }

  private static void addRows(FeatureAggregator aggregator, ValueType type, int seed) {
    var chunk =
        new EventChunk(
            List.of(VectorType.of(type), VectorType.INTEGER),
            100,
            rows -> aggregator.add(rows, 0, rows.size()));
    for (Row row : createRows(seed)) {
      if (toValue(type, row.value) instanceof String text) {
        chunk.getColumn(0).setText(chunk.size(), text);
      } else {
        chunk.getColumn(0).setPacked(chunk.size(), row.value);
      }
      chunk.getColumn(1).setPacked(chunk.size(), 1);
      chunk.add(row.user, 0, 0, 1);
    }
    chunk.drain();
  }

  private static Object[] getResults(FeatureAggregator aggregator, int userIndex) {
    return aggregator.getResults(new int[] {userIndex}).stream()
        .map(result -> result.getNullableValue(0))
        .toArray();
  }

  @ParameterizedTest
  @EnumSource(names = {"NUMBER", "TEXT"})
  void resultsAndSizesDoNotDependOnRowOrder(ValueType type) {
    Set<Map<String, Long>> sizes = new HashSet<>();
    for (int seed = 0; seed < 5; seed++) {
      FeatureAggregator aggregator = createAggregator(type);
      addRows(aggregator, type, seed);

      assertThat(aggregator.streamLargeUsers().distinct()).containsExactlyInAnyOrder(0, 1);
      assertThat(getResults(aggregator, 1))
          .containsExactly(
              BigDecimal.valueOf(VALUE_COUNT),
              toValue(type, 7),
              List.of(toValue(type, 7), toValue(type, 4_000)));
      sizes.add(aggregator.getUserBytesByFeature(0));
      sizes.add(aggregator.getUserBytesByFeature(1));
    }
    assertThat(sizes).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"NUMBER", "TEXT"})
  void discardingUserFreesItsMemoryAndKeepsOthersExact(ValueType type) {
    FeatureAggregator aggregator = createAggregator(type);
    addRows(aggregator, type, 1);
    long largeUserBytes = aggregator.getLargeUserBytes();

    aggregator.discardUsers(0, 1);
    addRows(aggregator, type, 2);

    assertThat(aggregator.getLargeUserBytes())
        .isBetween(largeUserBytes * 49 / 100, largeUserBytes * 51 / 100);
    assertThat(getResults(aggregator, 1)[0]).isEqualTo(BigDecimal.valueOf(VALUE_COUNT));
    assertThat(getResults(aggregator, 2))
        .containsExactly(BigDecimal.ONE, toValue(type, 9), List.of(toValue(type, 9)));
  }
}
