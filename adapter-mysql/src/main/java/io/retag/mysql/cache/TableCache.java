package io.retag.mysql.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import io.retag.application.port.PermanentFailure;
import io.retag.domain.rules.Source;
import io.retag.mysql.source.SegmentedTable;

/**
 * One source table, and what decides the content of its cache. Another {@code signature} is another
 * cache.
 */
record TableCache(SegmentedTable table, BlockFormat format, int lookbackDays, String signature) {
  static TableCache of(
      Source source,
      SegmentedTable table,
      BlockFormat format,
      int lookbackDays,
      BlockLayout layout) {
    String description =
        String.join(
            "\n",
            source.name(),
            Long.toString(layout.seed()),
            table.describeRows(format.projection()),
            format.describe());
    return new TableCache(
        table,
        format,
        lookbackDays,
        Hashing.xxh3_128().hashBytesTo128Bits(description.getBytes(UTF_8)).toString());
  }

  static PermanentFailure createChangedFailure() {
    return new PermanentFailure(
        "the event cache does not match the tables as this process sees them: a table or the cache was altered during the run. Rerun the command, which rebuilds the cache.");
  }
}
