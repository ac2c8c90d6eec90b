/** Reads the change log. */
@NullMarked
package io.retag.application.history;

import org.jspecify.annotations.NullMarked;
