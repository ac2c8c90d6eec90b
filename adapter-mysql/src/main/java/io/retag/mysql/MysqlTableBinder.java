package io.retag.mysql;

import static java.util.Objects.requireNonNull;

import io.retag.application.port.BoundTables;
import io.retag.application.port.LoadProbe;
import io.retag.application.port.TableBinder;
import io.retag.application.port.UserTable;
import io.retag.domain.guard.LoadTraits;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.rules.Source;
import io.retag.domain.target.TargetValue;
import io.retag.domain.value.ValueFormat;
import io.retag.mysql.cache.MysqlEventCache;
import io.retag.mysql.catalog.Column;
import io.retag.mysql.catalog.TableMetadataReader;
import io.retag.mysql.catalog.ValidationErrorCollector;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.connection.SqlExecutorRegistry;
import io.retag.mysql.decoding.KeyHasher;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.source.AsOfSession;
import io.retag.mysql.source.MysqlLoadProbe;
import io.retag.mysql.source.MysqlSource;
import io.retag.mysql.source.ProbedTable;
import io.retag.mysql.source.SourceBinder;
import io.retag.mysql.target.MysqlTagStore;
import io.retag.mysql.target.MysqlUserReader;
import io.retag.mysql.target.OwnedItems;
import io.retag.mysql.target.PopulationTable;
import io.retag.mysql.target.TargetBinder;
import io.retag.mysql.target.TargetMapping;
import io.retag.mysql.target.TargetTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Binds the job definition to its tables and reports all validation errors together. */
record MysqlTableBinder(SqlExecutorRegistry executors, JobDefinition job) implements TableBinder {

  @Override
  public BoundTables bind(LocalDate asOf, Map<String, List<String>> fixedTables) {
    Map<String, AsOfSession> sessions = new HashMap<>();
    Function<String, AsOfSession> sessionProvider =
        name ->
            sessions.computeIfAbsent(
                name, _ -> new AsOfSession(executors.get(name), job.zone(), asOf));
    KeyHasher hasher = new KeyHasher();
    ValidationErrorCollector errors = new ValidationErrorCollector();
    SqlExecutor main = executors.getMain();
    Optional<List<TargetMapping>> targets =
        errors.collect(() -> new TargetBinder(executors, job, asOf, hasher).bind());
    Optional<TargetTable> target = targets.map(mappings -> mappings.getFirst().table());
    // Its own session, because a population's filter stays with the session that compiled it.
    AsOfSession targetSession = new AsOfSession(main, job.zone(), asOf);
    Population population = job.population();
    Optional<PopulationTable> populationTable =
        (population == null
                ? target.map(table -> PopulationTable.of(table, targetSession))
                : errors.collect(() ->
                    PopulationTable.bind(
                        population, sessionProvider.apply(population.database()), hasher)))
            .flatMap(users ->
                targets.flatMap(
                    mappings -> errors.collect(() -> restrictToTargets(users, mappings))));
    // Without valid users, any type serves to report the sources' errors too.
    KeyColumn userKey =
        target
            .map(TargetTable::keyColumn)
            .orElseGet(() ->
                KeyColumn.of(
                    new Column(
                        "", "bigint", "bigint", "", "", false, false, false, false, false, null,
                        false),
                    "",
                    main,
                    hasher));
    List<MysqlSource> sources = new ArrayList<>();
    for (Source source : job.sources()) {
      errors
          .collect(() ->
              new SourceBinder(
                      source, job.getFeatures(source), sessionProvider.apply(source.database()))
                  .bind(fixedTables.get(source.name()), userKey))
          .ifPresent(sources::add);
    }
    errors.throwIfAny();
    PopulationTable users = populationTable.orElseThrow();
    LoadProbe userProbe = createUserProbe(users);
    List<LoadProbe> guarded =
        Stream.concat(
                Stream.of(userProbe).filter(_ -> population != null || job.targets().size() > 1),
                sources.stream()
                    .filter(source -> source.getSource().guarded())
                    .flatMap(source -> source.createLoadProbes().stream()))
            .toList();
    List<TargetMapping> mappings = targets.orElseThrow();
    Map<TargetValue, ValueFormat> formats = new HashMap<>();
    for (TargetMapping mapping : mappings) {
      Iterator<ValueFormat> next = mapping.getFormats().iterator();
      mapping.table().definition().values().forEach(value -> formats.put(value, next.next()));
    }
    UserTable userTable = new MysqlUserReader(targetSession, mappings, users, job);
    return new BoundTables(
        asOf,
        userTable,
        new MysqlTagStore(main, mappings, job.getSlotsByTarget()),
        List.copyOf(sources),
        new MysqlEventCache(main, job, userTable, userKey, sources),
        new BoundTables.LoadProbes(userProbe, guarded),
        job.getOwnedValues().stream().map(value -> requireNonNull(formats.get(value))).toList(),
        OwnedItems.list(job, mappings, new TableMetadataReader(main)));
  }

  private PopulationTable restrictToTargets(
      PopulationTable population, List<TargetMapping> targets) {
    PopulationTable users = population;
    for (TargetMapping target : targets.subList(job.population() == null ? 1 : 0, targets.size())) {
      users = users.restrictToTarget(target.table());
    }
    return users;
  }

  private LoadProbe createUserProbe(PopulationTable users) {
    List<LoadTraits.Condition> conditions =
        Optional.ofNullable(job.population())
            .map(Population::where)
            .map(text -> new LoadTraits.Condition(text, users.memberCondition()))
            .stream()
            .toList();
    LoadTraits traits =
        new LoadTraits(
            "population",
            List.of(users.table().name(), users.key().name()) + users.keyColumn().getTypeName(),
            false,
            false,
            0,
            conditions,
            users.session().getExecutor().getMetadata().instanceId());
    ProbedTable table =
        ProbedTable.ofUsers(
            users.table(),
            users.keyColumn(),
            conditions.stream().map(LoadTraits.Condition::sql).toList());
    return new MysqlLoadProbe(traits, List.of(table), users.session());
  }
}
