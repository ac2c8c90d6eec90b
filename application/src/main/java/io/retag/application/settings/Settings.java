package io.retag.application.settings;

import io.retag.domain.rules.JobDefinition;
import java.util.Map;

/** A configuration file, read and found free of mistakes. */
public record Settings(
    JobDefinition job,
    Map<String, String> tagDescriptions,
    Map<String, DatabaseSettings> databases,
    RunSettings run,
    String handlerName,
    ExecutorSettings executor,
    ConfigLocations locations) {
  public static final String DEFAULT_HANDLER_NAME = "userTagRefreshJob";
}
