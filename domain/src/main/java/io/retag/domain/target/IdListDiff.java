package io.retag.domain.target;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;

/** Edits a list of ids, keeping the order and the text of the members that the job does not own. */
public final class IdListDiff {
  private IdListDiff() {}

  /**
   * Returns {@code members} without the ids that {@code patch} removes, and with those that it adds
   * last.
   *
   * @param newMembers each owned id as a member
   * @param indexFinder returns a member's index among the owned ids, or -1
   */
  public static List<String> apply(
      List<String> members,
      Patch patch,
      List<String> newMembers,
      ToIntFunction<String> indexFinder) {
    List<String> edited = new ArrayList<>();
    BitSet present = new BitSet();
    for (String member : members) {
      int index = indexFinder.applyAsInt(member);
      if (index < 0 || hasId(patch, index) || patch.isUnmodified(index)) {
        edited.add(member);
      }
      if (index >= 0) {
        present.set(index);
      }
    }
    // An application that searches with LIKE '%,3,%' ends the list with a comma.
    int trailingCount = !edited.isEmpty() && edited.getLast().isBlank() ? 1 : 0;
    for (int index = 0; index < newMembers.size(); index++) {
      if (hasId(patch, index) && !present.get(index)) {
        edited.add(edited.size() - trailingCount, newMembers.get(index));
      }
    }
    return edited.stream().allMatch(String::isBlank) ? List.of() : edited;
  }

  private static boolean hasId(Patch patch, int index) {
    return patch.getNewValue(index) instanceof Boolean hasId && hasId;
  }
}
