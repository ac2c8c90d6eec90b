package io.retag.bootstrap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.bootstrap.faults.FaultTestCluster.ReadMode;
import io.retag.mysql.LocalMysqlServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Injects random faults into runs that alternate between index, scan and cache reads. See {@code
 * scripts/soak}.
 */
class Soak {
  private static final Duration LEASE = Duration.ofSeconds(2);

  @Test
  void producesCorrectResultsUnderRandomFaults(@TempDir Path directory) throws Exception {
    long seed = Long.getLong("soak.seed", 1);
    Deque<Fault> faults = new ArrayDeque<>();
    List<Fault> kinds = List.of(Fault.values());
    new Random(seed)
        .ints(Integer.getInteger("soak.faults", 100), 0, kinds.size())
        .forEach(kind -> faults.add(kinds.get(kind)));
    FaultTestResults results = new FaultTestResults();
    try (LocalMysqlServer server = LocalMysqlServer.create();
        FaultTestCluster byIndex =
            new FaultTestCluster(server, ReadMode.INDEX, LEASE, directory, results);
        FaultTestCluster byScan =
            new FaultTestCluster(server, ReadMode.SCAN, LEASE, directory, results);
        FaultTestCluster byCache =
            new FaultTestCluster(server, ReadMode.CACHE, LEASE, directory, results)) {
      while (!faults.isEmpty()) {
        List.of(byIndex, byScan, byCache).get(results.runCount % 3).runWithFaults(faults);
      }
    } finally {
      System.out.printf("%nSeed %d, lease %d s%n%s%n", seed, LEASE.toSeconds(), results);
    }
    results.assertNoViolations();
    assertThat(results.getMaxTakeoverTime())
        .as("the slowest takeover")
        .isLessThan(LEASE.multipliedBy(2));
  }
}
