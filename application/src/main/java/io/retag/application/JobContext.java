package io.retag.application;

import io.retag.application.check.CheckService;
import io.retag.application.control.MigrationService;
import io.retag.application.control.RunControlService;
import io.retag.application.explain.ExplainService;
import io.retag.application.export.UserExportService;
import io.retag.application.history.HistoryService;
import io.retag.application.planning.JobCalendar;
import io.retag.application.preview.PreviewService;
import io.retag.application.run.Refresh;
import io.retag.application.run.RollbackService;
import io.retag.application.settings.Settings;
import io.retag.application.status.ReportService;
import io.retag.application.status.StatusService;
import io.retag.application.verify.VerifyService;

/** The use cases of one configuration. Nothing connects until one of them needs to. */
public interface JobContext extends AutoCloseable {
  Settings getSettings();

  JobCalendar getCalendar();

  Refresh getRefresh();

  CheckService getCheckService();

  PreviewService getPreviewService();

  ExplainService getExplainService();

  VerifyService getVerifyService();

  UserExportService getUserExportService();

  HistoryService getHistoryService();

  RollbackService getRollbackService();

  StatusService getStatusService();

  ReportService getReportService();

  RunControlService getRunControlService();

  MigrationService getMigrationService();

  @Override
  void close();
}
