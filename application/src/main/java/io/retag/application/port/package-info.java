/** What the use cases need from the outside world. */
@NullMarked
package io.retag.application.port;

import org.jspecify.annotations.NullMarked;
