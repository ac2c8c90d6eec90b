package io.retag.domain.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PercentileCalculatorTest {
  private static PercentileCalculator.ChunkSource encodeSamples(
      List<BigDecimal> values, int batchSize) {
    List<byte[]> chunks = new ArrayList<>();
    for (int start = 0; start < values.size(); start += batchSize) {
      ValueFrequencies frequencies = new ValueFrequencies();
      values.subList(start, Math.min(values.size(), start + batchSize)).forEach(frequencies::add);
      chunks.addAll(frequencies.toChunks());
    }
    return chunks::forEach;
  }

  @Property(seed = "6", tries = 100)
  void matchesPercentileCont(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 300) int userCount,
      @ForAll @IntRange(max = 100) int percent) {
    Random random = new Random(seed);
    long centre = random.nextBoolean() ? 0 : Long.MAX_VALUE / 2;
    List<BigDecimal> values =
        Stream.generate(
                () -> BigDecimal.valueOf(centre + random.nextInt(60) - 30, random.nextInt(3)))
            .limit(userCount)
            .toList();
    List<BigDecimal> sorted = values.stream().sorted().toList();
    int low = percent * (userCount - 1) / 100;
    BigDecimal fraction = BigDecimal.valueOf(percent * (userCount - 1) % 100, 2);
    BigDecimal expected =
        sorted
            .get(low)
            .multiply(BigDecimal.ONE.subtract(fraction))
            .add(sorted.get(Math.min(userCount - 1, low + 1)).multiply(fraction));

    PercentileCalculator calculator =
        new PercentileCalculator(encodeSamples(values, 1 + random.nextInt(50)));

    assertThat(computePercentile(calculator, BigDecimal.valueOf(percent, 2)).orElseThrow())
        .isEqualByComparingTo(expected);
  }

  @Test
  void boundsRelativeErrorAboveExactValueLimit() {
    List<BigDecimal> values =
        IntStream.range(0, 11).mapToObj(n -> BigDecimal.valueOf(-1_000_000_000 - n)).toList();
    BigDecimal half = new BigDecimal("0.5");

    assertThat(computePercentile(new PercentileCalculator(encodeSamples(values, 4), 11), half))
        .contains(values.get(5));
    assertThat(
            computePercentile(new PercentileCalculator(encodeSamples(values, 4), 10), half)
                .orElseThrow())
        .isNotEqualByComparingTo(values.get(5))
        .isCloseTo(values.get(5), withinPercentage(0.03));
  }

  @Test
  void returnsEmptyForEmptySample() {
    assertThat(
            computePercentile(
                new PercentileCalculator(encodeSamples(List.of(), 1)), BigDecimal.ONE))
        .isEmpty();
  }

  private static Optional<BigDecimal> computePercentile(
      PercentileCalculator calculator, BigDecimal p) {
    return calculator.computeValues(List.of(new SamplePosition.Fraction(p, 1)), 1).values().stream()
        .findFirst();
  }
}
