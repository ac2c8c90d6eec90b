package io.retag.application.settings;

/**
 * The {@code xxl.job.*} and {@code metrics.*} keys. Text that is not set is empty.
 *
 * @param bind the interface to listen on; empty for all
 * @param metricsPort 0 when metrics are off
 */
public record ExecutorSettings(
    String adminAddresses,
    String accessToken,
    String appName,
    String address,
    String ip,
    int port,
    String bind,
    String logPath,
    int logRetentionDays,
    int metricsPort,
    String metricsBind) {

  public static final ExecutorSettings DEFAULTS =
      new ExecutorSettings("", "", "retag", "", "", 9999, "", "logs", 30, 0, "127.0.0.1");

  /** Leaves the token out. */
  @Override
  public String toString() {
    return appName + ":" + port;
  }
}
