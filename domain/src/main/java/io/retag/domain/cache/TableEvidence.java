package io.retag.domain.cache;

import io.retag.domain.key.KeyRange;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the present state of a cached table. */
public interface TableEvidence {
  String getServerId();

  /**
   * Returns text that differs after the table was replaced or truncated, as far as the catalog
   * shows it.
   */
  String readIdentity();

  /** Returns empty if the table has no rows. */
  Optional<BigInteger> readMaxId();

  /** Omits the rows that no longer exist. */
  Map<BigInteger, Long> readChecksums(List<BigInteger> ids);

  /** Returns ranges of a segment's size that partition {@code range}. */
  List<KeyRange> splitIntoSegments(KeyRange range);

  /** Whether {@code range} has enough rows to be a segment of its own. */
  boolean fillsSegment(KeyRange range);
}
