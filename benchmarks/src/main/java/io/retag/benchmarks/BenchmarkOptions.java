package io.retag.benchmarks;

import io.retag.mysql.sample.SampleDataGenerator.Indexes;
import io.retag.mysql.sample.SampleDataSpec;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

@Command(
    name = "scripts/benchmark",
    description =
        "Runs each contender as a process from the same state, checks its tags, and prints medians.",
    sortOptions = false,
    showDefaultValues = true)
final class BenchmarkOptions {
  enum Scenario {
    FIRST,
    SECOND;

    LocalDate getAsOf() {
      return LocalDate.of(2025, 6, 1).plusDays(this == FIRST ? 0 : 1);
    }
  }

  @Option(names = "--users")
  long userCount = 100_000;

  @Option(names = "--events-per-user")
  double eventsPerUser = SampleDataSpec.DEFAULT_EVENTS_PER_USER;

  @Option(
      names = "--keys",
      description =
          "BIGINT keys: even, clustered or huge_histories. Keys in random order: uuid for CHAR(36), or binary for BINARY(16).")
  SampleDataSpec.KeyDistribution keys = SampleDataSpec.KeyDistribution.EVEN;

  @Option(names = "--indexes", description = "covering or ordinary.")
  Indexes indexes = Indexes.COVERING;

  @Option(names = "--night", description = "first (no user has tags) or second.")
  Scenario scenario = Scenario.SECOND;

  @Option(
      names = "--rules",
      description =
          "reference, or wide: 50 features and 100 tags, for retag only and always sampled.")
  RuleSet rules = RuleSet.REFERENCE;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "retag, recipe, recipe-single, recipe-modulo, spring-batch, sql-chunked, sql-scan, floor."
              + " NAME:N sets a baseline's chunk size, and retag:N the process count.")
  List<String> subjectNames = List.of("retag", "recipe", "spring-batch", "sql-chunked", "floor");

  @Option(
      names = "--runs",
      description = "Runs of each contender, interleaved. 0 only prepares the data.")
  int runCount = 3;

  @Option(
      names = "--parallelism",
      description = "Threads of each contender, over all its processes.")
  int parallelism = 4;

  @Option(
      names = "--cap",
      paramLabel = "SECONDS",
      description = "Timeout for one run. A contender that exceeds it is killed and not run again.")
  long timeoutSeconds = 86_400;

  @Option(
      names = "--sampled",
      description =
          "Checks sampled key ranges and keeps no copy of the target. retag restores the first night's tags when needed.")
  boolean sampled;

  @Option(
      names = "--tour",
      description =
          "Instead of the contenders, times each of retag's commands and feature functions once.")
  boolean timeCommands;

  @Option(
      names = "--targets",
      description =
          "Instead of the contenders, times a second night into each kind of target, and a join.")
  boolean timeTargets;

  @Option(
      names = "--jvm",
      paramLabel = "OPTION",
      description = "For retag's JVM, as in --jvm=-Xmx256m.",
      showDefaultValue = Visibility.NEVER)
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--heaps",
      split = ",",
      paramLabel = "SIZE",
      description = "One heap for each process of retag:N in turn, as in --heaps 128m,1g.",
      showDefaultValue = Visibility.NEVER)
  List<String> heapSizes = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "Passed on to retag. With an incremental source, the last day's events are inserted and some orders edited between the two nights, for every contender.",
      showDefaultValue = Visibility.NEVER)
  List<String> settings = new ArrayList<>();

  // scripts/benchmark applies these two options before the harness starts.
  @Option(names = "--buffer-pool", paramLabel = "SIZE")
  String bufferPool = "8G";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where the server keeps every data set. Delete it when done.")
  String dataDirectory = "~/.cache/retag/benchmark";

  @Option(
      names = "--jar",
      paramLabel = "FILE",
      description = "The retag jar to run, instead of the one built from this checkout.",
      showDefaultValue = Visibility.NEVER)
  Path jar = Path.of("bootstrap/target/retag.jar");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true)
  boolean help;

  boolean isIncremental() {
    return settings.stream().anyMatch(setting -> setting.contains(".incremental."));
  }

  SampleDataSpec toSampleSpec() {
    return new SampleDataSpec(userCount, Scenario.FIRST.getAsOf(), 1, eventsPerUser, keys);
  }
}
