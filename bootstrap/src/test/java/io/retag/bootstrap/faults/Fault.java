package io.retag.bootstrap.faults;

import static io.retag.bootstrap.RetagProcess.POLLING;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.bootstrap.RetagProcess;
import io.retag.bootstrap.faults.FaultInjectingProxy.Disposition;
import io.retag.bootstrap.faults.FaultTestCluster.Member;

/**
 * Injectable faults. {@code injectFault} returns after recovery, with three processes in the run.
 */
enum Fault {
  KILL {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      Member target =
          cluster.interceptNext(
              FaultInjectingProxy.IN_TRANSACTION, member -> sendSignal(member, "KILL"));
      cluster.awaitTakeover(target);
      target.start();
      cluster.awaitAllJoined();
    }
  },
  FREEZE_IN_TRANSACTION {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      Member target = freezeInTransaction(cluster);
      cluster.awaitTakeover(target);
      cluster.metadata.awaitProgress();
      target.process.sendSignal("CONT");
    }
  },
  RESUME_AFTER_NEXT_RUN {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      Member target = freezeInTransaction(cluster);
      try (RetagProcess.Running frozen = target.process) {
        target.process = null;
        cluster.members.forEach(Member::kill);
        cluster.runNextDate();
        frozen.sendSignal("CONT");
        RetagProcess.Result resumed = frozen.waitFor();
        assertThat(resumed.parseJson().get("state").getAsString())
            .as(resumed.stderr())
            .isEqualTo("superseded");
      }
    }
  },
  KILL_ALL {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      cluster.interceptNext(FaultInjectingProxy.COMMIT, member -> sendSignal(member, "KILL"));
      cluster.members.forEach(Member::kill);
      cluster.members.getFirst().start();
      cluster.members.getFirst().process.awaitLog("Took over");
      cluster.members.stream().skip(1).forEach(Member::start);
      cluster.awaitAllJoined();
    }
  },
  KILL_PLANNER {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      Member planner = stopPlanner(cluster, "KILL");
      planner.start();
      cluster.awaitAllJoined();
    }
  },
  FREEZE_PLANNER {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      long runCount = cluster.metadata.countRuns();
      Member planner = stopPlanner(cluster, "STOP");
      POLLING.await("another process plans").until(() -> cluster.metadata.countRuns() > runCount);
      planner.process.sendSignal("CONT");
      cluster.awaitAllJoined();
    }
  },
  RESTART_MYSQL {
    @Override
    void injectFault(FaultTestCluster cluster) {
      cluster.server.stop();
      restartServer(cluster);
    }
  },
  CRASH_MYSQL {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      crashServerAt(cluster, FaultInjectingProxy.IN_TRANSACTION);
    }
  },
  CRASH_MYSQL_WHILE_RECORDING_A_FAILURE {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      for (Member member : cluster.members) {
        var _ =
            member.proxy.interceptNext(
                FaultInjectingProxy.IN_TRANSACTION, () -> Disposition.CORRUPT);
      }
      crashServerAt(cluster, "error in your SQL syntax");
    }
  },
  BLACKHOLED_CONNECTION {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      cluster.interceptNext(FaultInjectingProxy.IN_TRANSACTION, _ -> Disposition.BLACKHOLE);
      cluster.interceptNext("FROM retag_shard WHERE run_id", _ -> Disposition.BLACKHOLE);
      POLLING
          .await("the blackholed connections are closed")
          .until(() ->
              cluster.members.stream().noneMatch(member -> member.proxy.hasBlackholedConnection()));
    }
  },
  LOST_COMMIT_RESPONSE {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      cluster.interceptNext(FaultInjectingProxy.COMMIT, _ -> Disposition.DROP_RESPONSE);
      cluster.metadata.awaitProgress();
    }
  },
  DEADLOCK {
    @Override
    void injectFault(FaultTestCluster cluster) {
      cluster.concurrentWriter.causeDeadlock();
    }
  },
  KILL_ROLLBACK {
    @Override
    void injectFault(FaultTestCluster cluster) throws Exception {
      cluster.rollBackWithFaults();
    }
  },
  TRUNCATE_SOURCE {
    @Override
    void injectFault(FaultTestCluster cluster) {
      cluster.runOnBadLoad("TRUNCATE orders");
    }
  },
  SWAP_SOURCE {
    @Override
    void injectFault(FaultTestCluster cluster) {
      cluster.runOnBadLoad(
          "CREATE TABLE orders_new LIKE orders",
          "INSERT INTO orders_new SELECT * FROM orders WHERE user_id % 2 = 0",
          "RENAME TABLE orders TO orders_old, orders_new TO orders",
          "DROP TABLE orders_old");
    }
  },
  HALF_LOAD_BEFORE_RESTART {
    @Override
    void injectFault(FaultTestCluster cluster) {
      cluster.members.forEach(Member::kill);
      cluster.runOnBadLoad("DELETE FROM orders WHERE user_id % 2 = 0");
    }
  };

  abstract void injectFault(FaultTestCluster cluster) throws Exception;

  /** A planner fault starts the processes itself. */
  boolean targetsPlanner() {
    return this == KILL_PLANNER || this == FREEZE_PLANNER;
  }

  private static Disposition sendSignal(Member member, String name) {
    member.process.sendSignal(name);
    return Disposition.FORWARD;
  }

  /**
   * SIGSTOP is sent before the statement is forwarded, so the process cannot have sent its COMMIT.
   */
  private static Member freezeInTransaction(FaultTestCluster cluster) throws Exception {
    Member target =
        cluster.interceptNext(
            FaultInjectingProxy.IN_TRANSACTION, member -> sendSignal(member, "STOP"));
    String held = MetadataQueries.buildOwnerCondition(target.process);
    assertThat(cluster.metadata.countShards(held + " FOR UPDATE SKIP LOCKED"))
        .as("shards that the frozen process has not locked")
        .isLessThan(cluster.metadata.countShards(held));
    return target;
  }

  private static Member stopPlanner(FaultTestCluster cluster, String signal) throws Exception {
    cluster.members.forEach(Member::start);
    return cluster.interceptNext(FaultInjectingProxy.IN_PLAN, member -> sendSignal(member, signal));
  }

  private static void crashServerAt(FaultTestCluster cluster, String statement) throws Exception {
    cluster.interceptNext(
        statement,
        member -> {
          cluster.server.kill();
          return Disposition.FORWARD;
        });
    restartServer(cluster);
  }

  private static void restartServer(FaultTestCluster cluster) {
    cluster.server.start();
    cluster.metadata.awaitProgress();
  }
}
