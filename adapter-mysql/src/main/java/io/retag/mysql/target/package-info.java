/** Reads the users, and reads and writes each kind of target. */
@NullMarked
package io.retag.mysql.target;

import org.jspecify.annotations.NullMarked;
