package io.retag.wiring;

import io.retag.application.JobContext;
import io.retag.application.check.ChangeLogEstimator;
import io.retag.application.check.CheckService;
import io.retag.application.check.ConnectionCheck;
import io.retag.application.check.FeedbackCheck;
import io.retag.application.check.LoadCheck;
import io.retag.application.check.OwnershipCheck;
import io.retag.application.check.PrivilegeCheck;
import io.retag.application.check.ReadPlanCheck;
import io.retag.application.check.SampleCheck;
import io.retag.application.check.UntimedRowCheck;
import io.retag.application.concurrent.SystemScheduler;
import io.retag.application.concurrent.TaskScopeFactory;
import io.retag.application.control.MigrationService;
import io.retag.application.control.RunControlService;
import io.retag.application.explain.ExplainService;
import io.retag.application.export.ExportGuard;
import io.retag.application.export.UserExportService;
import io.retag.application.guard.ForeignValueFinder;
import io.retag.application.guard.LoadGuard;
import io.retag.application.guard.OwnershipGuard;
import io.retag.application.history.ChangeLogReader;
import io.retag.application.history.HistoryService;
import io.retag.application.local.LocalPipelineRunner;
import io.retag.application.local.TargetScanner;
import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.pipeline.PipelineContextFactory;
import io.retag.application.planning.JobCalendar;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.DatabaseMonitor;
import io.retag.application.port.DistributedLockStore;
import io.retag.application.port.ExpressionParser;
import io.retag.application.port.RunRepository;
import io.retag.application.port.ShardLeases;
import io.retag.application.port.StatementCanceller;
import io.retag.application.port.TableBinder;
import io.retag.application.preview.PreviewService;
import io.retag.application.run.CachePhase;
import io.retag.application.run.DistributedLocks;
import io.retag.application.run.PercentilePhase;
import io.retag.application.run.PhaseRunner;
import io.retag.application.run.Refresh;
import io.retag.application.run.RefreshService;
import io.retag.application.run.RollbackService;
import io.retag.application.run.RunCoordinator;
import io.retag.application.run.RunCreator;
import io.retag.application.run.RunInitializer;
import io.retag.application.run.TagPhase;
import io.retag.application.settings.ConfigLocations;
import io.retag.application.settings.ExecutorId;
import io.retag.application.settings.RunSettings;
import io.retag.application.settings.Settings;
import io.retag.application.status.ReportService;
import io.retag.application.status.StatusService;
import io.retag.application.throttle.WriteRateLimiter;
import io.retag.application.verify.VerifyService;
import io.retag.config.ConditionParser;
import io.retag.domain.rules.JobDefinition;
import io.retag.mysql.MysqlAdapter;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.support.GenericApplicationContext;

/**
 * One job's Spring context. Beans are registered explicitly and created lazily, so a command starts
 * quickly.
 */
public final class SpringJobContext implements JobContext {
  /** Each is created by its only constructor. Checks run in this order. */
  private static final List<Class<?>> SERVICES =
      List.of(
          SystemScheduler.class,
          TaskScopeFactory.class,
          JobCalendar.class,
          ShardPlanner.class,
          WriteRateLimiter.class,
          PipelineContextFactory.class,
          LocalPipelineRunner.class,
          LoadGuard.class,
          TargetScanner.class,
          ForeignValueFinder.class,
          OwnershipGuard.class,
          DistributedLocks.class,
          RunCreator.class,
          RunInitializer.class,
          CachePhase.class,
          PercentilePhase.class,
          TagPhase.class,
          PhaseRunner.class,
          RunCoordinator.class,
          RefreshService.class,
          ChangeLogReader.class,
          HistoryService.class,
          RollbackService.class,
          PrivilegeCheck.class,
          ReadPlanCheck.class,
          ConnectionCheck.class,
          SampleCheck.class,
          UntimedRowCheck.class,
          FeedbackCheck.class,
          LoadCheck.class,
          OwnershipCheck.class,
          ChangeLogEstimator.class,
          CheckService.class,
          PreviewService.class,
          ExplainService.class,
          VerifyService.class,
          ExportGuard.class,
          UserExportService.class,
          StatusService.class,
          ReportService.class,
          RunControlService.class,
          MigrationService.class);

  private final GenericApplicationContext context = new GenericApplicationContext();
  private final MysqlAdapter mysql;

  /** For a process that runs this job alone, and by default may use its whole heap. */
  public SpringJobContext(Settings settings) {
    this(
        settings,
        createExecutorId(),
        MemoryBudget.createShared(List.of(settings.run()), Long.MAX_VALUE));
  }

  public SpringJobContext(Settings settings, ExecutorId executor, MemoryBudget memory) {
    mysql = new MysqlAdapter(settings);
    register(Settings.class, () -> settings);
    register(JobDefinition.class, settings::job);
    register(RunSettings.class, settings::run);
    register(ConfigLocations.class, settings::locations);
    register(ExecutorId.class, () -> executor);
    register(MemoryBudget.class, () -> memory);

    register(RunRepository.class, mysql::createRunRepository);
    register(ChangeLog.class, mysql::createChangeLog);
    register(ShardLeases.class, mysql::createShardLeases);
    register(DistributedLockStore.class, mysql::createLockStore);
    register(TableBinder.class, mysql::createTableBinder);
    register(DatabaseMonitor.class, mysql::createMonitor);
    register(StatementCanceller.class, mysql::createCanceller);

    register(
        ExpressionParser.class,
        () -> text -> ConditionParser.parseWithTags(settings.job().getStoredKeys(), text));

    SERVICES.forEach(
        service -> context.registerBean(service, definition -> definition.setLazyInit(true)));
    context.refresh();
  }

  private <T> void register(Class<T> type, Supplier<T> factory) {
    context.registerBean(type, factory, definition -> definition.setLazyInit(true));
  }

  /** Returns {@code host:pid}. */
  public static ExecutorId createExecutorId() {
    String[] pidAndHost = ManagementFactory.getRuntimeMXBean().getName().split("@", 2);
    return new ExecutorId(pidAndHost[1] + ":" + pidAndHost[0]);
  }

  <T> T getBean(Class<T> type) {
    return context.getBean(type.getName(), type);
  }

  @Override
  public Settings getSettings() {
    return getBean(Settings.class);
  }

  @Override
  public JobCalendar getCalendar() {
    return getBean(JobCalendar.class);
  }

  @Override
  public Refresh getRefresh() {
    return getBean(RefreshService.class);
  }

  @Override
  public CheckService getCheckService() {
    return getBean(CheckService.class);
  }

  @Override
  public PreviewService getPreviewService() {
    return getBean(PreviewService.class);
  }

  @Override
  public ExplainService getExplainService() {
    return getBean(ExplainService.class);
  }

  @Override
  public VerifyService getVerifyService() {
    return getBean(VerifyService.class);
  }

  @Override
  public UserExportService getUserExportService() {
    return getBean(UserExportService.class);
  }

  @Override
  public HistoryService getHistoryService() {
    return getBean(HistoryService.class);
  }

  @Override
  public RollbackService getRollbackService() {
    return getBean(RollbackService.class);
  }

  @Override
  public StatusService getStatusService() {
    return getBean(StatusService.class);
  }

  @Override
  public ReportService getReportService() {
    return getBean(ReportService.class);
  }

  @Override
  public RunControlService getRunControlService() {
    return getBean(RunControlService.class);
  }

  @Override
  public MigrationService getMigrationService() {
    return getBean(MigrationService.class);
  }

  @Override
  public void close() {
    context.close();
    mysql.close();
  }
}
