package io.retag.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.pipeline.MemoryBudget;
import io.retag.application.pipeline.MemoryLimit;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.ExecutorId;
import java.util.Set;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users with many distinct values, within the memory budget of a 48 MB heap. */
class DistinctValueLimitTest {
  @RegisterExtension static final TestSchemaExtension SCHEMA = new TestSchemaExtension();

  @ParameterizedTest
  @CsvSource({"index, index", "scan, scan", "scan, index"})
  void tagsExactlyTheUsersWithinTheLimit(String clickStrategy, String viewStrategy)
      throws InterruptedException {
    SCHEMA.createUsers(5);
    String columns = "(id INT AUTO_INCREMENT PRIMARY KEY, uid BIGINT, url VARCHAR(300), KEY (uid))";
    String insert = "INSERT INTO %s (uid, url) SELECT %s, LPAD(n, 250, 'x') FROM %s";
    SCHEMA.execute(
        "CREATE TABLE click " + columns,
        "CREATE TABLE page_view " + columns,
        // A click's value takes 704 bytes of a user's 6 MB, and a view's takes 1,440.
        insert.formatted("click", "2", TestSchemaExtension.formatSequenceTable(8_000)),
        insert.formatted("page_view", "1", TestSchemaExtension.formatSequenceTable(4_000)),
        insert.formatted("page_view", "3", TestSchemaExtension.formatSequenceTable(5_000)),
        insert.formatted("page_view", "4", TestSchemaExtension.formatSequenceTable(4_000)),
        "INSERT INTO page_view (uid, url) VALUES (1, 'a'), (1, 'a'), (4, 'b'), (4, 'b'), (5, 'c')");
    TestJob job =
        SCHEMA
            .createJob(
                """
                sources:
                  clicks: {table: click, key: uid}
                  views: {table: page_view, key: uid}
                features:
                  clicked: {from: clicks, value: count(distinct url)}
                  favorite: {from: views, value: most_frequent(url)}
                  best: {from: views, value: "top(url, 1)"}
                tags: {clicked: clicked, favorite: favorite, best: best}
                """)
            .set("sources.clicks.read", clickStrategy)
            .set("sources.views.read", viewStrategy)
            .set("run.max_rejected", "1");

    try (var context =
        new SpringJobContext(
            job.loadSettings(),
            new ExecutorId("small-heap"),
            MemoryBudget.within(new MemoryLimit(48 << 20), 4))) {
      RunReport report =
          context
              .getRefresh()
              .run(new RunRequest(TestJob.DEFAULT_AS_OF, "", 0, 1, Set.of()), new RunListener() {});
      assertThat(report.succeeded()).as(report.summary()).isTrue();
    }

    job.assertTags(
        """
        1 {clicked: 0, favorite: a, best: [a]}
        2 {clicked: 8000}
        3 {}
        4 {clicked: 0, favorite: b, best: [b]}
        5 {clicked: 0, favorite: c, best: [c]}
        """);
  }
}
