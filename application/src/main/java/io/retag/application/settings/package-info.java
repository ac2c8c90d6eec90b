/** A validated configuration. */
@NullMarked
package io.retag.application.settings;

import org.jspecify.annotations.NullMarked;
