package io.retag.benchmarks;

import io.retag.benchmarks.BenchmarkOptions.Scenario;
import java.io.IOException;
import java.sql.SQLException;

/**
 * Verifies sampled key ranges and stores nothing, so it runs retag to restore the first run's tags.
 */
record SampledOracle(BenchmarkServer server, DataSet dataSet, RuleSet rules, RetagMetadata metadata)
    implements Oracle {
  @Override
  public long countMismatchedUsers(Scenario scenario) {
    return Oracle.countMismatches(
        server,
        dataSet.getSampledRanges(),
        keys -> "(" + rules.buildOracleSql(keys, scenario.getAsOf()) + ")");
  }

  @Override
  public void restoreFirstRunTags() throws SQLException, IOException, InterruptedException {
    if (countMismatchedUsers(Scenario.FIRST) == 0) {
      return;
    }
    if (countMismatchedUsers(Scenario.SECOND) > 0) {
      // The tags may come from another rule set, and retag would not remove them.
      dataSet.clearTags();
    }
    metadata.executeFirstRun();
  }
}
