package io.retag.application.explain;

import io.retag.application.history.UserHistory;
import io.retag.domain.expression.TagExplanation;
import io.retag.domain.key.UserKey;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One user's features and tags, and why.
 *
 * @param features in the rules' order, in their stored form
 * @param tags helpers too; empty for a user who has left the population
 * @param stored the owned keys that the row holds now
 * @param notes anything unusual about the user or the percentiles
 */
public record UserExplanation(
    UserKey user,
    LocalDate asOf,
    Map<String, @Nullable Object> features,
    List<TagExplanation> tags,
    Map<String, Object> stored,
    Map<String, BigDecimal> thresholds,
    UserHistory history,
    List<String> notes) {}
