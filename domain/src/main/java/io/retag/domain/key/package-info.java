/** User keys: ranges of them, and sorted sets of them as primitives. */
@NullMarked
package io.retag.domain.key;

import org.jspecify.annotations.NullMarked;
