package io.retag.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.RunSettings;
import io.retag.application.settings.Settings;
import io.retag.domain.feature.AggregateFunction;
import io.retag.domain.feature.Feature;
import io.retag.domain.mistake.Mistake;
import io.retag.domain.rules.JobDefinition;
import io.retag.domain.rules.Population;
import io.retag.domain.rules.Source;
import io.retag.domain.shard.ShardingStrategy;
import io.retag.domain.target.TestTargets;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  private ConfigFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path directory) {
    fixture = new ConfigFixture(directory);
  }

  @Test
  void readsJobDefinitionAndAppliesDefaults() {
    Settings settings = fixture.load();
    JobDefinition job = settings.job();

    assertThat(job.targets()).isEqualTo(TestTargets.createJsonTarget(job.getStoredKeys()));
    assertThat(job.getSource("orders"))
        .isEqualTo(
            new Source(
                "orders",
                "main",
                List.of("orders"),
                null,
                null,
                "user_id",
                "created_at",
                "status in (1, 2)",
                null,
                null,
                ZoneId.of("Asia/Shanghai"),
                0,
                Source.ReadStrategy.AUTO,
                true,
                null));
    assertThat(job.getFeatures(job.getSource("orders")))
        .containsExactly(
            new Feature("spend", "orders", AggregateFunction.SUM, "amount", 0, null, 365, null),
            new Feature("订单数", "orders", AggregateFunction.COUNT, null, 0, null, 0, null));
    assertThat(job.getOwnedKeys()).containsExactly("tier", "买家");
    assertThat(job.population()).isNull();
    assertThat(settings.run()).isEqualTo(RunSettings.DEFAULTS);
    assertThat(settings.executor()).isEqualTo(ExecutorSettings.DEFAULTS);
    assertThat(settings.locations().locate(new Mistake("sources.orders.where", "")).place())
        .isEqualTo("retag.yml:7");
  }

  @Test
  void readsNestedAndDottedKeysAndAppliesOverrides() {
    Settings settings =
        fixture
            .appendLines(
                """
                population: {table: "`crm`.`order`", key: "`id`", where: active}
                retire: [old.tag]
                run: {workers: 2, split: Range, shard_users: 20_000, max_changed: {tier: 20%}}
                run.max_changed.old.tag: 0.5
                xxl.job.admin.addresses: [a, b]
                xxl:
                  job:
                    accessToken: token
                    executor.port: 1
                """)
            .load(
                Map.of("xxl.job.executor.port", "9998", "databases.main.max_lag_seconds", "5"),
                Map.of());

    assertThat(settings.job().population())
        .isEqualTo(new Population("main", "crm.order", "id", "active"));
    assertThat(settings.job().getOwnedKeys()).containsExactly("tier", "买家", "old.tag");
    assertThat(settings.run().workerCount()).isEqualTo(2);
    assertThat(settings.run().shardingStrategy()).isEqualTo(ShardingStrategy.RANGE);
    assertThat(settings.run().maxShardSize()).isEqualTo(20_000);
    assertThat(settings.run().maxChanged()).isEqualTo(Map.of("tier", 0.2, "old.tag", 0.5));
    assertThat(settings.executor().adminAddresses()).isEqualTo("a,b");
    assertThat(settings.executor().accessToken()).isEqualTo("token");
    assertThat(settings.executor().port()).isEqualTo(9998);
    assertThat(settings.databases().get("main").maxLagSeconds()).isEqualTo(5);
  }

  @Test
  void acceptsJobWithOnlyRetiredTags() {
    String header = ConfigFixture.TEXT.substring(0, ConfigFixture.TEXT.indexOf("sources:"));

    assertThat(
            new ConfigFixture(fixture.directory(), header + "retire: old")
                .load()
                .job()
                .getOwnedKeys())
        .containsExactly("old");
    assertThat(new ConfigFixture(fixture.directory(), header).collectMistakes())
        .singleElement()
        .asString()
        .contains("no tag to store");
  }

  @Test
  void expandsTableRanges() {
    ConfigFixture split =
        fixture.replaceText("table: orders", "table: ['db{1..2}.o_{09..10}', log_*]");

    assertThat(split.load().job().getSource("orders").tables())
        .containsExactly("db1.o_09", "db1.o_10", "db2.o_09", "db2.o_10", "log_*");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          COUNT( * )                           | COUNT          |                    | 0 |
          count (DISTINCT(sku))                | COUNT_DISTINCT | (sku)              | 0 |
          count(distinct_id)                   | COUNT          | distinct_id        | 0 |
          max(if(a, ',)', `b)`))               | MAX            | if(a, ',)', `b)`)  | 0 |
          top(left(sku, 2), 3, price * n)      | TOP            | left(sku, 2)       | 3 | price * n
          days_since_last( ) -- it's the last  | DAYS_SINCE_LAST |                   | 0 |
          """)
  void parsesFeatureFunctionAndArguments(
      String value, AggregateFunction aggregate, String argument, int topCount, String weight) {
    JobDefinition job =
        fixture
            .load(Map.of("features.f.from", "orders", "features.f.value", value), Map.of())
            .job();

    assertThat(job.features())
        .contains(new Feature("f", "orders", aggregate, argument, topCount, weight, 0, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          a in ('#{x}', '?', '${y}', ';)', "it's") | a in ('#{x}', '?', '${y}', ';)', "it's")
          a > ${x} and b > ${UNSET:2}              | a > 1 and b > 2
          a = '${WHO}' or a = '${UNSET:b}'         | a = 'O''Neil' or a = 'b'
          a = '$${WHO}'                            | a = '${WHO}'
          a = 'it\\'s' # or ${UNSET}               | a = 'it\\'s'
          """)
  void preservesSqlStringsAndResolvesPlaceholders(String input, String expectedSql) {
    Settings settings =
        fixture.load(Map.of("sources.orders.where", input), Map.of("x", "1", "WHO", "O'Neil"));

    assertThat(settings.job().getSource("orders").where()).isEqualTo(expectedSql);
  }

  @Test
  void doesNotReparseResolvedPlaceholders() {
    String password = " a: ${b} #$1\\ ";
    Settings settings =
        fixture.replaceText("secret", "'${PW}'").load(Map.of(), Map.of("PW", password));

    assertThat(settings.databases().get("main").password()).isEqualTo(password);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFileWithByteOrderMarkAndCrlf(Charset charset) {
    String expectedFingerprint = fixture.computeFingerprint();
    Path file =
        fixture.writeFile(("\uFEFF" + ConfigFixture.TEXT.replace("\n", "\r\n")).getBytes(charset));

    assertThat(ConfigFile.load(file, Map.of(), Map.of()).job().computeFingerprint())
        .isEqualTo(expectedFingerprint);
  }

  @Test
  void readsSurrogatePairsAcrossParserBufferBoundary() {
    for (String prefix : List.of("# ", "#  ")) {
      assertThat(fixture.appendLines(prefix + "😀".repeat(2000)).collectMistakes()).isEmpty();
    }
  }

  @Test
  void fingerprintIgnoresFormattingAndRuntimeSettings() {
    String buyer = "  买家: 订单数 > 0\n";
    assertThat(
            List.of(
                fixture.replaceText("case when spend >= 500", "CASE /* c */ WHEN (SPEND>=500.0)"),
                fixture.replaceText(buyer, "").replaceText("tags:\n", "tags:\n" + buyer),
                fixture.replaceText("secret", "other").appendLines("run: {workers: 9}"),
                fixture.replaceText(
                    "time: created_at", "time: created_at, read: scan, fresh_within_days: 2"),
                fixture
                    .replaceText("spend: {", "spend: &base {")
                    .replaceText("订单数: {from: orders,", "订单数: {<<: *base, days: null,")))
        .extracting(ConfigFixture::computeFingerprint)
        .containsOnly(fixture.computeFingerprint());
  }

  @Test
  void fingerprintChangesWithEveryTagAffectingKey() {
    assertThat(
            List.of(
                fixture,
                fixture.replaceText("500", "501"),
                fixture.replaceText("'low'", "'LOW'"),
                fixture.replaceText("365", "364"),
                fixture.replaceText("sum(amount)", "avg(amount)"),
                fixture.replaceText("sum(amount)", "sum(paid)"),
                fixture.replaceText("(1, 2)", "(1)"),
                fixture.replaceText("Shanghai", "Tokyo"),
                fixture.replaceText("table: orders", "table: orders2"),
                fixture.replaceText("created_at", "created_at, time_unit: millis"),
                fixture.replaceText("created_at", "created_at, stored_in: UTC"),
                fixture.replaceText("tag_json", "tags"),
                fixture.appendLines("population: {table: users}"),
                fixture.appendLines("retire: [old]")))
        .extracting(ConfigFixture::computeFingerprint)
        .doesNotHaveDuplicates();
  }
}
