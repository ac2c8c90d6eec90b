package io.retag.benchmarks;

import io.retag.benchmarks.BenchmarkOptions.Scenario;
import io.retag.benchmarks.baseline.Baseline;
import io.retag.domain.mistake.Mistakes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** retag or a baseline, identified by its {@code --contenders} value and run as child processes. */
final class BenchmarkSubject {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private static final String GC_OPTION = "-XX:+UseSerialGC";
  private static final String HEADER_OPTION = "-XX:+UseCompactObjectHeaders";

  private final String name;
  private final @Nullable Baseline baseline;
  private final int numericSuffix;
  private final BenchmarkOptions options;
  private final BenchmarkServer server;
  private final Path outputDirectory;

  BenchmarkSubject(
      String name, BenchmarkOptions options, BenchmarkServer server, Path outputDirectory) {
    String kind = name.split(":", 2)[0].toUpperCase(Locale.ROOT).replace('-', '_');
    this.baseline =
        Stream.of(Baseline.values()).filter(p -> p.name().equals(kind)).findFirst().orElse(null);
    if ((baseline == null && !kind.equals("RETAG")) || !name.matches("[^:]+(:[1-9]\\d{0,8})?")) {
      throw new Mistakes(
          "\"" + name + "\" is not a valid --contenders value. --help lists the values.");
    }
    if (baseline != null && options.rules == RuleSet.WIDE) {
      throw new Mistakes(name + " supports only the reference rules. Add --contenders retag.");
    }
    this.name = name;
    this.numericSuffix = name.contains(":") ? Integer.parseInt(name.split(":")[1]) : 0;
    if (baseline == null && options.parallelism % getProcessCount() != 0) {
      throw new Mistakes(
          name + " needs a --parallelism that is a multiple of " + getProcessCount() + ".");
    }
    this.options = options;
    this.server = server;
    this.outputDirectory = outputDirectory;
  }

  String getName() {
    return name;
  }

  boolean isRetag() {
    return baseline == null;
  }

  /** Runs retag's first night with {@code --force}, which takes over any stored tags. */
  void forceFirstRun() throws IOException, InterruptedException {
    forceRun(options.rules.toYaml(), "--as-of=" + Scenario.FIRST.getAsOf());
  }

  /** Runs retag untimed, so that later runs of {@code rules} own their tags and have a baseline. */
  void forceRun(String rules, String... arguments) throws IOException, InterruptedException {
    List<String> command =
        buildCommand(
            rules, Stream.concat(Stream.of("run", "--force"), Stream.of(arguments)).toList());
    launchProcesses(List.of(command), Duration.ofDays(1));
  }

  boolean writesTags() {
    return baseline != Baseline.FLOOR;
  }

  /** Runs {@code scenario} and returns the resource usage of the subject's processes. */
  ProcessRunner.ResourceUsage run(Scenario scenario, Duration timeout)
      throws IOException, InterruptedException {
    String asOf = scenario.getAsOf().toString();
    if (baseline == null) {
      List<String> retag = buildCommand(options.rules.toYaml(), List.of("run", "--as-of", asOf));
      return launchProcesses(
          IntStream.range(0, getProcessCount())
              .mapToObj(processIndex -> addHeapOption(retag, processIndex))
              .toList(),
          timeout);
    }
    return launchProcesses(
        List.of(
            List.of(
                JAVA,
                GC_OPTION,
                HEADER_OPTION,
                "-cp",
                System.getProperty("java.class.path"),
                Baseline.class.getName(),
                baseline.name(),
                server.getUrl(),
                asOf,
                "" + options.parallelism,
                "" + numericSuffix,
                options.toSampleSpec().getKeyType().name())),
        timeout);
  }

  private int getProcessCount() {
    return Math.max(1, numericSuffix);
  }

  private List<String> addHeapOption(List<String> baseCommand, int processIndex) {
    List<String> command = new ArrayList<>(baseCommand);
    if (!options.heapSizes.isEmpty()) {
      command.add(1, "-Xmx" + options.heapSizes.get(processIndex % options.heapSizes.size()));
    }
    return command;
  }

  /**
   * Writes {@code rules} to a configuration file and returns the retag command line that uses it.
   */
  List<String> buildCommand(String rules, List<String> arguments) throws IOException {
    Path config = Files.writeString(outputDirectory.resolve("retag.yml"), rules);
    List<String> command = new ArrayList<>(List.of(JAVA, GC_OPTION));
    Path aotCache = options.jar.resolveSibling("retag.aot");
    // As the launcher does. Release 0.1.0 has neither file.
    if (Files.exists(aotCache)) {
      command.addAll(
          List.of("@" + aotCache.resolveSibling("retag.options"), "-XX:AOTCache=" + aotCache));
      if (!Set.of("run", "verify", "preview").contains(arguments.getFirst())) {
        command.add("-XX:TieredStopAtLevel=1");
      }
    }
    command.addAll(options.jvmOptions);
    command.addAll(List.of("-jar", options.jar.toString()));
    command.addAll(arguments);
    command.addAll(List.of("-c", config.toString()));
    command.addAll(List.of("--set", "run.workers=" + options.parallelism / getProcessCount()));
    options.settings.forEach(setting -> command.addAll(List.of("--set", setting)));
    return command;
  }

  private ProcessRunner.ResourceUsage launchProcesses(List<List<String>> commands, Duration timeout)
      throws IOException, InterruptedException {
    return ProcessRunner.run(
        commands,
        Map.of("RETAG_DB_URL", server.getUrl()),
        outputDirectory.resolve(name.replace(':', '-')),
        timeout);
  }
}
