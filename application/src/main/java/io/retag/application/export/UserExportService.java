package io.retag.application.export;

import io.retag.application.history.ChangeLogReader;
import io.retag.application.local.TargetScanner;
import io.retag.application.pipeline.ExecutionPlan;
import io.retag.application.planning.JobCalendar;
import io.retag.application.port.BoundTables;
import io.retag.application.port.ChangeLog;
import io.retag.application.port.ExpressionParser;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.port.TableBinder;
import io.retag.application.run.Progress;
import io.retag.application.run.RunListener;
import io.retag.domain.changelog.UserChange;
import io.retag.domain.changelog.ValueChange;
import io.retag.domain.expression.Expression;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.run.Run;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueType;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the users whose stored tags meet a condition. */
public record UserExportService(
    JobDefinition job,
    ExportGuard guard,
    JobCalendar calendar,
    RunRepository runs,
    ExpressionParser parser,
    TableBinder binder,
    TargetScanner scanner,
    ChangeLogReader reader) {

  /** Without {@code force}, refuses a result that would mix the tags of two runs. */
  public UserExport prepare(String conditionText, boolean force) {
    Expression expression = parser.parseCondition(conditionText);
    BoundTables tables = binder.bind(calendar.getToday(), Map.of());
    Map<String, ValueType> types = findStoredTypes(tables);
    StoredCondition condition =
        new StoredCondition(expression, job.getStoredKeys(), types, findLatestAsOf());
    return guardAgainstWrites(
        force,
        new UserExport() {
          @Override
          public List<String> getColumns() {
            return job.getStoredKeys();
          }

          @Override
          public <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink) {
            scanner.<T>scan(
                tables.users(),
                expression,
                types,
                tags -> condition.matches(tags) ? rowMapper.apply(tags) : null,
                page -> {
                  for (int index = 0; index < page.rows().size(); index++) {
                    sink.accept(page.users().getKey(index), page.rows().get(index));
                  }
                  return true;
                });
          }
        });
  }

  /**
   * Lists the users for whom the latest run made the condition true, or with {@code entered} false,
   * untrue.
   */
  public UserExport prepareTransitions(
      String conditionText, boolean entered, boolean force, RunListener listener) {
    Expression expression = parser.parseCondition(conditionText);
    BoundTables tables = binder.bind(calendar.getToday(), Map.of());
    StoredCondition condition =
        new StoredCondition(
            expression, job.getStoredKeys(), findStoredTypes(tables), findLatestAsOf());
    rejectAsOf(expression);
    Map<String, Integer> slotByName = job.getSlotByName();
    Run run = requireLoggedRun(force);
    ChangeLogReader.requireSameKeyType(run, tables.users());
    return guardAgainstWrites(
        force,
        new UserExport() {
          @Override
          public List<String> getColumns() {
            return job.getStoredKeys();
          }

          @Override
          public <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink) {
            forEachPage(
                run,
                listener,
                users -> {
                  Iterator<StoredTags> values =
                      tables
                          .users()
                          .readValues(users.stream().map(UserChange::user).toList())
                          .iterator();
                  for (UserChange user : users) {
                    StoredTags current = values.next();
                    if (condition.matches(current) == entered
                        && condition.matches(user.revert(current, slotByName)) != entered) {
                      sink.accept(user.user(), rowMapper.apply(current));
                    }
                  }
                });
          }
        });
  }

  /** Has a row for each change of the latest run. */
  public UserExport prepareChanges(boolean force, RunListener listener) {
    Run run = requireLoggedRun(force);
    return guardAgainstWrites(
        force,
        new UserExport() {
          @Override
          public List<String> getColumns() {
            return List.of("tag", "old_value", "new_value");
          }

          @Override
          public <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink) {
            forEachPage(
                run,
                listener,
                users -> {
                  Map<ValueChange, T> rows = new HashMap<>();
                  for (UserChange user : users) {
                    for (ValueChange change : user.changes()) {
                      sink.accept(
                          user.user(),
                          rows.computeIfAbsent(
                              change,
                              _ ->
                                  rowMapper.apply(
                                      new StoredTags(
                                          new @Nullable Object[] {
                                            change.name(), change.oldValue(), change.newValue()
                                          }))));
                    }
                  }
                });
          }
        });
  }

  /** {@code columns} are stored tags, and {@code population.COLUMN}. */
  public UserExport selectColumns(UserExport export, List<String> columns) {
    return new ColumnSelection(export, columns, binder.bind(calendar.getToday(), Map.of()).users());
  }

  private UserExport guardAgainstWrites(boolean force, UserExport export) {
    return force ? export : guard.wrapExport(export);
  }

  private LocalDate findLatestAsOf() {
    return runs.findLatest(job.job()).map(run -> run.id().asOf()).orElseGet(calendar::getToday);
  }

  /** The log does not show the users whom only the date has moved. */
  private static void rejectAsOf(Expression expression) {
    if (expression instanceof Expression.Call call && call.function() == Expression.Builtin.AS_OF) {
      throw new Mistakes(
          "--entered and --exited compare stored tags, so they cannot use as_of(). Define a tag with it, and use that tag in the condition.");
    }
    expression.operands().forEach(UserExportService::rejectAsOf);
  }

  /** Some of the tags' types depend on the sources' columns. */
  private Map<String, ValueType> findStoredTypes(BoundTables tables) {
    return ExecutionPlan.forTags(job, tables, Map.of()).getStoredTypes();
  }

  private Run requireLoggedRun(boolean force) {
    Run run = runs.requireLatest(job.job());
    reader.requireReadable(run);
    if (!force
        && (run.phase() != RunPhase.TAGS
            || !runs.loadSnapshot(run.number()).findCoverageErrors().isEmpty())) {
      throw new Failure(
          "run %s has not written all of its shards, so its changes are incomplete. Finish it with `retag run`, or add --force."
              .formatted(run.id()));
    }
    return run;
  }

  private void forEachPage(Run run, RunListener listener, Consumer<List<UserChange>> consumer) {
    List<Shard> shards = runs.loadSnapshot(run.number()).shards();
    Counts counts = Counts.NONE;
    for (Shard shard : shards) {
      reader
          .readShard(new ChangeLog.Position(run.number(), shard.number()))
          .forEachRemaining(consumer);
      counts = counts.plus(shard.counts());
      listener.progressed(
          new Progress(
              Progress.EXPORT,
              counts,
              run.manifest().userCount(),
              shard.number() + 1,
              shards.size(),
              0,
              ""));
    }
    reader.requireComplete(run);
  }
}
