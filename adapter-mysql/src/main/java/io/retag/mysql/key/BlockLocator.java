package io.retag.mysql.key;

import io.retag.domain.key.UserKey;
import java.util.List;

/** Assigns keys to the blocks of users by which the event cache is stored. */
public interface BlockLocator {
  int findBlockId(long lowBits, long highBits);

  List<Integer> findBlockIds(List<UserKey> keys);
}
