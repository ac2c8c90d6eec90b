package io.retag.application.export;

import io.retag.application.port.UserTable;
import io.retag.domain.key.UserKey;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.target.StoredTags;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An export with chosen columns: stored tags, and columns of the users' table. */
final class ColumnSelection implements UserExport {
  private static final String POPULATION_PREFIX = "population.";
  private static final int USERS_PER_READ = 1_000;

  private final UserExport export;
  private final List<String> names;
  private final List<String> populationColumns = new ArrayList<>();

  /**
   * For each name, its index among the tags, or the complement of that among {@code
   * populationColumns}.
   */
  private final List<Integer> indexes = new ArrayList<>();

  private final UserTable.ColumnReader reader;

  ColumnSelection(UserExport export, List<String> requested, UserTable users) {
    this.export = export;
    this.names = requested.stream().map(String::strip).toList();
    List<String> tags = export.getColumns();
    for (String name : names) {
      if (Collections.frequency(names, name) > 1) {
        throw new Mistakes("--columns has \"%s\" twice. Keep one.".formatted(name));
      } else if (tags.contains(name)) {
        indexes.add(tags.indexOf(name));
      } else if (name.startsWith(POPULATION_PREFIX)) {
        indexes.add(~populationColumns.size());
        populationColumns.add(name.substring(POPULATION_PREFIX.length()));
      } else {
        throw new Mistakes(
            "--columns has \"%s\", which is not a stored tag. Write population.COLUMN, or one of %s. The key is always the first column."
                .formatted(name, String.join(", ", tags)));
      }
    }
    reader = users.openColumns(populationColumns);
  }

  @Override
  public List<String> getColumns() {
    return names;
  }

  @Override
  public <T> void stream(Function<StoredTags, T> rowMapper, BiConsumer<UserKey, T> sink) {
    if (populationColumns.isEmpty()) {
      export.stream(tags -> rowMapper.apply(selectValues(tags, List.of())), sink);
      return;
    }
    Map<UserKey, StoredTags> pending = new LinkedHashMap<>();
    Runnable flush =
        () -> {
          Iterator<List<@Nullable Object>> rows =
              reader.read(List.copyOf(pending.keySet())).iterator();
          pending.forEach(
              (user, tags) -> sink.accept(user, rowMapper.apply(selectValues(tags, rows.next()))));
          pending.clear();
        };
    export.stream(
        tags -> tags,
        (user, tags) -> {
          pending.put(user, tags);
          if (pending.size() == USERS_PER_READ) {
            flush.run();
          }
        });
    flush.run();
  }

  private StoredTags selectValues(StoredTags tags, List<@Nullable Object> populationValues) {
    return new StoredTags(
        indexes.stream()
            .map(index -> index >= 0 ? tags.get(index) : populationValues.get(~index))
            .toArray());
  }
}
