package io.retag.domain.feature;

import org.jspecify.annotations.Nullable;

/**
 * One value per user, aggregated from a source. Its SQL fragments are opaque text.
 *
 * @param argument the function's {@code x}
 * @param topCount the {@code n} of {@code top}, else 0
 * @param weight the {@code weight} of {@code top} or {@code most_frequent}
 */
public record Feature(
    String name,
    String source,
    AggregateFunction aggregate,
    @Nullable String argument,
    int topCount,
    @Nullable String weight,
    Window window,
    @Nullable String where) {
  /** For the last {@code days}, or with 0 for all of them. */
  public Feature(
      String name,
      String source,
      AggregateFunction aggregate,
      @Nullable String argument,
      int topCount,
      @Nullable String weight,
      int days,
      @Nullable String where) {
    this(name, source, aggregate, argument, topCount, weight, new Window.Rolling(days, 0), where);
  }

  /** See {@link Window#getReadDays}. */
  public int getReadDays() {
    return window.getReadDays();
  }

  /** Returns the greatest age, in days, of an event that is read. */
  public int getMaxAge() {
    return getReadDays() == 0 ? Integer.MAX_VALUE : getReadDays();
  }

  Feature withDays(int newDays) {
    return new Feature(name, source, aggregate, argument, topCount, weight, newDays, where);
  }
}
