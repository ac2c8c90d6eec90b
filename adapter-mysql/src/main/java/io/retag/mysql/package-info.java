/** The outbound ports on MySQL and MariaDB. All of retag's SQL is in this module. */
@NullMarked
package io.retag.mysql;

import org.jspecify.annotations.NullMarked;
