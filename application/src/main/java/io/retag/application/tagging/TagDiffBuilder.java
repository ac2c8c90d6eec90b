package io.retag.application.tagging;

import static java.util.Objects.requireNonNull;

import io.retag.application.pipeline.Batch;
import io.retag.application.port.UserPage;
import io.retag.domain.key.UserKey;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.target.Patch;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates a batch's tags a group of users at a time, and compares them with the stored ones. */
final class TagDiffBuilder {
  private final Batch batch;
  private final UserPage page;
  private final int valueCount;
  private final @Nullable Object[] nonMemberValues;
  private final List<StoredValueCounter> counters = new ArrayList<>();
  private final List<Patch> patches = new ArrayList<>();
  private final List<Rejection> rejections = new ArrayList<>();
  private long userCount;

  TagDiffBuilder(Batch batch) {
    List<ValueFormat> formats = batch.getPlan().tables().formats();
    this.batch = batch;
    this.page = batch.getPage();
    this.valueCount = formats.size();
    this.nonMemberValues = formats.stream().map(ValueFormat::getNonMemberValue).toArray();
    formats
        .subList(0, batch.getPlan().job().tags().getStoredTags().size())
        .forEach(format -> counters.add(new StoredValueCounter(format)));
  }

  int getPatchCount() {
    return patches.size();
  }

  void addUsers(int fromSlot, int toSlot) {
    Batch.FeatureRows members = batch.loadFeatures(fromSlot, toSlot);
    @Nullable Object[][] values = computeValues(members);
    userCount += values.length;
    for (int slot = fromSlot, row = 0; slot < toSlot; slot++) {
      if (row < values.length && members.slots()[row] == slot) {
        compareUser(slot, values[row++], true);
      } else if (page.nonMemberIndexes().get(slot)) {
        compareUser(slot, nonMemberValues, false);
      } else if (batch.getRejectionReason(slot) != null) {
        rejectUser(slot, requireNonNull(batch.getRejectionReason(slot)));
      }
    }
  }

  /** Returns each user's values in their stored form. Those of retired keys are null. */
  private @Nullable Object[][] computeValues(Batch.FeatureRows members) {
    @Nullable Object[][] values = new Object[members.slots().length][];
    Arrays.setAll(values, _ -> new Object[valueCount]);
    if (values.length > 0) {
      List<ColumnVector> tags =
          batch.getPlan().program().evaluate(members.features(), values.length);
      for (int tag = 0; tag < counters.size(); tag++) {
        counters.get(tag).convertAndCount(tags.get(tag), values, tag);
      }
    }
    return values;
  }

  private void compareUser(int slot, @Nullable Object[] values, boolean member) {
    StoredTags stored = page.stored().get(slot);
    String reason = stored.getRejectionReason();
    Patch patch = reason == null ? Patch.between(page.users(), slot, stored, values, member) : null;
    reason = patch == null ? reason : patch.findUnfitValue();
    if (reason != null) {
      rejectUser(slot, reason);
    } else if (patch != null) {
      patches.add(patch);
    }
  }

  private void rejectUser(int slot, String reason) {
    rejections.add(new Rejection(page.users().getKey(slot), reason));
  }

  TagDiff build(int endSlot) {
    TagHistograms histograms = new TagHistograms(counters.size());
    for (int tag = 0; tag < counters.size(); tag++) {
      counters.get(tag).addTo(histograms, tag);
    }
    UserKey resumeKey =
        endSlot < page.users().size() ? page.users().getKey(endSlot) : batch.getResumeKey();
    return new TagDiff(userCount, patches, rejections, histograms, endSlot, resumeKey);
  }
}
