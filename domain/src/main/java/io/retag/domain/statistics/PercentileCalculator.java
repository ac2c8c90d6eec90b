package io.retag.domain.statistics;

import static java.util.stream.Collectors.toSet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Computes percentiles over the samples of all batches in bounded memory. One pass counts the users
 * in narrow bands; a second counts the exact values in the bands that contain the requested ranks.
 */
public final class PercentileCalculator {
  /**
   * A band (under 0.05% wide) with more distinct values than this is approximated by its midpoint.
   */
  public static final int MAX_EXACT_VALUES = 1_000_000;

  /** Exact for any literal p. */
  private static final MathContext RANK_PRECISION = new MathContext(80);

  /** The encoded sample chunks, which can be iterated repeatedly. */
  public interface ChunkSource {
    void forEach(Consumer<byte[]> reader);
  }

  private final ChunkSource chunks;
  private final int maxExactValues;
  private final NavigableMap<Integer, Long> userCountsByBand;
  private final long userCount;
  private final Map<Integer, NavigableMap<BigDecimal, Long>> valuesByBand = new HashMap<>();
  private int loadedValueCount;

  public PercentileCalculator(ChunkSource chunks) {
    this(chunks, MAX_EXACT_VALUES);
  }

  PercentileCalculator(ChunkSource chunks, int maxExactValues) {
    this.chunks = chunks;
    this.maxExactValues = maxExactValues;
    Map<Integer, Long> bands = new HashMap<>();
    visitSamples((band, count, _, _) -> bands.merge(band, (long) count, Long::sum));
    userCountsByBand = new TreeMap<>(bands);
    userCount = bands.values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Returns the value at each position; empty when there are no values.
   *
   * @param sampledFraction the share of all users that the chunks cover
   */
  public Map<SamplePosition, BigDecimal> computeValues(
      List<SamplePosition> positions, double sampledFraction) {
    Map<SamplePosition, BigDecimal> ranks = new HashMap<>();
    for (SamplePosition position : userCount == 0 ? List.<SamplePosition>of() : positions) {
      ranks.put(
          position,
          switch (position) {
            case SamplePosition.Fraction(var numerator, int denominator) ->
                numerator
                    .multiply(BigDecimal.valueOf(userCount - 1))
                    .divide(BigDecimal.valueOf(denominator), RANK_PRECISION);
            case SamplePosition.NthGreatest(long n) ->
                BigDecimal.valueOf(
                    Math.max(0, userCount - Math.max(1, Math.round(n * sampledFraction))));
          });
    }
    loadBands(
        ranks.values().stream()
            .flatMap(rank -> Stream.of(rank, rank.setScale(0, RoundingMode.CEILING)))
            .map(rank -> locateRank(userCountsByBand, rank.longValue()).orElseThrow().getKey())
            .collect(toSet()));
    ranks.replaceAll((_, rank) -> interpolate(rank));
    return ranks;
  }

  private BigDecimal interpolate(BigDecimal position) {
    long rank = position.longValue();
    BigDecimal fraction = position.subtract(BigDecimal.valueOf(rank));
    BigDecimal low = getValueAt(rank);
    BigDecimal value =
        fraction.signum() == 0
            ? low
            : low.add(getValueAt(rank + 1).subtract(low).multiply(fraction));
    return new BigDecimal(value.stripTrailingZeros().toPlainString());
  }

  private BigDecimal getValueAt(long rank) {
    Map.Entry<Integer, Long> band = locateRank(userCountsByBand, rank).orElseThrow();
    return locateRank(loadBandValues(band.getKey()), band.getValue())
        .map(Map.Entry::getKey)
        .orElseGet(() -> ValueFrequencies.getBandMidpoint(band.getKey()));
  }

  /** Returns the key that contains {@code rank}, and the rank within that key. */
  private static <K> Optional<Map.Entry<K, Long>> locateRank(
      NavigableMap<K, Long> counts, long rank) {
    long remainingRank = rank;
    for (Map.Entry<K, Long> entry : counts.entrySet()) {
      if (remainingRank < entry.getValue()) {
        return Optional.of(Map.entry(entry.getKey(), remainingRank));
      }
      remainingRank -= entry.getValue();
    }
    return Optional.empty();
  }

  /** Returns an empty map if the band has more than {@code maxExactValues} distinct values. */
  private NavigableMap<BigDecimal, Long> loadBandValues(int band) {
    if (!valuesByBand.containsKey(band)) {
      loadBands(Set.of(band));
    }
    return valuesByBand.computeIfAbsent(band, _ -> new TreeMap<>());
  }

  /**
   * Takes one pass, and drops the largest bands while they have more than {@code maxExactValues} in
   * all.
   */
  private void loadBands(Set<Integer> bands) {
    valuesByBand.clear();
    loadedValueCount = 0;
    bands.forEach(band -> valuesByBand.put(band, new TreeMap<>()));
    visitSamples((band, count, scale, unscaled) -> {
      NavigableMap<BigDecimal, Long> values = valuesByBand.get(band);
      if (values != null
          && values.merge(new BigDecimal(new BigInteger(unscaled), scale), (long) count, Long::sum)
              == count
          && ++loadedValueCount > maxExactValues) {
        var largest =
            Collections.max(
                valuesByBand.entrySet(), Comparator.comparingInt(entry -> entry.getValue().size()));
        loadedValueCount -= largest.getValue().size();
        valuesByBand.remove(largest.getKey());
      }
    });
  }

  private void visitSamples(ValueFrequencies.Visitor visitor) {
    chunks.forEach(chunk -> ValueFrequencies.readChunk(chunk, visitor));
  }
}
