/** The Spring Boot starter. {@link io.retag.spring.RetagJobLauncher} is its API. */
@NullMarked
package io.retag.spring;

import org.jspecify.annotations.NullMarked;
