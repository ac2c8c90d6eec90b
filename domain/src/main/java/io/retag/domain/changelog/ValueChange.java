package io.retag.domain.changelog;

import org.jspecify.annotations.Nullable;

/**
 * One write of one owned value. Values are in their stored form, and null if absent.
 *
 * @param deletedRows the relation rows that the write deleted, or that a rollback inserted again;
 *     null for any other change
 */
public record ValueChange(
    String name,
    @Nullable Object oldValue,
    @Nullable Object newValue,
    @Nullable DeletedRows deletedRows) {
  public ValueChange(String name, @Nullable Object oldValue, @Nullable Object newValue) {
    this(name, oldValue, newValue, null);
  }
}
