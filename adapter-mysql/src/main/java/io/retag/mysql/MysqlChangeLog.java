package io.retag.mysql;

import io.retag.application.port.ChangeLog;
import io.retag.application.port.StatisticsChunk;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.run.Run;
import io.retag.mysql.changelog.ChangeTable;
import io.retag.mysql.changelog.HeaderCodec;
import io.retag.mysql.connection.SqlExecutorRegistry;
import io.retag.mysql.metadata.StatisticsChunkTable;
import java.util.List;
import java.util.Map;

record MysqlChangeLog(SqlExecutorRegistry executors, JobDefinition job) implements ChangeLog {
  @Override
  public List<StatisticsChunk> createHeader() {
    return StatisticsChunk.split(ChangeTable.HEADER_KIND, HeaderCodec.encode(job));
  }

  @Override
  public boolean isComplete(long run) {
    String sql =
        "SELECT 1 FROM retag_part WHERE run_id = %d AND kind = '%s' LIMIT 1"
            .formatted(run, ChangeTable.HEADER_KIND);
    return executors
        .getMain()
        .executeShortStatement(session -> session.queryInteger(sql))
        .isPresent();
  }

  @Override
  public LoggedJob bindTargets(Run run) {

    JobDefinition logged =
        HeaderCodec.decode(
            run.id().job(),
            StatisticsChunkTable.readBytes(
                executors.getMain(), run.number(), ChangeTable.HEADER_KIND));
    Population population = logged.population();
    if (population != null
        && executors.getAll().stream()
            .noneMatch(executor -> executor.getSettings().name().equals(population.database()))) {
      throw new Mistakes(
          "databases",
          "run %s read its population from the database \"%s\". Add it to the file again."
              .formatted(run.id(), population.database()));
    }
    return new LoggedJob(
        logged, new MysqlTableBinder(executors, logged).bind(run.id().asOf(), Map.of()));
  }

  @Override
  public List<Entry> readEntries(Position position) {
    return executors.getMain().execute(session -> ChangeTable.read(session, position));
  }
}
