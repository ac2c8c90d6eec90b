package io.retag.application.port;

import io.retag.domain.expression.Expression;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The users to tag, and the target's rows. */
public interface UserTable extends StoredTagReader {
  /**
   * Up to about {@code limit} users, with their stored tags and the rows of those who left. Fewer
   * if the stored tags are large.
   */
  @Override
  UserPage readPage(KeyRange range, int limit);

  /** Like {@link #readPage}, but only the keys of the users to tag. */
  UserPage readKeys(KeyRange range, int limit);

  /** Returns what the targets store for each of {@code keys}, which are distinct. */
  List<StoredTags> readValues(List<UserKey> keys);

  /** Reads columns of the users' table. */
  interface ColumnReader {
    /**
     * Returns a list of values per key, in their stored form. They are null for a key without a
     * row.
     */
    List<List<@Nullable Object>> read(List<UserKey> keys);
  }

  /** Throws {@link Mistakes} for an unknown column. */
  ColumnReader openColumns(List<String> names);

  /** Whether {@code first} sorts after {@code last}. For strings, this takes a query. */
  boolean isDescending(UserKey first, UserKey last);

  /**
   * Identifies how string keys compare, which gives stored ranges their meaning. Empty for
   * integers.
   */
  String getKeyType();

  /** Parses a key as commands print it, or throws {@link Mistakes}. */
  UserKey parseKey(String text);

  /** Parses one key, or {@code first..last}, or throws {@link Mistakes}. */
  KeyRange parseKeyRange(String text);

  // These four are for planning, so they may count users whom the population's filter leaves out.

  @Override
  Optional<UserKey> findKeyAt(KeyRange range, int skip);

  Optional<UserKey> findMaxKey();

  long count(KeyRange range, long maxCount);

  /** A rough count that reads next to no rows, or 0 if there is none. */
  long estimateCount(KeyRange range);

  /**
   * Returns a reader that may skip users without a row, and those for whom {@code filterHint} is
   * surely not true.
   *
   * @param types those of the hint's tags
   */
  default StoredTagReader openStoredTags(Expression filterHint, Map<String, ValueType> types) {
    return this;
  }
}
