/** Starts the process, and wires the adapters to the use cases. */
@NullMarked
package io.retag.bootstrap;

import org.jspecify.annotations.NullMarked;
