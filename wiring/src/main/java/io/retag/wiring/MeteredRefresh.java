package io.retag.wiring;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.retag.application.run.Progress;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.domain.key.KeyRange;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decorates a {@link Refresh} with metrics. */
public final class MeteredRefresh implements Refresh {
  private static final Progress NO_PROGRESS = new Progress("", Counts.NONE, 0, 0, 0, 0, "");
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(5);
  private static final String STOPPED = "stopped";
  private static final String ERROR = "error";

  private final Refresh refresh;
  private final MeterRegistry registry;

  /** Not Tags, whose overloads older versions of Micrometer lack. */
  private final Iterable<Tag> tags;

  private final Timer shardTimer;
  private final AtomicInteger activeCallCount = new AtomicInteger();
  private final AtomicLong succeededAsOf = new AtomicLong();
  private volatile Progress progress = NO_PROGRESS;
  private volatile Counts counts = Counts.NONE;
  private volatile ReadCounts readCounts = ReadCounts.NONE;
  private volatile boolean pollFailed;
  private volatile OptionalLong pollStartNanos = OptionalLong.empty();

  /** The meters have the tag {@code retag_job} if there are several jobs. */
  public static MeteredRefresh of(HostedJob job, HostedJobs jobs, MeterRegistry registry) {
    return new MeteredRefresh(
        job, registry, jobs.jobs().size() > 1 ? Tags.of("retag_job", job.getName()) : Tags.empty());
  }

  public MeteredRefresh(Refresh refresh, MeterRegistry registry, Tags tags) {
    this.tags = tags;
    this.refresh = refresh;
    this.registry = registry;
    shardTimer =
        Timer.builder("retag.shard")
            .tags(tags)
            .description("Shards that this executor finished")
            .register(registry);
    registerGauge(
        "succeeded.as.of.seconds",
        "00:00 UTC of the newest as-of date seen to succeed",
        succeededAsOf::get);
    registerGauge(
        "database.up", "1 when the latest database poll succeeded", () -> isDatabaseUp() ? 1 : 0);
    registerGauge("working", "1 while in a run", () -> Math.min(1, activeCallCount.get()));
    registerGauge("waiting", "1 while throttled", () -> progress.waitingFor().isEmpty() ? 0 : 1);
    registerGauge("run.users", "Users processed in the whole run", () -> counts.users());
    registerGauge("run.changed.users", "Rows written in the whole run", () -> counts.changed());
    registerGauge("run.rejected.users", "Users rejected in the whole run", () -> counts.rejected());
    registerGauge(
        "run.planned.users", "The plan's estimated user count", () -> progress.plannedUsers());
    registerGauge(
        "run.source.rows",
        "Rows that the last run read from the sources",
        () -> readCounts.sourceRowCount());
    registerGauge(
        "run.cache.rows",
        "Rows that the last run read from the event cache",
        () -> readCounts.cacheRowCount());
    registerGauge(
        "run.stale.blocks",
        "Cache blocks that the last run found changed after lookback_days",
        () -> readCounts.staleBlockCount());
    registerGauge("run.shards", "Shards of the current phase", () -> progress.shards());
    registerGauge(
        "run.done.shards", "Shards completed in the current phase", () -> progress.shardsDone());
    // A counter that first appears at 1 shows no increase.
    Stream.concat(
            Stream.of(RunState.values()).filter(state -> state != RunState.RUNNING),
            Stream.of(STOPPED, ERROR))
        .forEach(outcome -> getRunCounter(outcome.toString()));
  }

  private Counter getRunCounter(String outcome) {
    return Counter.builder("retag.runs").tags(tags).tag("outcome", outcome).register(registry);
  }

  private void registerGauge(String name, String description, Supplier<Number> value) {
    Gauge.builder("retag." + name, value).tags(tags).description(description).register(registry);
  }

  /** A poll blocks during a database outage, so exceeding POLL_TIMEOUT counts as a failure. */
  public boolean isDatabaseUp() {
    long now = getMonotonicNanos();
    return !pollFailed && now - pollStartNanos.orElse(now) < POLL_TIMEOUT.toNanos();
  }

  private long getMonotonicNanos() {
    return registry.config().clock().monotonicTime();
  }

  @Override
  public RunReport run(RunRequest request, RunListener listener) throws InterruptedException {
    String outcome = ERROR;
    activeCallCount.incrementAndGet();
    try {
      RunReport report = refresh.run(request, new MeteredListener(listener));
      outcome = report.state().toString();
      if (!report.alreadyEnded()) {
        counts = report.counts();
        readCounts = report.readCounts();
      }
      if (report.succeeded()) {
        long asOf = report.id().asOf().atStartOfDay().toEpochSecond(ZoneOffset.UTC);
        succeededAsOf.accumulateAndGet(asOf, Math::max);
      }
      return report;
    } catch (InterruptedException e) {
      outcome = STOPPED;
      throw e;
    } finally {
      progress = NO_PROGRESS;
      activeCallCount.decrementAndGet();
      getRunCounter(outcome).increment();
    }
  }

  @Override
  public Optional<RunId> unfinished() {
    pollStartNanos = OptionalLong.of(getMonotonicNanos());
    try {
      Optional<RunId> run = refresh.unfinished();
      pollFailed = false;
      return run;
    } catch (RuntimeException e) {
      pollFailed = true;
      throw e;
    } finally {
      pollStartNanos = OptionalLong.empty();
    }
  }

  private final class MeteredListener implements RunListener {
    private final RunListener listener;

    MeteredListener(RunListener listener) {
      this.listener = listener;
    }

    @Override
    public void joined(RunId run) {
      pollFailed = false;
      listener.joined(run);
    }

    @Override
    public void shardFinished(int shardNumber, KeyRange range, Counts counts, Duration elapsed) {
      shardTimer.record(elapsed);
      listener.shardFinished(shardNumber, range, counts, elapsed);
    }

    @Override
    public void progressed(Progress update) {
      progress = update;
      counts = update.counts();
      listener.progressed(update);
    }

    @Override
    public void noted(String message) {
      listener.noted(message);
    }
  }
}
