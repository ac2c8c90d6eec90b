package io.retag.application.check;

import io.retag.application.planning.JobCalendar;
import io.retag.application.planning.ShardPlanner;
import io.retag.application.port.BoundTables;
import io.retag.application.port.Failure;
import io.retag.application.port.TableBinder;
import io.retag.application.settings.ConfigLocations;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.ShardPlan;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tests the configuration against the databases. */
public record CheckService(
    JobCalendar calendar,
    ConfigLocations locations,
    TableBinder binder,
    ShardPlanner planner,
    ChangeLogEstimator estimator,
    List<PreflightCheck> checks) {
  /** A null date is today. Each finding has its file and line. */
  public PreflightReport check(@Nullable LocalDate date) {
    PreflightReport report =
        new PreflightReport(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), 0);
    long changeLogBytes = 0;
    try {
      BoundTables tables = binder.bind(calendar.resolveAsOf(date), Map.of());
      ShardPlan plan = planner.planOrReuseLatest(tables.users());
      checks.forEach(check -> check.run(tables, plan, report));
      changeLogBytes = estimator.estimateBytes(tables.users(), plan);
    } catch (Mistakes e) {
      report.errors().addAll(e.all());
    } catch (Failure e) {
      report.errors().add(new Mistake("", String.valueOf(e.getMessage())));
    }
    report.errors().replaceAll(locations::locate);
    report.advice().replaceAll(locations::locate);
    return report.withChangeLogBytes(changeLogBytes);
  }
}
