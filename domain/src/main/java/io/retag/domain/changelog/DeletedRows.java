package io.retag.domain.changelog;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of one user and id that were deleted from a relation, each as text by column name. */
public record DeletedRows(List<Map<String, @Nullable String>> rows) {}
