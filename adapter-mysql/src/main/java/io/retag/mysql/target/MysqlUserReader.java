package io.retag.mysql.target;

import com.mysql.cj.result.Row;
import io.retag.application.port.PageJoiner;
import io.retag.application.port.StoredTagReader;
import io.retag.application.port.UserPage;
import io.retag.application.port.UserTable;
import io.retag.domain.expression.Expression;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ValueType;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.decoding.ColumnValueDecoder;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.source.AsOfSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pages through the users in key order, joining a population with the targets' rows. */
public final class MysqlUserReader implements UserTable {
  private final SqlExecutor main;
  private final List<TargetMapping> targets;
  private final List<TargetPageReader> readers;
  private final PageJoiner joiner;
  private final PopulationTable population;
  private final @Nullable PopulationTable onlyTarget;
  private final boolean needsJoin;

  /** {@code mainSession} serves to count the rows of a target. */
  public MysqlUserReader(
      AsOfSession mainSession,
      List<TargetMapping> targets,
      PopulationTable population,
      JobDefinition job) {
    this.main = mainSession.getExecutor();
    this.targets = targets;
    this.population = population;
    this.needsJoin = job.population() != null || targets.size() > 1;
    TargetTable first = targets.getFirst().table();
    this.readers =
        targets.stream()
            .map(target ->
                new TargetPageReader(
                    main,
                    target,
                    PopulationTable.formatFitCondition(target.table().key(), first.key())))
            .toList();
    this.joiner =
        new PageJoiner(
            targets.stream().map(TargetMapping::getAbsentValues).toList(), job.getSlotsByTarget());
    // A relation has no row for a user without ids.
    this.onlyTarget =
        targets.size() == 1 && targets.getFirst() instanceof UserRowMapping
            ? PopulationTable.of(first, mainSession)
            : null;
  }

  @Override
  public UserPage readKeys(KeyRange range, int limit) {
    return population
        .session()
        .read(
            List.of(population.table()),
            session -> {
              PageBuilder page = new PageBuilder(population.keyColumn(), range, limit);
              session.stream(
                  population.formatPageQuery(range, limit),
                  row -> {
                    page.countRow(row);
                    if (!population.isFiltered()) {
                      page.keys.add(row, 1);
                    } else if (page.decoder.read(row, 1) == ColumnValueDecoder.Kind.INTEGER
                        && page.decoder.getLong() == 1) {
                      page.keys.add(row, 2);
                    }
                  });
              return page.build();
            });
  }

  @Override
  public UserPage readPage(KeyRange range, int limit) {
    if (!needsJoin) {
      return readers.getFirst().read(range, limit, "TRUE", false);
    }
    UserPage members = readKeys(range, limit);
    UserKey end = members.resumeKey();
    List<UserPage> pages = new ArrayList<>();
    while (pages.size() < readers.size()) {
      UserPage rows =
          readers
              .get(pages.size())
              .read(end == null ? range : range.endingBefore(end), 2 * limit, "TRUE", true);
      pages.add(rows);
      // If a target's page ends first, only the server knows which other keys come before its end.
      if (rows.resumeKey() != null) {
        end = rows.resumeKey();
        members = readKeys(range.endingBefore(end), Integer.MAX_VALUE);
        if (pages.size() > 1) {
          pages.clear();
        }
      }
    }
    return joiner.join(members.users(), pages, end);
  }

  @Override
  public StoredTagReader openStoredTags(Expression filterHint, Map<String, ValueType> types) {
    PopulationTable keys = onlyTarget;
    if (keys == null) {
      return this;
    }
    TargetTable target = targets.getFirst().table();
    String filter =
        targets.getFirst() instanceof JsonMapping && target.hasUniqueKey()
            ? new JsonPredicatePushdown(target.column(), types).toSql(filterHint)
            : "TRUE";
    return new StoredTagReader() {
      @Override
      public Optional<UserKey> findKeyAt(KeyRange range, int offset) {
        return keys.findKeyAt(range, offset);
      }

      @Override
      public UserPage readPage(KeyRange range, int limit) {
        return readers.getFirst().read(range, limit, "(" + filter + ")", false);
      }
    };
  }

  @Override
  public List<StoredTags> readValues(List<UserKey> keys) {
    List<List<StoredTags>> byTarget =
        targets.stream().map(target -> new TargetKeyReader(target).read(main, keys)).toList();
    return byTarget.size() == 1
        ? byTarget.getFirst()
        : IntStream.range(0, keys.size())
            .mapToObj(index ->
                StoredTags.concat(
                    byTarget.stream().map(values -> values.get(index)).toArray(StoredTags[]::new),
                    joiner.slots()))
            .toList();
  }

  @Override
  public ColumnReader openColumns(List<String> names) {
    return new PopulationColumnReader(
        population,
        names.stream().map(name -> population.table().findColumn(name, "--columns")).toList());
  }

  @Override
  public boolean isDescending(UserKey first, UserKey last) {
    return population.keyColumn().isDescending(first, last, main);
  }

  @Override
  public String getKeyType() {
    return population.keyColumn().getTypeName();
  }

  @Override
  public UserKey parseKey(String text) {
    return population.keyColumn().parseKey(text, population.session().getExecutor());
  }

  @Override
  public KeyRange parseKeyRange(String text) {
    String[] bounds =
        text.contains("..") && !isUser(text) ? text.split("\\.\\.", 2) : new String[] {text};
    UserKey first = parseKey(bounds[0]);
    UserKey last = parseKey(bounds[bounds.length - 1]);
    if (isDescending(first, last)) {
      throw new Mistakes(
          "invalid key range '%s': the first key is greater than the last. Write it as %s..%s."
              .formatted(text, last, first));
    }
    return KeyRange.inclusive(first, last);
  }

  private boolean isUser(String text) {
    try {
      UserKey key = parseKey(text);
      return count(KeyRange.inclusive(key, key), 1) > 0;
    } catch (Mistakes _) {
      return false;
    }
  }

  @Override
  public Optional<UserKey> findKeyAt(KeyRange range, int offset) {
    return population.findKeyAt(range, offset);
  }

  @Override
  public Optional<UserKey> findMaxKey() {
    return population.findMaxKey();
  }

  @Override
  public long count(KeyRange range, long limit) {
    return population.count(range, limit);
  }

  @Override
  public long estimateCount(KeyRange range) {
    return population.estimateCount(range);
  }

  /** Accumulates a page from a streamed result. */
  private static final class PageBuilder {
    final ColumnValueDecoder decoder = new ColumnValueDecoder();
    final KeyColumn.IndexBuilder keys;

    private final KeyColumn keyColumn;
    private final KeyRange range;
    private int remainingCount;
    private @Nullable UserKey lastKey;

    PageBuilder(KeyColumn keyColumn, KeyRange range, int limit) {
      this.keys = keyColumn.createIndexBuilder();
      this.keyColumn = keyColumn;
      this.range = range;
      this.remainingCount = limit;
    }

    void countRow(Row row) {
      if (--remainingCount == 0) {
        lastKey = keyColumn.readKey(decoder, row, 0);
      }
    }

    UserPage build() {
      UserKey next = lastKey == null ? null : lastKey.getSuccessor();
      return UserPage.ofMembers(
          keys.build(), List.of(), next != null && range.mayContain(next) ? next : null);
    }
  }
}
