package io.retag.domain.key;

import java.util.Arrays;

/**
 * Distinct keys in the database's order. A key's index is the user's index in every per-user array.
 * Keys are looked up by a fingerprint of two longs: the packed integer and 0, or a 128-bit hash.
 */
public sealed interface UserKeyIndex permits IntegerKeyIndex, StringKeyIndex {
  int size();

  UserKey getKey(int index);

  long getLowBits(int index);

  long getHighBits(int index);

  /** Returns the index of the key with this fingerprint, or -1. */
  int indexOf(long lowBits, long highBits);

  /** Returns the index here of the key that {@code other} has at {@code otherIndex}, or -1. */
  default int indexOf(UserKeyIndex other, int otherIndex) {
    return indexOf(other.getLowBits(otherIndex), other.getHighBits(otherIndex));
  }

  /** Returns the smallest range that contains every key. Requires at least one key. */
  default KeyRange getKeyRange() {
    return KeyRange.inclusive(getKey(0), getKey(size() - 1));
  }

  /**
   * Returns, for each {@code i}, the key at {@code indexes[i]} of {@code sources[i]}, which are of
   * this kind.
   */
  UserKeyIndex select(UserKeyIndex[] sources, int[] indexes);

  default UserKeyIndex select(int[] indexes) {
    UserKeyIndex[] sources = new UserKeyIndex[indexes.length];
    Arrays.fill(sources, this);
    return select(sources, indexes);
  }

  long getEstimatedBytes();
}
