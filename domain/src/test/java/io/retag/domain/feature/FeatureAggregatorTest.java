package io.retag.domain.feature;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.key.IntegerKeyIndex;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.key.KeyPartitioner;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import io.retag.domain.value.Values;
import io.retag.domain.value.VectorType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Compares the aggregator with a reference implementation, for any row order and chunk size. */
class FeatureAggregatorTest {
  private static final long[] KEYS = {-5, 0, 7, 8, Long.MAX_VALUE};
  private static final VectorType MONEY = new VectorType(ValueType.NUMBER, 2, false);

  private record Event(
      long key, int age, long time, boolean paid, BigDecimal amount, String text, LocalDate day) {
    Object getValue(String column) {
      return switch (column) {
        case "amount" -> amount;
        case "text" -> text;
        default -> day;
      };
    }
  }

  private static List<Feature> createFeatures() {
    List<Feature> features = new ArrayList<>();
    for (AggregateFunction aggregate : AggregateFunction.values()) {
      List<String> arguments =
          switch (aggregate) {
            case COUNT -> Arrays.asList(null, "text");
            case SUM, AVG, MEDIAN -> List.of("amount");
            case ACTIVE_DAYS, LONGEST_STREAK, CURRENT_STREAK, DAYS_SINCE_FIRST, DAYS_SINCE_LAST ->
                Collections.singletonList(null);
            default -> List.of("amount", "text", "day");
          };
      int topCount = aggregate == AggregateFunction.TOP ? 3 : 0;
      for (String x : arguments) {
        features.add(new Feature("", "s", aggregate, x, topCount, null, 0, null));
        features.add(
            new Feature(
                "",
                "s",
                aggregate,
                x,
                topCount,
                topCount > 0 || aggregate == AggregateFunction.MOST_FREQUENT ? "amount" : null,
                64,
                "paid"));
        features.add(new Feature("", "s", aggregate, x, topCount, null, 400, null));
        features.add(
            new Feature("", "s", aggregate, x, topCount, null, new Window.Rolling(320, 63), null));
      }
    }
    return features;
  }

  private static Event generateEvent(Random random) {
    int age =
        1
            + (random.nextBoolean()
                ? random.nextInt(500)
                : new int[] {0, 1, 2, 62, 63, 64, 382, 383, 384, 399, 400}[random.nextInt(11)]);
    BigDecimal amount =
        switch (random.nextInt(8)) {
          case 0 -> null;
          case 1 -> new BigDecimal("9999999999999999.99");
          case 2 -> new BigDecimal("1e30").multiply(BigDecimal.valueOf(random.nextInt(3) - 1));
          case 3 -> new BigDecimal("0.001");
          default -> BigDecimal.valueOf(random.nextInt(20) - 5, 1);
        };
    String text =
        random.nextInt(8) == 0
            ? null
            : List.of("a", "A", "😀", "ｚ").get(random.nextInt(4)) + " ".repeat(random.nextInt(5));
    long key = random.nextInt(10) == 0 ? 3 : KEYS[1 + random.nextInt(KEYS.length - 1)];
    return new Event(
        key,
        age,
        -2L * age + random.nextInt(2),
        random.nextInt(4) > 0,
        amount,
        text,
        LocalDate.ofEpochDay(random.nextInt(9) - 4));
  }

  @Property(seed = "3", tries = 100)
  void matchesReferenceImplementationInAnyRowOrder(@ForAll long seed) {
    Random random = new Random(seed);
    List<Event> events =
        new ArrayList<>(
            Stream.generate(() -> generateEvent(random)).limit(random.nextInt(300)).toList());
    SourceProjection projection = SourceProjection.of(createFeatures());
    for (int order = 0; order < 2; order++) {
      Collections.shuffle(events, random);
      List<FeatureAggregator> aggregators =
          aggregateEvents(projection, events, 1 + random.nextInt(50));

      for (FeatureAggregator aggregator : aggregators) {
        for (int userIndex = 0; userIndex < aggregator.getUsers().size(); userIndex++) {
          long key = aggregator.getUsers().getLowBits(userIndex);
          List<ColumnVector> row = aggregator.getResults(new int[] {0, userIndex});
          for (int i = 0; i < projection.features().size(); i++) {
            Feature feature = projection.features().get(i);
            assertThat(normalizeValue(row.get(i).getNullableValue(1)))
                .as("%s of %d", feature, key)
                .isEqualTo(normalizeValue(computeExpected(feature, key, events)));
          }
        }
      }
    }
  }

  @Test
  void memoryGrowsWithDistinctValuesAndNotWithRows() {
    SourceProjection projection = SourceProjection.of(createFeatures());
    Random random = new Random(4);
    List<Event> baseEvents = Stream.generate(() -> generateEvent(random)).limit(200).toList();
    List<Event> repeated =
        Collections.nCopies(50, baseEvents).stream().flatMap(List::stream).toList();

    long bytes = aggregateEvents(projection, baseEvents, 64).get(1).getEstimatedBytes();

    assertThat(bytes)
        .isGreaterThan(2 * aggregateEvents(projection, List.of(), 64).get(1).getEstimatedBytes());
    assertThat(aggregateEvents(projection, repeated, 64).get(1).getEstimatedBytes())
        .isBetween(bytes, bytes * 5 / 4);
  }

  @Test
  void estimatesBoundedBytesPerUserForEveryFunction() {
    UserKeyIndex users =
        new IntegerKeyIndex(KeyEncoding.SIGNED, LongStream.range(0, 10_000).toArray());
    for (Feature feature : createFeatures()) {
      SourceProjection projection = SourceProjection.of(List.of(feature));
      List<VectorType> types =
          projection.inputs().stream().map(FeatureAggregatorTest::getVectorType).toList();
      FeatureAggregator aggregator =
          new FeatureAggregator(projection, types, users, LocalDate.EPOCH);
      EventChunk chunk =
          new EventChunk(types, 64, drained -> aggregator.add(drained, 0, drained.size()));
      for (int key = 0; key < users.size(); key++) {
        Event event = new Event(key, 1, 0, true, BigDecimal.ONE, "a", LocalDate.EPOCH);
        for (int i = 0; i < projection.inputs().size(); i++) {
          setColumnValue(chunk.getColumn(i), chunk.size(), projection.inputs().get(i), event);
        }
        chunk.add(key, 0, 0, 64);
      }
      chunk.drain();

      assertThat(aggregator.getEstimatedBytes() / users.size())
          .as("%s", feature)
          .isBetween(4L, 100L);
    }
  }

  @Test
  void sumsLargeValuesWithoutOverflow() {
    Feature sum = new Feature("", "s", AggregateFunction.SUM, "amount", 0, null, 0, null);
    Event large = new Event(KEYS[0], 1, 0, true, new BigDecimal("9999999999999999.99"), null, null);
    List<ColumnVector> row =
        aggregateEvents(SourceProjection.of(List.of(sum)), Collections.nCopies(100, large), 7)
            .get(0)
            .getResults(new int[] {0});

    assertThat(row.getFirst().getValue(0)).hasToString("999999999999999999.00");
  }

  @Test
  void projectionDeduplicatesInputsAndReportsMaxWindow() {
    assertThat(SourceProjection.of(createFeatures()).inputs()).hasSize(5);
    assertThat(SourceProjection.of(createFeatures()).getWindowDays()).isZero();
    assertThat(
            SourceProjection.of(
                    createFeatures().stream().filter(feature -> feature.getReadDays() > 0).toList())
                .getWindowDays())
        .isEqualTo(400);
  }

  /** Partitions the users between two aggregators, as a shared scan does. */
  private static List<FeatureAggregator> aggregateEvents(
      SourceProjection projection, List<Event> events, int chunkCapacity) {
    List<VectorType> types =
        projection.inputs().stream().map(FeatureAggregatorTest::getVectorType).toList();
    List<FeatureAggregator> aggregators =
        Stream.of(Arrays.copyOfRange(KEYS, 0, 2), Arrays.copyOfRange(KEYS, 2, KEYS.length))
            .map(keys ->
                new FeatureAggregator(
                    projection,
                    types,
                    new IntegerKeyIndex(KeyEncoding.SIGNED, keys),
                    LocalDate.EPOCH))
            .toList();
    KeyPartitioner partitioner =
        KeyPartitioner.of(aggregators.stream().map(FeatureAggregator::getUsers).toList());
    EventChunk chunk =
        new EventChunk(
            types,
            chunkCapacity,
            drained -> {
              int[] starts = drained.groupBy(partitioner, 2);
              aggregators.get(0).add(drained, starts[0], starts[1]);
              aggregators.get(1).add(drained, starts[1], starts[2]);
            });
    for (Event event : events) {
      for (int i = 0; i < types.size(); i++) {
        setColumnValue(chunk.getColumn(i), chunk.size(), projection.inputs().get(i), event);
      }
      chunk.add(event.key, 0, event.time, event.age);
    }
    chunk.drain();
    return aggregators;
  }

  private static VectorType getVectorType(SourceProjection.Input input) {
    if (input.role() != SourceProjection.Role.VALUE) {
      return VectorType.INTEGER;
    }
    return input.sql().equals("amount")
        ? MONEY
        : VectorType.of(input.sql().equals("text") ? ValueType.TEXT : ValueType.DATE);
  }

  private static void setColumnValue(
      ColumnVector vector, int row, SourceProjection.Input input, Event event) {
    Object value = event.getValue(input.sql());
    if (input.role() != SourceProjection.Role.VALUE) {
      vector.setPacked(
          row,
          (input.role() == SourceProjection.Role.CONDITION ? event.paid : value != null) ? 1 : 0);
      return;
    }
    switch (value) {
      case BigDecimal number -> vector.setNumber(row, number);
      case String text -> vector.setText(row, text);
      case LocalDate day -> vector.setPacked(row, day.toEpochDay());
      case null, default -> vector.setNull(row);
    }
  }

  private static Object computeExpected(Feature feature, long key, List<Event> allEvents) {
    Function<Event, Object> x =
        event ->
            feature.argument() == null ? "*" : normalizeValue(event.getValue(feature.argument()));
    List<Event> events =
        allEvents.stream()
            .filter(event -> event.key == key && x.apply(event) != null)
            .filter(event ->
                (feature.getReadDays() == 0 || event.age <= feature.getReadDays())
                    && event.age > ((Window.Rolling) feature.window()).offsetDays()
                    && (feature.where() == null || event.paid))
            .toList();
    Comparator<Event> byValue = Comparator.comparing(x, Values::compare);
    Comparator<Event> byTime = Comparator.comparingLong(Event::time).thenComparing(byValue);
    return switch (feature.aggregate()) {
      case COUNT -> events.size();
      case COUNT_DISTINCT -> events.stream().map(x).distinct().count();
      case SUM -> sumAmounts(events);
      case AVG ->
          events.isEmpty()
              ? null
              : sumAmounts(events)
                  .divide(BigDecimal.valueOf(events.size()), MathContext.DECIMAL128);
      case MIN -> events.stream().min(byValue).map(x).orElse(null);
      case MAX -> events.stream().max(byValue).map(x).orElse(null);
      case FIRST -> events.stream().min(byTime).map(x).orElse(null);
      case LAST -> events.stream().max(byTime).map(x).orElse(null);
      case MOST_FREQUENT ->
          rankValues(events, x, feature.weight() != null).findFirst().orElse(null);
      case TOP ->
          events.isEmpty()
              ? null
              : rankValues(events, x, feature.weight() != null).limit(feature.topCount()).toList();
      case MEDIAN -> {
        List<BigDecimal> sorted = events.stream().map(Event::amount).sorted().toList();
        yield sorted.isEmpty()
            ? null
            : sorted
                .get((sorted.size() - 1) / 2)
                .add(sorted.get(sorted.size() / 2))
                .divide(BigDecimal.TWO);
      }
      case LONGEST_STREAK ->
          events.stream().mapToLong(event -> countStreak(events, event.age)).max().orElse(0);
      case CURRENT_STREAK -> countStreak(events, 1);
      case ACTIVE_DAYS -> events.stream().map(Event::age).distinct().count();
      case DAYS_SINCE_FIRST -> events.stream().map(Event::age).max(Integer::compare).orElse(null);
      case DAYS_SINCE_LAST -> events.stream().map(Event::age).min(Integer::compare).orElse(null);
    };
  }

  private static long countStreak(List<Event> events, int firstAge) {
    return IntStream.iterate(
            firstAge, age -> events.stream().anyMatch(event -> event.age == age), age -> age + 1)
        .count();
  }

  private static BigDecimal sumAmounts(List<Event> events) {
    return events.stream()
        .map(Event::amount)
        .filter(Objects::nonNull)
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private static Stream<Object> rankValues(
      List<Event> events, Function<Event, Object> x, boolean weighted) {
    Map<Object, List<Event>> groups = events.stream().collect(Collectors.groupingBy(x));
    Function<Object, BigDecimal> weight =
        value ->
            weighted ? sumAmounts(groups.get(value)) : BigDecimal.valueOf(groups.get(value).size());
    return groups.keySet().stream()
        .sorted(Comparator.comparing(weight).reversed().thenComparing(Values::compare));
  }

  private static Object normalizeValue(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(FeatureAggregatorTest::normalizeValue).toList();
    }
    return value instanceof Number number
        ? new BigDecimal(number.toString()).stripTrailingZeros()
        : value;
  }
}
