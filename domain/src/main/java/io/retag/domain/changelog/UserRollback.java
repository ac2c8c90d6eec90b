package io.retag.domain.changelog;

import static java.util.Objects.requireNonNull;

import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a rollback has left to restore for one user. A rollback's own writes are logged too, and
 * cancel those that they undo, so a resumed rollback needs no cursor.
 *
 * @param netChanges by slot
 * @param complete false if some value cannot return to what it was before the run
 */
public record UserRollback(UserKey user, Map<Integer, ValueChange> netChanges, boolean complete) {
  /** The values at {@code excludedSlots} are not restored. */
  public static UserRollback of(
      UserChange logged,
      Map<String, Integer> slotByName,
      List<ValueFormat> formats,
      Set<Integer> excludedSlots) {
    Map<Integer, ValueChange> netChanges = new HashMap<>();
    boolean complete = true;
    for (ValueChange change : logged.changes()) {
      int slot = requireNonNull(slotByName.get(change.name()));
      ValueChange earlier = netChanges.get(slot);
      boolean continues = earlier != null && Objects.equals(earlier.newValue(), change.oldValue());
      // Otherwise another writer changed the value between the two, and its value is restored.
      complete &= earlier == null || continues;
      ValueChange first = continues ? requireNonNull(earlier) : change;
      // A column of an inserted row returns to its default.
      Object oldValue =
          first.oldValue() == null ? formats.get(slot).convert(null) : first.oldValue();
      // Deleted rows stay to be restored until a rollback, and not a repair, inserts the id again.
      boolean needsRows =
          Objects.equals(oldValue, true)
              && (change.deletedRows() == null || !Objects.equals(change.newValue(), true));
      netChanges.put(
          slot,
          new ValueChange(
              change.name(), oldValue, change.newValue(), needsRows ? first.deletedRows() : null));
    }
    netChanges
        .values()
        .removeIf(change ->
            Objects.equals(change.oldValue(), change.newValue()) && change.deletedRows() == null);
    complete &= !netChanges.values().removeIf(change -> !isWritable(change.oldValue()));
    complete &= !netChanges.keySet().removeAll(excludedSlots);
    return new UserRollback(logged.user(), netChanges, complete);
  }

  private static boolean isWritable(@Nullable Object value) {
    return switch (value) {
      case ValueFormat.Unfit _, ValueFormat.Unmodified _ -> false;
      case StoredTags.UnsupportedValue unsupported -> unsupported.isJson();
      case List<?> items -> items.stream().allMatch(UserRollback::isWritable);
      case null, default -> true;
    };
  }

  /** Whether the user is neither restored nor skipped, because the run left no change. */
  public boolean isEmpty() {
    return complete && netChanges.isEmpty();
  }

  /**
   * Returns the patch for the values that are still what the run wrote, or null if there is none.
   */
  public @Nullable Patch createPatch(StoredTags current, int valueCount) {
    @Nullable Object[] after = new Object[valueCount];
    Arrays.fill(after, ValueFormat.Unmodified.VALUE);
    netChanges.forEach((slot, change) -> {
      if (Objects.equals(current.get(slot), change.newValue())) {
        after[slot] = change.deletedRows() == null ? change.oldValue() : change.deletedRows();
      }
    });
    return current.getRejectionReason() == null
        ? Patch.createConditional(user, current, after)
        : null;
  }

  public boolean isRestoredBy(UserChange written) {
    return complete
        && written.changes().stream().map(ValueChange::name).distinct().count()
            == netChanges.size();
  }
}
