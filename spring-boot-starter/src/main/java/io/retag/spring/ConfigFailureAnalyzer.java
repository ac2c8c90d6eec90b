package io.retag.spring;

import io.retag.application.settings.Secrets;
import io.retag.domain.mistake.Mistakes;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports an invalid file with retag's message, and without a stack trace. */
final class ConfigFailureAnalyzer extends AbstractFailureAnalyzer<Mistakes> {
  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, Mistakes cause) {
    return new FailureAnalysis(
        Secrets.redact(String.valueOf(cause.getMessage())),
        "Correct the file that retag.config names.",
        cause);
  }
}
