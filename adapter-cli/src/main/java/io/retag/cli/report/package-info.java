/** A run as one HTML page, which needs no script and no network. */
@NullMarked
package io.retag.cli.report;

import org.jspecify.annotations.NullMarked;
