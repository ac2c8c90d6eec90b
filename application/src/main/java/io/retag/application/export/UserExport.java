package io.retag.application.export;

import io.retag.domain.key.UserKey;
import io.retag.domain.target.StoredTags;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A validated export. */
public interface UserExport {
  /** Returns the names of a row's values, which follow its key. */
  List<String> getColumns();

  /**
   * Passes the rows to {@code sink}, on this thread.
   *
   * @param rowMapper called on any thread
   */
  <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink);
}
