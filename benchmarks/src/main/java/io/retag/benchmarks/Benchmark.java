package io.retag.benchmarks;

import static java.util.Objects.requireNonNull;

import io.retag.benchmarks.BenchmarkOptions.Scenario;
import io.retag.domain.mistake.Mistakes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/**
 * Interleaves the subjects' runs, each from the same state, and verifies their tags against an
 * oracle.
 */
public final class Benchmark {
  private final BenchmarkOptions options;
  private final BenchmarkServer server;
  private final DataSet dataSet;
  private final List<BenchmarkSubject> subjects;
  private final BenchmarkSubject retag;
  private final RetagMetadata metadata;
  private final Oracle oracle;
  private final BenchmarkResults results;
  private final Path logDirectory;
  private final long startNanos = System.nanoTime();

  /** {@code serverUrl} names a private MySQL 8.4 on this machine; its binlogs are discarded. */
  Benchmark(BenchmarkOptions options, String serverUrl) throws IOException {
    if (options.userCount < 1 || options.parallelism < 1 || options.runCount < 0) {
      throw new Mistakes("--users and --parallelism must be at least 1, and --runs at least 0.");
    }
    if (!Files.isRegularFile(options.jar)) {
      throw new Mistakes("--jar " + options.jar + " is not a file.");
    }
    this.options = options;
    server = new BenchmarkServer(serverUrl, DataSet.getSchemaName(options.toSampleSpec()));
    dataSet = new DataSet(server, options.toSampleSpec());
    logDirectory =
        Files.createDirectories(
            Path.of(server.queryString("SELECT @@datadir")).resolveSibling("logs"));
    subjects =
        options.subjectNames.stream()
            .map(name -> new BenchmarkSubject(name, options, server, logDirectory))
            .toList();
    retag = new BenchmarkSubject("retag", options, server, logDirectory);
    metadata = new RetagMetadata(server, retag, options.isIncremental());
    oracle =
        options.sampled || options.rules == RuleSet.WIDE
            ? new SampledOracle(server, dataSet, options.rules, metadata)
            : new FullOracle(server, dataSet);
    results = new BenchmarkResults(options);
    logProgress("writing process output to " + logDirectory);
  }

  public static void main(String[] args) throws Exception {
    var options = new BenchmarkOptions();
    var parser =
        new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true).setUsageHelpWidth(100);
    try {
      if (!CommandLine.printHelpIfRequested(parser.parseArgs(args))) {
        System.out.print(
            new Benchmark(options, requireNonNull(System.getenv("RETAG_DB_URL"))).run());
      }
    } catch (CommandLine.ParameterException | Mistakes e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  String run() throws SQLException, IOException, InterruptedException {
    logProgress("preparing the data and its indexes");
    new LastDay(server).redo();
    dataSet.prepare(options.indexes);
    if (options.runCount == 0) {
      return formatHeading();
    }
    dataSet.warmBufferPool();
    if (options.timeTargets) {
      metadata.dropTables();
      return formatHeading()
          + "\n"
          + new TargetBenchmark(server, retag, dataSet, logDirectory).run(options.runCount);
    }
    if (options.timeCommands) {
      oracle.restoreFirstRunTags();
      metadata.restoreFirstRun();
      return formatHeading()
          + "\n"
          + new CommandBenchmark(server, retag, dataSet.getKeyType(), logDirectory).run();
    }
    for (int round = 1; round <= options.runCount; round++) {
      for (BenchmarkSubject subject : subjects) {
        if (!results.hasTimedOut(subject.getName())) {
          measureRun(subject, subject.getName() + ", run " + round + ": ");
        }
      }
    }
    return formatHeading()
        + "\n"
        + results.formatTable()
        + (options.isIncremental() ? describeCache() : "")
        + describeChangeLog();
  }

  private void measureRun(BenchmarkSubject subject, String label)
      throws SQLException, IOException, InterruptedException {
    logProgress(label + "resetting the target");
    if (options.scenario == Scenario.FIRST) {
      dataSet.clearTags();
      metadata.dropTables();
    } else {
      oracle.restoreFirstRunTags();
      if (subject.isRetag() || options.isIncremental()) {
        metadata.restoreFirstRun();
      }
    }
    // In the same second as the reset, an upsert would not change update_time, and so would not
    // write the row.
    server.getJdbc().execute("DO SLEEP(1)");
    server.waitUntilIdle();

    logProgress(label + "running");
    BenchmarkServer.Metrics before = server.readMetrics();
    ProcessRunner.ResourceUsage usage;
    try {
      usage = subject.run(options.scenario, Duration.ofSeconds(options.timeoutSeconds));
    } catch (ProcessRunner.ProcessTimeoutException e) {
      logProgress(label + "stopped at the --cap timeout");
      server.killOtherSessions();
      results.recordTimeout(subject.getName());
      return;
    }
    results.add(
        subject.getName(), new BenchmarkResults.Run(usage, server.readMetrics().minus(before)));

    logProgress(label + String.format(Locale.ROOT, "took %.1f s", usage.wallSeconds()));
    long mismatchCount = subject.writesTags() ? oracle.countMismatchedUsers(options.scenario) : 0;
    if (mismatchCount > 0) {
      throw new IllegalStateException(
          subject.getName()
              + " left "
              + mismatchCount
              + " users whose tags differ from the oracle");
    }
  }

  /** Its size is that of retag_block on disk, after the last run. */
  private String describeCache() {
    server.getJdbc().execute("ANALYZE TABLE retag_block");
    long bytes =
        server.queryLong(
            "SELECT (clustered_index_size + sum_of_other_index_sizes) * @@innodb_page_size FROM mysql.innodb_table_stats WHERE database_name = DATABASE() AND table_name = 'retag_block'");
    return String.format(
        Locale.ROOT,
        "%nEvent cache: %,.1f MB of blocks in a table of %,.1f MB, or %.1f bytes per event.%n",
        server.queryLong("SELECT COALESCE(SUM(LENGTH(data)), 0) FROM retag_block") / 1e6,
        bytes / 1e6,
        bytes / (options.userCount * options.eventsPerUser));
  }

  /** Describes retag's last run, unless a later subject dropped its tables. */
  private String describeChangeLog() {
    if (server.findTablesLike("retag_change").isEmpty()) {
      return "";
    }
    String lastRun = " WHERE run_id = (SELECT MAX(id) FROM retag_run)";
    return String.format(
        Locale.ROOT,
        "%nChange log: %,d bytes for %,d changed users.%n",
        server.queryLong("SELECT COALESCE(SUM(LENGTH(data)), 0) FROM retag_change" + lastRun),
        server.queryLong("SELECT COALESCE(SUM(changed), 0) FROM retag_shard" + lastRun));
  }

  private String formatHeading() {
    String setting =
        String.format(
            Locale.ROOT,
            "%,d users, %,.0f events, %.2f GB, %s keys, %s indexes, %s rules, %s night",
            options.userCount,
            options.userCount * options.eventsPerUser,
            dataSet.getSizeBytes() / 1e9,
            options.keys,
            options.indexes,
            options.rules,
            options.scenario);
    return "%s. MySQL %s, buffer pool %d MB, %d cores, parallelism %d, median of %d.\n"
        .formatted(
            setting.toLowerCase(Locale.ROOT).replace(" gb", " GB"),
            server.queryString("SELECT VERSION()"),
            server.queryLong("SELECT @@innodb_buffer_pool_size >> 20"),
            Oracle.THREAD_COUNT,
            options.parallelism,
            options.runCount);
  }

  private void logProgress(String message) {
    System.err.printf(
        "[%5d s] %s%n", Duration.ofNanos(System.nanoTime() - startNanos).toSeconds(), message);
  }
}
