/** The one way from a range of users to their features and tags, which every use case shares. */
@NullMarked
package io.retag.application.pipeline;

import org.jspecify.annotations.NullMarked;
