/** Which primary key ranges of an incremental source a run must copy into the event cache. */
@NullMarked
package io.retag.domain.cache;

import org.jspecify.annotations.NullMarked;
