package io.retag.domain.changelog;

import io.retag.domain.key.UserKey;
import io.retag.domain.target.Patch;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes to one user's values, oldest first. Empty if the user only got a new row. */
public record UserChange(UserKey user, List<ValueChange> changes) {
  /** {@code names} are those of the patch's values. */
  public static UserChange of(Patch patch, List<String> names) {
    List<ValueChange> changes = new ArrayList<>();
    for (int index = 0; index < names.size(); index++) {
      if (patch.isChanged(index)) {
        changes.add(
            new ValueChange(names.get(index), patch.getOldValue(index), patch.getNewValue(index)));
      }
    }
    return new UserChange(patch.getUser(), changes);
  }

  public UserChange concat(UserChange later) {
    return new UserChange(user, Stream.concat(changes.stream(), later.changes.stream()).toList());
  }

  /** Returns {@code current} with each changed value as it was before its first change. */
  public StoredTags revert(StoredTags current, Map<String, Integer> slotByName) {
    @Nullable Object[] values =
        IntStream.range(0, slotByName.size()).mapToObj(current::get).toArray();
    for (ValueChange change : changes.reversed()) {
      Integer slot = slotByName.get(change.name());
      if (slot != null && values[slot] != ValueFormat.Unmodified.VALUE) {
        values[slot] = change.oldValue();
      }
    }
    return new StoredTags(values);
  }
}
