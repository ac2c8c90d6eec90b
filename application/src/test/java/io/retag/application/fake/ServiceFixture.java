package io.retag.application.fake;

import static org.mockito.Mockito.mock;

import io.retag.application.concurrent.SystemScheduler;
import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.guard.LoadGuard;
import io.retag.application.guard.OwnershipGuard;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.pipeline.MemoryLimit;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.planning.JobCalendar;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.RunRepository;
import io.retag.application.port.Scheduler;
import io.retag.application.port.StatementCanceller;
import io.retag.application.run.CachePhase;
import io.retag.application.run.DistributedLocks;
import io.retag.application.run.PercentilePhase;
import io.retag.application.run.PhaseRunner;
import io.retag.application.run.Refresh;
import io.retag.application.run.RefreshService;
import io.retag.application.run.RunCoordinator;
import io.retag.application.run.RunCreator;
import io.retag.application.run.RunInitializer;
import io.retag.application.run.TagPhase;
import io.retag.application.settings.ConfigLocations;
import io.retag.application.settings.ExecutorId;
import io.retag.application.settings.RunSettings;
import io.retag.application.throttle.WriteRateLimiter;
import io.retag.application.verify.VerifyService;
import io.retag.domain.rules.JobDefinition;
import java.util.List;
import java.util.Map;

/** One process's services, wired by hand on idle servers. */
public final class ServiceFixture {
  public final ShardPlanner planner;
  public final PipelineContextFactory contexts;
  public final Refresh refresh;
  public final VerifyService verifier;
  public volatile Runnable beforeLoadRead = () -> {};

  public ServiceFixture(
      String name,
      JobDefinition job,
      RunSettings settings,
      TestPorts ports,
      Scheduler scheduler,
      StatementCanceller canceller) {
    this(name, job, settings, ports, scheduler, canceller, new MemoryLimit(1L << 30));
  }

  public ServiceFixture(
      String name,
      JobDefinition job,
      RunSettings settings,
      TestPorts ports,
      Scheduler scheduler,
      StatementCanceller canceller,
      MemoryLimit memoryLimit) {
    DatabaseMonitor monitor =
        new DatabaseMonitor() {
          @Override
          public List<ServerLoad> readLoad() {
            beforeLoadRead.run();
            return List.of();
          }

          @Override
          public List<ConnectionUsage> readConnectionUsage() {
            return List.of();
          }
        };
    RunRepository runs = ports.runs();
    ChangeLog changeLog = mock(ChangeLog.class);
    var executor = new ExecutorId(name);
    var scopes = new TaskScopeFactory(scheduler, canceller);
    var calendar = new JobCalendar(job, runs);
    planner = new ShardPlanner(job, settings, runs);
    contexts =
        new PipelineContextFactory(
            settings,
            MemoryBudget.within(memoryLimit, settings.workerCount()),
            scopes,
            monitor,
            new WriteRateLimiter(job, settings, ports.locks(), scheduler));
    var runner = new LocalPipelineRunner(job, contexts);
    var guard = new LoadGuard(job, settings, runs, runner, contexts);
    var ownership = new OwnershipGuard(job, settings, runs, null);
    var locks = new DistributedLocks(job, executor, settings, ports.locks(), scopes);
    var creator =
        new RunCreator(job, settings, runs, changeLog, locks, planner, guard, ownership, scheduler);
    var coordinator =
        new RunCoordinator(
            calendar,
            runs,
            new RunInitializer(
                job,
                calendar,
                runs,
                ports.tableBinder(),
                monitor,
                guard,
                ownership,
                creator,
                scheduler),
            new PhaseRunner(executor, runs, ports.leases(), locks, contexts),
            new CachePhase(locks),
            new PercentilePhase(job, runs, locks),
            new TagPhase(job, settings, runs, changeLog, contexts),
            locks,
            scheduler);
    refresh =
        new RefreshService(job, executor, new ConfigLocations(Map.of()), runs, coordinator, scopes);
    verifier =
        new VerifyService(
            job, runs, changeLog, ports.tableBinder(), planner, runner, guard, ownership);
  }

  /** On real threads. */
  public static ServiceFixture create(InMemoryUserStore store, RunSettings settings) {
    return new ServiceFixture(
        "me", store.createJob(), settings, store.createPorts(), new SystemScheduler(), _ -> {});
  }
}
