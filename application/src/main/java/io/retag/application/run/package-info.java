/** The nightly run: starting or joining it, leasing its shards, and closing it. */
@NullMarked
package io.retag.application.run;

import org.jspecify.annotations.NullMarked;
