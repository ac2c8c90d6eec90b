/** The command line. Results go to standard output; logs and progress go to standard error. */
@NullMarked
package io.retag.cli;

import org.jspecify.annotations.NullMarked;
