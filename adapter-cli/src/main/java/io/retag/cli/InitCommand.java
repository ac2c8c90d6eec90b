package io.retag.cli;

import io.retag.application.init.InferredConfig;
import io.retag.application.settings.DatabaseSettings;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.Templates;
import io.retag.domain.mistake.Mistakes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Reads a schema's catalog and small samples, and writes a starter configuration. It overwrites nothing.",
    footer = "%nExample:%n  retag init --url jdbc:mysql://localhost/shop --user retag --password")
final class InitCommand extends ConfigCommand {
  private static final Set<String> OVERRIDABLE_KEYS = Set.of("job", "time_zone");

  @Option(names = "--url", paramLabel = "URL", description = "Default: RETAG_DB_URL.")
  @Nullable String url;

  @Option(names = "--user", paramLabel = "NAME", description = "Default: RETAG_DB_USER, or root.")
  @Nullable String user;

  @Option(
      names = "--password",
      paramLabel = "TEXT",
      arity = "0..1",
      interactive = true,
      description =
          "Prompts if no value is given. It is never written. Default: RETAG_DB_PASSWORD.")
  @Nullable String password;

  @Override
  public Integer call() {
    DatabaseSettings database = DatabaseCredentials.of(url, user, password);
    if (Files.exists(config, LinkOption.NOFOLLOW_LINKS)) {
      throw new Mistakes(
          config + " exists, and init overwrites nothing. Specify a new file with -c.");
    } else if (database.url().isEmpty()) {
      throw new Mistakes(
          "init needs a database. Pass --url jdbc:mysql://HOST:PORT/SCHEMA, or set "
              + DatabaseCredentials.URL
              + ".");
    } else if (!OVERRIDABLE_KEYS.containsAll(overrides.keySet())) {
      throw new Mistakes(
          "init can --set only job and time_zone. Change other keys in the file that it writes.");
    }
    InferredConfig inferred = cli.getContextFactory().inferConfig(database);
    try {
      Files.writeString(
          config,
          Templates.renderYaml("starter.yml", buildModel(inferred, database)),
          StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw AtomicFileWriter.createWriteFailure(config, e);
    }
    List<String> sources = inferred.sources().stream().map(InferredConfig.Events::name).toList();
    List<String> variables = new ArrayList<>();
    if (!DatabaseCredentials.isCredentialFree(database.url())) {
      variables.add(DatabaseCredentials.URL);
    }
    if (!database.password().isEmpty()) {
      variables.add(DatabaseCredentials.PASSWORD);
    }
    String createTable = inferred.target().createTable();
    printResult(
        JsonDocument.of("config", config.toString())
            .with("target", inferred.target().table())
            .with(
                "population",
                inferred.target().acceptsUsers() ? inferred.population().table() : null)
            .with("create_table", createTable.isEmpty() ? null : createTable)
            .with("sources", sources)
            .with("variables", variables),
        () -> {
          printLine(
              "Wrote %s. The users are in %s, the target is %s.%s, and the sources are: %s."
                  .formatted(
                      config,
                      inferred.target().acceptsUsers()
                          ? inferred.population().table()
                          : inferred.target().table(),
                      inferred.target().table(),
                      inferred.target().column(),
                      sources.isEmpty() ? "none yet" : String.join(", ", sources)));
          variables.forEach(variable ->
              printLine("It reads " + variable + " from the environment, so set that."));
          if (!createTable.isEmpty()) {
            printLine("The target does not exist yet. Create it:");
            printLine("  " + createTable);
          }
          printLine("Review the file, whose comments list other candidates, then try:");
          Stream.of("check", "preview")
              .forEach(command ->
                  printLine(
                      "  "
                          + ShellCommandFormatter.formatCommand(command, "-c", config.toString())));
        });
    return Cli.SUCCESS;
  }

  private Map<String, Object> buildModel(InferredConfig inferred, DatabaseSettings database) {
    Map<String, Object> model = new HashMap<>();
    model.put("job", overrides.getOrDefault("job", "user_tags"));
    model.put("zone", overrides.getOrDefault("time_zone", inferTimeZone(inferred.offset())));
    model.put(
        "url",
        !DatabaseCredentials.isCredentialFree(database.url())
            ? "${" + DatabaseCredentials.URL + "}"
            : url != null
                ? database.url()
                : "${" + DatabaseCredentials.URL + ":" + database.url() + "}");
    model.put("user", user != null ? user : "${RETAG_DB_USER:" + database.user() + "}");
    model.putAll(StarterModel.build(inferred));
    return model;
  }

  /**
   * Prefers the system zone, which has DST rules, if its current offset equals {@code
   * serverOffset}.
   */
  private static String inferTimeZone(ZoneOffset serverOffset) {
    ZoneId local = ZoneId.systemDefault();
    return local.getRules().getOffset(Instant.now()).equals(serverOffset)
        ? local.getId()
        : serverOffset.equals(ZoneOffset.UTC) ? "UTC" : serverOffset.getId();
  }
}
