package io.retag.bootstrap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.bootstrap.faults.FaultTestCluster.ReadMode;
import io.retag.mysql.LocalMysqlServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of fault once. {@code scripts/soak} mixes them at random. */
class FaultsIT {
  private static final Duration LEASE = Duration.ofSeconds(3);
  private static LocalMysqlServer server;

  @TempDir Path directory;
  private final FaultTestResults results = new FaultTestResults();

  @BeforeAll
  static void startServer() {
    server = LocalMysqlServer.create();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void takesOverAndRepeatsAtMostOneBatchPerWorker() throws Exception {
    assertThat(assertRecovers(ReadMode.INDEX, Fault.KILL))
        .isBetween(1L, (long) FaultTestCluster.WORKER_COUNT);
    assertThat(results.takeovers).hasSize(1);
  }

  @Test
  void indexRunRecoversFromFaults() throws Exception {
    assertRecovers(
        ReadMode.INDEX,
        Fault.FREEZE_PLANNER,
        Fault.KILL_ROLLBACK,
        Fault.SWAP_SOURCE,
        Fault.LOST_COMMIT_RESPONSE,
        Fault.DEADLOCK,
        Fault.BLACKHOLED_CONNECTION,
        Fault.CRASH_MYSQL_WHILE_RECORDING_A_FAILURE);
  }

  @Test
  void scanRunRecoversFromFaults() throws Exception {
    assertRecovers(
        ReadMode.SCAN,
        Fault.KILL_PLANNER,
        Fault.FREEZE_IN_TRANSACTION,
        Fault.KILL_ALL,
        Fault.RESUME_AFTER_NEXT_RUN);
    assertThat(results.takeovers).hasSize(1);
  }

  /** Returns the batches that were redone. */
  private long assertRecovers(ReadMode readMode, Fault... faults) throws Exception {
    try (FaultTestCluster cluster =
        new FaultTestCluster(server, readMode, LEASE, directory, results)) {
      for (Deque<Fault> remaining = new ArrayDeque<>(List.of(faults)); !remaining.isEmpty(); ) {
        cluster.runWithFaults(remaining);
      }
      System.out.println(results);
      results.assertNoViolations();
      return cluster.countRepeatedBatches();
    }
  }
}
