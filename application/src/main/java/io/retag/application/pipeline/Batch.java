package io.retag.application.pipeline;

import io.retag.application.port.UserPage;
import io.retag.domain.feature.FeatureAggregator;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.value.ColumnVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A page of users, with their aggregated features. */
public final class Batch {
  /** Small enough for the columns of a group to stay in the processor's cache. */
  public static final int GROUP_SIZE = 250;

  /**
   * @param slots the page index of each row's user
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record FeatureRows(int[] slots, List<ColumnVector> features) {}

  private final ExecutionPlan plan;
  private final UserPage page;
  private final @Nullable UserKey resumeKey;
  private final FeatureAggregator[] aggregators;
  private final ReadCounts readCounts;
  private final Map<Long, String> rejectionReasons;

  Batch(
      ExecutionPlan plan,
      UserPage page,
      @Nullable UserKey resumeKey,
      FeatureAggregator[] aggregators,
      ReadCounts readCounts,
      Map<Long, String> rejectionReasons) {
    this.plan = plan;
    this.page = page;
    this.resumeKey = resumeKey;
    this.aggregators = aggregators;
    this.readCounts = readCounts;
    this.rejectionReasons = rejectionReasons;
  }

  public ExecutionPlan getPlan() {
    return plan;
  }

  public ReadCounts getReadCounts() {
    return readCounts;
  }

  public UserPage getPage() {
    return page;
  }

  /** The first key of the task's next batch; null if this is its last. */
  public @Nullable UserKey getResumeKey() {
    return resumeKey;
  }

  /**
   * Returns why the features of the user at {@code index} were not computed, or null if the user is
   * not rejected.
   */
  public @Nullable String getRejectionReason(int index) {
    return rejectionReasons.isEmpty() || page.nonMemberIndexes().get(index)
        ? null
        : rejectionReasons.get(page.users().getLowBits(index));
  }

  /**
   * Returns the end of the group of users that starts at {@code fromSlot}. A cursor may start
   * there.
   */
  public int findGroupEnd(int fromSlot) {
    return Math.min(
        page.users().size(), page.unorderedIndexes().nextClearBit(fromSlot + GROUP_SIZE));
  }

  /**
   * Returns the features of the users from {@code fromSlot} up to but excluding {@code toSlot}.
   * Omits a user outside the population, a rejected one, and one inserted after the scan began,
   * whom the next run tags.
   */
  public FeatureRows loadFeatures(int fromSlot, int toSlot) {
    int[] slots = new int[toSlot - fromSlot];
    int[][] userIndexes = new int[aggregators.length][slots.length];
    int rowCount = 0;
    for (int slot = fromSlot; slot < toSlot; slot++) {
      boolean present = !page.nonMemberIndexes().get(slot) && getRejectionReason(slot) == null;
      for (int source = 0; source < aggregators.length && present; source++) {
        UserKeyIndex users = aggregators[source].getUsers();
        userIndexes[source][rowCount] =
            users.equals(page.users()) ? slot : users.indexOf(page.users(), slot);
        present = userIndexes[source][rowCount] >= 0;
      }
      if (present) {
        slots[rowCount++] = slot;
      }
    }
    List<ColumnVector> features = new ArrayList<>();
    for (int source = 0; source < aggregators.length; source++) {
      features.addAll(aggregators[source].getResults(Arrays.copyOf(userIndexes[source], rowCount)));
    }
    return new FeatureRows(Arrays.copyOf(slots, rowCount), features);
  }
}
