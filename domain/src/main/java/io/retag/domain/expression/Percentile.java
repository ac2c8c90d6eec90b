package io.retag.domain.expression;

import io.retag.domain.statistics.SamplePosition;
import java.util.Set;

/**
 * A threshold of {@code percentile}, {@code ntile} or {@code in_top}, whose value is computed once
 * per run.
 *
 * @param key starts with the call's canonical text
 * @param sampleKey the feature and condition, shared by thresholds that differ only in position
 * @param featuresUsed the feature, and the features that the condition depends on
 */
public record Percentile(
    String key, SamplePosition position, String sampleKey, Set<String> featuresUsed) {}
