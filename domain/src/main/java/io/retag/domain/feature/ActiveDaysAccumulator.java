package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Counts the days with an event, or their streaks, with a bitmap for recent days and a hash set for
 * older days.
 */
final class ActiveDaysAccumulator implements Accumulator {
  private static final int MAX_WORD_COUNT = 6;

  private final AggregateFunction function;
  private final int wordsPerUser;
  private final long[] recentDayBits;
  private final GroupValueHashTable olderDays = new GroupValueHashTable();

  // Each user's older days form a linked list. A link is a pair index plus one, so 0 ends the list.
  private final int[] heads;
  private int[] links = new int[0];

  ActiveDaysAccumulator(int userCount, Feature feature) {
    function = feature.aggregate();
    wordsPerUser = Math.min(MAX_WORD_COUNT, feature.getMaxAge() / 64 + 1);
    recentDayBits = new long[userCount * wordsPerUser];
    heads = new int[wordsPerUser == MAX_WORD_COUNT ? userCount : 0];
  }

  @Override
  public void add(EventChunk chunk, int rowCount) {
    for (int i = 0; i < rowCount; i++) {
      int row = chunk.selectedRows[i];
      int userIndex = chunk.userIndexes[row];
      int age = chunk.ages[row];
      if (age < 64 * wordsPerUser) {
        recentDayBits[userIndex * wordsPerUser + age / 64] |= 1L << (age % 64);
      } else if (olderDays.add(userIndex, age)) {
        links =
            olderDays.size() > links.length ? Arrays.copyOf(links, olderDays.getCapacity()) : links;
        links[olderDays.size() - 1] = heads[userIndex];
        heads[userIndex] = olderDays.size();
      }
    }
  }

  @Override
  public ColumnVector getResults(int[] userIndexes) {
    ColumnVector results = new ColumnVector(VectorType.INTEGER, userIndexes.length);
    for (int row = 0; row < userIndexes.length; row++) {
      results.setPacked(
          row,
          switch (function) {
            case LONGEST_STREAK -> findLongestStreak(collectAges(userIndexes[row]));
            case CURRENT_STREAK -> collectAges(userIndexes[row]).nextClearBit(1) - 1;
            default -> countDays(userIndexes[row]);
          });
    }
    return results;
  }

  private int countDays(int userIndex) {
    int dayCount = 0;
    for (int word = 0; word < wordsPerUser; word++) {
      dayCount += Long.bitCount(recentDayBits[userIndex * wordsPerUser + word]);
    }
    for (int link = getHead(userIndex); link != 0; link = links[link - 1]) {
      dayCount++;
    }
    return dayCount;
  }

  private BitSet collectAges(int userIndex) {
    BitSet ages =
        BitSet.valueOf(LongBuffer.wrap(recentDayBits, userIndex * wordsPerUser, wordsPerUser));
    for (int link = getHead(userIndex); link != 0; link = links[link - 1]) {
      ages.set((int) olderDays.getCode(link - 1));
    }
    return ages;
  }

  private int getHead(int userIndex) {
    return heads.length == 0 ? 0 : heads[userIndex];
  }

  private static int findLongestStreak(BitSet ages) {
    int longest = 0;
    for (int start = ages.nextSetBit(0); start >= 0; ) {
      int end = ages.nextClearBit(start);
      longest = Math.max(longest, end - start);
      start = ages.nextSetBit(end);
    }
    return longest;
  }

  @Override
  public long getEstimatedBytes() {
    return 8L * recentDayBits.length
        + 4L * (heads.length + links.length)
        + olderDays.getEstimatedBytes();
  }
}
