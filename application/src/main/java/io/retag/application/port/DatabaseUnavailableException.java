package io.retag.application.port;

/**
 * A database was unreachable for longer than {@code run.outage_seconds}, or no longer accepts the
 * login. The run can be resumed.
 */
public final class DatabaseUnavailableException extends Failure {
  public DatabaseUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public boolean isRetryable() {
    return false;
  }
}
