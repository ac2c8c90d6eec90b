package io.retag.domain.run;

import java.util.Locale;

public enum RunState {
  RUNNING,
  PAUSED,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  SUPERSEDED,
  ROLLED_BACK;

  public boolean ended() {
    return this != RUNNING && this != PAUSED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
