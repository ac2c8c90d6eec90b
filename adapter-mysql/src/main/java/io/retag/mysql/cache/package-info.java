/**
 * The event cache: the narrow rows of incremental sources, packed by column, per segment of the
 * primary key and block of users.
 */
@NullMarked
package io.retag.mysql.cache;

import org.jspecify.annotations.NullMarked;
