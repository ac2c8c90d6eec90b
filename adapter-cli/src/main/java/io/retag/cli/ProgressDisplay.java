package io.retag.cli;

import io.retag.application.run.Progress;
import io.retag.application.run.RunListener;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Displays run progress: a bar on a terminal, otherwise a periodic line. */
interface ProgressDisplay extends RunListener, AutoCloseable {
  static ProgressDisplay create(PrintWriter err) {
    return Terminal.isAttached() ? new Bar(err) : new Lines(err);
  }

  @Override
  default void close() {}

  final class Lines implements ProgressDisplay {
    private static final long PRINT_INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

    private final PrintWriter err;
    private long printedAt = System.nanoTime();

    private Lines(PrintWriter err) {
      this.err = err;
    }

    @Override
    public synchronized void progressed(Progress progress) {
      if (System.nanoTime() - printedAt >= PRINT_INTERVAL_NANOS) {
        printedAt = System.nanoTime();
        err.println(progress);
      }
    }
  }

  final class Bar implements ProgressDisplay {
    private final PrintWriter err;
    private @Nullable ProgressBar bar;
    private volatile Optional<Duration> remainingTime = Optional.empty();

    private Bar(PrintWriter err) {
      this.err = err;
    }

    @Override
    public synchronized void progressed(Progress progress) {
      if (bar != null && !bar.getTaskName().equals(progress.phase())) {
        close();
      }
      if (bar == null) {
        bar =
            new ProgressBarBuilder()
                .setTaskName(progress.phase())
                .setConsumer(new ProgressBarRenderer(err))
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(250)
                .continuousUpdate()
                .setEtaFunction(_ -> remainingTime)
                .setInitialMax(Math.max(1, progress.plannedUsers()))
                .build();
      }
      boolean done = progress.shardsDone() == progress.shards();
      remainingTime = progress.timeLeft();
      if (!progress.countsUsers()) {
        bar.maxHint(Math.max(1, progress.shards()))
            .stepTo(progress.shardsDone())
            .setExtraMessage(progress.waitingFor().isEmpty() ? "shards" : "waiting");
        return;
      }
      bar.maxHint(Math.max(1, done ? progress.counts().users() : progress.plannedUsers()))
          .stepTo(progress.counts().users())
          .setExtraMessage(
              progress.waitingFor().isEmpty()
                  ? String.format(Locale.ROOT, "%,.0f users/s", progress.usersPerSecond())
                  : "waiting");
    }

    @Override
    public synchronized void close() {
      if (bar != null) {
        bar.close();
        bar = null;
      }
    }
  }
}
