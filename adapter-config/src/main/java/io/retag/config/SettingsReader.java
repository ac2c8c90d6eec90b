package io.retag.config;

import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.JdbcUrlValidator;
import io.retag.application.settings.RunSettings;
import io.retag.domain.expression.TagRules;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.shard.ShardingStrategy;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the connection, run and executor settings, none of which affects tag values. */
final class SettingsReader {
  private static final int MAX_DATABASE_COUNT = 100;
  private static final int SECONDS_PER_DAY = 86_400;
  private static final int MAX_PORT = 65_535;
  private static final int MAX_COUNT_SETTING = 1_000_000_000;

  private static final long MIN_MEMORY_BYTES = 64 << 20;
  private static final Pattern MEMORY_SIZE =
      Pattern.compile("(?i)(\\d{1,7}(?:\\.\\d{1,3})?) ?([mg])(?:i?b?)");

  private SettingsReader() {}

  static Map<String, DatabaseSettings> readDatabases(ConfigNode section) {
    Map<String, DatabaseSettings> databases = new LinkedHashMap<>();
    section.requireValue().get(DatabaseSettings.MAIN).requireValue();
    section
        .getNamedChildren(MAX_DATABASE_COUNT)
        .forEach((name, node) -> databases.put(name, readDatabase(name, node)));
    return Collections.unmodifiableMap(databases);
  }

  private static DatabaseSettings readDatabase(String name, ConfigNode database) {
    String url = database.get("url").readRequiredText();
    if (!url.isEmpty()) {
      JdbcUrlValidator.findError(url).ifPresent(database.get("url")::reject);
    }
    String user = database.get("user").readRequiredText();
    String password = database.get("password").readRawText().orElse("");
    int maxLagSeconds = database.get("max_lag_seconds").readInteger(-1, 0, SECONDS_PER_DAY);
    return new DatabaseSettings(
        name, url, user, password, maxLagSeconds < 0 ? null : maxLagSeconds);
  }

  static RunSettings readRunSettings(ConfigNode run, Map<String, Double> changeLimits) {
    RunSettings defaults = RunSettings.DEFAULTS;
    return new RunSettings(
        run.get("workers").readInteger(defaults.workerCount(), 1, 256),
        Duration.ofSeconds(
            run.get("lease_seconds").readInteger(toSeconds(defaults.lease()), 1, SECONDS_PER_DAY)),
        run.get("split").readEnum(ShardingStrategy.class).orElse(defaults.shardingStrategy()),
        run.get("max_rejected").readInteger((int) defaults.maxRejected(), 0, MAX_COUNT_SETTING),
        changeLimits,
        run.get("shard_users").readInteger(defaults.maxShardSize(), 1, 10_000_000),
        run.get("batch_users").readInteger(defaults.maxBatchSize(), 1, 1_000_000),
        Duration.ofMillis(
            run.get("batch_millis").readInteger((int) defaults.batchTime().toMillis(), 1, 600_000)),
        run.get("max_attempts").readInteger(defaults.maxAttempts(), 1, 1000),
        Duration.ofSeconds(
            run.get("outage_seconds")
                .readInteger(toSeconds(defaults.outageTimeout()), 0, SECONDS_PER_DAY)),
        run.get("max_scans").readInteger(defaults.maxScans(), 1, 1000),
        run.get("max_threads_running").readInteger(defaults.maxThreadsRunning(), 0, 100_000),
        run.get("max_writes_per_second")
            .readInteger(defaults.maxWritesPerSecond(), 0, MAX_COUNT_SETTING),
        run.get("keep_runs").readInteger(defaults.retainedRunCount(), 1, 100_000),
        run.get("change_retention_runs")
            .readInteger(defaults.changeRetentionRunCount(), 0, 100_000),
        run.get("max_memory")
            .parseText(SettingsReader::parseMemorySize)
            .orElse(defaults.maxMemoryBytes()));
  }

  private static long parseMemorySize(String text) {
    Matcher size = MEMORY_SIZE.matcher(text);
    long bytes =
        size.matches()
            ? (long)
                (Double.parseDouble(size.group(1))
                    * (size.group(2).equalsIgnoreCase("g") ? 1 << 30 : 1 << 20))
            : 0;
    if (bytes < MIN_MEMORY_BYTES) {
      throw new Mistakes("must be a size of at least 64m, such as 512m or 2g.");
    }
    return bytes;
  }

  private static int toSeconds(Duration duration) {
    return (int) duration.toSeconds();
  }

  static Map<String, Double> readChangeLimits(ConfigNode section, List<String> tags) {
    Map<String, Double> limits = new LinkedHashMap<>();
    section
        .getNamedChildren(2 * TagRules.MAX_TAG_COUNT)
        .forEach((tag, node) -> {
          if (!tags.contains(tag)) {
            node.reject("is not a stored tag." + NameSuggester.formatSuggestion(tag, tags));
          }
          limits.put(tag, readFraction(node));
        });
    return Collections.unmodifiableMap(limits);
  }

  private static double readFraction(ConfigNode node) {
    String text = node.readRequiredText();
    if (text.matches("(\\d{1,3}|\\d{0,3}\\.\\d{1,20}) ?%?")) {
      BigDecimal number = new BigDecimal(text.replace("%", "").strip());
      double fraction = number.movePointLeft(text.endsWith("%") ? 2 : 0).doubleValue();
      if (fraction <= 1) {
        return fraction;
      }
    }
    if (!node.isRejected()) {
      node.reject("must be a fraction of the users, such as 0.2 or 20%.");
    }
    return 1;
  }

  static ExecutorSettings readExecutorSettings(ConfigNode job, ConfigNode metrics) {
    ExecutorSettings defaults = ExecutorSettings.DEFAULTS;
    ConfigNode admin = job.get("admin");
    ConfigNode executor = job.get("executor");
    // XXL-Job's sample configurations have used both keys for the token.
    String token = job.get("accessToken").readText().orElse("");
    String adminToken = admin.get("accessToken").readText().orElse(token);
    if (!token.isEmpty() && !token.equals(adminToken)) {
      admin.get("accessToken").reject("differs from xxl.job.accessToken. Keep one.");
    }
    return new ExecutorSettings(
        String.join(",", admin.get("addresses").readList()),
        adminToken,
        executor.get("appname").readText().orElse(defaults.appName()),
        executor.get("address").readText().orElse(defaults.address()),
        executor.get("ip").readText().orElse(defaults.ip()),
        executor.get("port").readInteger(defaults.port(), 1, MAX_PORT),
        executor.get("bind").readText().orElse(defaults.bind()),
        executor.get("logpath").readText().orElse(defaults.logPath()),
        executor.get("logretentiondays").readInteger(defaults.logRetentionDays(), -1, 36_500),
        metrics.get("port").readInteger(defaults.metricsPort(), 0, MAX_PORT),
        metrics.get("bind").readText().orElse(defaults.metricsBind()));
  }
}
