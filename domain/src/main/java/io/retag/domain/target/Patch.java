package io.retag.domain.target;

import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.value.ValueFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The change to one user's values, in all targets or in one. */
public final class Patch {
  private final UserKey user;
  private final StoredTags before;
  private final @Nullable Object[] after;
  private final boolean member;
  private final boolean conditional;

  /** Only a {@code member} of the population gets new rows. */
  public Patch(UserKey user, StoredTags before, @Nullable Object[] after, boolean member) {
    this(user, before, after, member, false);
  }

  private Patch(
      UserKey user,
      StoredTags before,
      @Nullable Object[] after,
      boolean member,
      boolean conditional) {
    this.conditional = conditional;
    this.user = user;
    this.before = before;
    this.after = after;
    this.member = member;
  }

  /**
   * Returns the patch from {@code before} to {@code after}, or null if the user needs no write. It
   * retains {@code after}.
   */
  public static @Nullable Patch between(
      UserKeyIndex users, int index, StoredTags before, @Nullable Object[] after, boolean member) {
    return needsWrite(before, after, member)
        ? new Patch(users.getKey(index), before, after, member)
        : null;
  }

  /** Returns a patch that leaves each value that differs from {@code before} when it is written. */
  public static @Nullable Patch createConditional(
      UserKey user, StoredTags before, @Nullable Object[] after) {
    return needsWrite(before, after, false) ? new Patch(user, before, after, false, true) : null;
  }

  /** Returns this patch for the values that the locked rows hold, or null if they need no write. */
  public @Nullable Patch rebase(StoredTags locked) {
    if (locked.lacksRow() && !before.lacksRow()) {
      return null; // The row was deleted since it was read.
    }
    @Nullable Object[] values = after.clone();
    for (int index = 0; index < values.length; index++) {
      if (before.get(index) == ValueFormat.Unmodified.VALUE
          || (conditional && !Objects.equals(before.get(index), locked.get(index)))) {
        values[index] = ValueFormat.Unmodified.VALUE;
      }
    }
    return withValues(locked, values);
  }

  private @Nullable Patch withValues(StoredTags stored, @Nullable Object[] values) {
    return needsWrite(stored, values, member)
        ? new Patch(user, stored, values, member, conditional)
        : null;
  }

  private static boolean needsWrite(StoredTags before, @Nullable Object[] after, boolean member) {
    boolean differs = member && before.lacksRow();
    for (int keyIndex = 0; keyIndex < after.length && !differs; keyIndex++) {
      differs = isChange(before.get(keyIndex), after[keyIndex]);
    }
    return differs;
  }

  private static boolean isChange(@Nullable Object before, @Nullable Object after) {
    return !Objects.equals(before, after)
        && before != ValueFormat.Unmodified.VALUE
        && after != ValueFormat.Unmodified.VALUE;
  }

  /**
   * Returns the part for one target, whose values are at {@code slots}; null if it needs no write.
   */
  public @Nullable Patch selectTarget(int target, int[] slots) {
    return withValues(
        before.selectTarget(target), IntStream.of(slots).mapToObj(slot -> after[slot]).toArray());
  }

  /** Returns the reason why a new value cannot be stored, or null. */
  public @Nullable String findUnfitValue() {
    for (int keyIndex = 0; keyIndex < after.length; keyIndex++) {
      if (after[keyIndex] instanceof ValueFormat.Unfit(String reason) && isChanged(keyIndex)) {
        return reason;
      }
    }
    return null;
  }

  public UserKey getUser() {
    return user;
  }

  public boolean isConditional() {
    return conditional;
  }

  public boolean needsRow() {
    return member && before.lacksRow();
  }

  /** Returns the length of the row's stored value when it was read. */
  public int getStoredLength() {
    return before.getDocumentLength();
  }

  public long getStoredChecksum() {
    return before.getChecksum();
  }

  public boolean isChanged(int keyIndex) {
    return isChange(before.get(keyIndex), after[keyIndex]);
  }

  /** Only a rollback writes one. */
  public boolean writesUnsupportedValue() {
    for (Object value : after) {
      if (value instanceof StoredTags.UnsupportedValue) {
        return true;
      }
    }
    return false;
  }

  /** Whether the value must stay as it is stored. */
  public boolean isUnmodified(int keyIndex) {
    return after[keyIndex] == ValueFormat.Unmodified.VALUE;
  }

  /** Returns the indexes of the values that are not {@link #isUnmodified}. */
  public List<Integer> listWrittenIndexes() {
    return IntStream.range(0, after.length).filter(index -> !isUnmodified(index)).boxed().toList();
  }

  public @Nullable Object getOldValue(int keyIndex) {
    return before.get(keyIndex);
  }

  /** The new value, or null when it must be absent. */
  public @Nullable Object getNewValue(int keyIndex) {
    return after[keyIndex];
  }
}
