/** What a job computes: its target, population, sources, features and tags. */
@NullMarked
package io.retag.domain.rules;

import org.jspecify.annotations.NullMarked;
