package io.retag.domain.target;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one target, or all of a job's targets, store for one user, in the order of their values. */
public final class StoredTags {
  /** The checksum of values that have none. */
  public static final long NO_CHECKSUM = -1;

  /** The checksum of a document that is SQL's NULL. */
  public static final long NULL_CHECKSUM = -2;

  public static final StoredTags EMPTY = new StoredTags(new Object[0]);

  /** The stored value is not a JSON object, and must not be modified. */
  public static final StoredTags NOT_AN_OBJECT =
      ofUnreadable("the stored value is not a JSON object");

  /** A value that no tag can have, such as a nested object or a JSON null. */
  public record UnsupportedValue(String json) {
    /** False for a description in parentheses, of what has no single JSON text. */
    public boolean isJson() {
      return !json.startsWith("(");
    }

    @Override
    public String toString() {
      return json;
    }
  }

  private static final UnsupportedValue DIFFERENT_VALUES =
      new UnsupportedValue("(the user's rows differ)");

  private final @Nullable Object[] values;
  private final int documentLength;
  private final @Nullable String rejectionReason;
  private final boolean lacksRow;
  private final long checksum;
  private final List<StoredTags> byTarget;

  /**
   * Each value is null if absent, an {@link UnsupportedValue}, or a result of its {@link
   * ValueFormat}.
   */
  public StoredTags(@Nullable Object[] values) {
    this(values, 0);
  }

  public StoredTags(@Nullable Object[] values, int documentLength) {
    this(values, documentLength, NO_CHECKSUM);
  }

  public StoredTags(@Nullable Object[] values, int documentLength, long checksum) {
    this(values, documentLength, checksum, null, false, List.of());
  }

  private StoredTags(
      @Nullable Object[] values,
      int documentLength,
      long checksum,
      @Nullable String rejectionReason,
      boolean lacksRow,
      List<StoredTags> byTarget) {
    this.values = values;
    this.documentLength = documentLength;
    this.rejectionReason = rejectionReason;
    this.checksum = checksum;
    this.lacksRow = lacksRow;
    this.byTarget = byTarget;
  }

  public static StoredTags ofRepeated(@Nullable Object value, int count) {
    return new StoredTags(Collections.nCopies(count, value).toArray());
  }

  /** Returns a stored value that cannot be parsed, and must not be modified. */
  public static StoredTags ofUnreadable(String rejectionReason) {
    return new StoredTags(new Object[0], 0, NO_CHECKSUM, rejectionReason, false, List.of());
  }

  /**
   * Returns the values of all targets, where {@code slots} gives each target's indexes among them.
   */
  public static StoredTags concat(StoredTags[] byTarget, List<int[]> slots) {
    @Nullable Object[] values =
        new Object[slots.stream().mapToInt(indexes -> indexes.length).sum()];
    int documentLength = 0;
    String rejectionReason = null;
    boolean lacksRow = false;
    for (int target = 0; target < byTarget.length; target++) {
      StoredTags part = byTarget[target];
      int[] indexes = slots.get(target);
      for (int index = 0; index < indexes.length; index++) {
        values[indexes[index]] = part.get(index);
      }
      documentLength += part.documentLength;
      rejectionReason = rejectionReason == null ? part.rejectionReason : rejectionReason;
      lacksRow |= part.lacksRow;
    }
    return new StoredTags(
        values, documentLength, NO_CHECKSUM, rejectionReason, lacksRow, List.of(byTarget));
  }

  /** The inverse of {@link #concat}. */
  StoredTags selectTarget(int target) {
    return byTarget.get(target);
  }

  /** Returns these values for a user who needs a new row in one target. */
  public StoredTags withoutRow() {
    return new StoredTags(values, 0, NO_CHECKSUM, null, true, List.of());
  }

  /** Combines two rows of one user. A value on which they differ equals no computed one. */
  public StoredTags merge(StoredTags other) {
    return new StoredTags(
        IntStream.range(0, Math.max(values.length, other.values.length))
            .mapToObj(index ->
                Objects.equals(get(index), other.get(index)) ? get(index) : DIFFERENT_VALUES)
            .toArray(),
        Math.max(documentLength, other.documentLength),
        NO_CHECKSUM,
        rejectionReason == null ? other.rejectionReason : rejectionReason,
        false,
        List.of());
  }

  /** Whether a member would get a new row in some target. */
  public boolean lacksRow() {
    return lacksRow;
  }

  /** Returns null if the row may be patched. */
  public @Nullable String getRejectionReason() {
    return rejectionReason;
  }

  /**
   * Returns the length of the whole stored value in bytes or characters, foreign members included.
   */
  public int getDocumentLength() {
    return documentLength;
  }

  /**
   * Returns what identifies the stored document, so that a write can require that it is unchanged.
   */
  public long getChecksum() {
    return checksum;
  }

  public int getKeyCount() {
    return values.length;
  }

  public @Nullable Object get(int keyIndex) {
    return keyIndex < values.length ? values[keyIndex] : null;
  }
}
