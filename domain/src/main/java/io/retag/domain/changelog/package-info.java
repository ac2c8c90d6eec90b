/** What runs have written, and how a rollback undoes it. */
@NullMarked
package io.retag.domain.changelog;

import org.jspecify.annotations.NullMarked;
