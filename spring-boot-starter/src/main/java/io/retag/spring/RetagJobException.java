package io.retag.spring;

import io.retag.application.settings.Secrets;

/** A launched job did not succeed. It has no cause, whose message could contain a credential. */
public final class RetagJobException extends RuntimeException {
  RetagJobException(String message) {
    super(Secrets.redact(message));
  }
}
