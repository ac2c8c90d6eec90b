/** The change log's storage format and its table. */
@NullMarked
package io.retag.mysql.changelog;

import org.jspecify.annotations.NullMarked;
