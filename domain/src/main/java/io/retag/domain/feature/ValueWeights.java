package io.retag.domain.feature;

import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.VectorType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The total weight of each (user, value) pair. */
final class ValueWeights {
  static final int MAX_PAIR_BYTES = GroupValueHashTable.MAX_PAIR_BYTES + 16;

  private final int userCount;
  private final GroupValueHashTable pairs = new GroupValueHashTable();
  private final ExactSumArray totals;

  // Each user's pairs form a linked list. A link is a pair index plus one, so 0 ends the list.
  private int[] heads = new int[0];
  private int[] links = new int[0];

  ValueWeights(int userCount, VectorType weightType) {
    this.userCount = userCount;
    this.totals = new ExactSumArray(weightType, 0);
  }

  boolean contains(int userIndex, long code) {
    return pairs.contains(userIndex, code);
  }

  /**
   * Adds the weight at {@code row}, or 1 if {@code weights} is null. Returns the growth in bytes,
   * including a new pair's entry in {@code dictionary}.
   */
  long add(
      int userIndex,
      long code,
      ValueDictionary dictionary,
      @Nullable ColumnVector weights,
      int row) {
    int pairCount = pairs.size();
    long overflowBytes = totals.getOverflowBytes();
    int pairIndex = getOrAddPair(userIndex, code);
    if (weights == null) {
      totals.add(pairIndex, 1);
    } else {
      totals.add(pairIndex, weights, row);
    }
    return totals.getOverflowBytes()
        - overflowBytes
        + (pairIndex == pairCount ? MAX_PAIR_BYTES + dictionary.estimateEntryBytes(code) : 0);
  }

  private int getOrAddPair(int userIndex, long code) {
    int pairCount = pairs.size();
    int pairIndex = pairs.getOrAddIndex(userIndex, code);
    if (pairIndex == pairCount) {
      if (pairIndex == 0) {
        heads = new int[userCount];
      }
      if (pairIndex == links.length) {
        links = Arrays.copyOf(links, pairs.getCapacity());
        totals.growTo(pairs.getCapacity());
      }
      links[pairIndex] = heads[userIndex];
      heads[userIndex] = pairIndex + 1;
    }
    return pairIndex;
  }

  void offerTo(ValueSelector selector, int userIndex, ValueDictionary dictionary) {
    for (int link = heads.length == 0 ? 0 : heads[userIndex]; link != 0; link = links[link - 1]) {
      selector.offer(dictionary.decode(pairs.getCode(link - 1)), totals.get(link - 1));
    }
  }

  long getEstimatedBytes() {
    return pairs.getEstimatedBytes()
        + totals.getEstimatedBytes()
        + 4L * (heads.length + links.length);
  }
}
