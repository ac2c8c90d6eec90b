package io.retag.wiring;

import io.retag.application.JobContext;
import io.retag.application.port.CancelledException;
import io.retag.application.port.Failure;
import io.retag.application.port.RunRepository;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.Settings;
import io.retag.config.ConfigFile;
import io.retag.config.ConfigSource;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.shard.RunPhase;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job of a long-lived process, which reads its file again for each trigger. */
public final class HostedJob implements Refresh, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HostedJob.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  private final ConfigSource source;
  private final Settings initialSettings;
  private final Function<Settings, SpringJobContext> contextFactory;

  /** Held for a whole call, and to replace {@code context}. */
  private final ReentrantLock callLock = new ReentrantLock(true);

  private final Set<Thread> callers = ConcurrentHashMap.newKeySet();
  private volatile SpringJobContext context;
  private volatile boolean closed;
  private byte[] polledContent = new byte[0];

  HostedJob(
      ConfigSource source, Settings settings, Function<Settings, SpringJobContext> contextFactory) {
    this.source = source;
    this.initialSettings = settings;
    this.contextFactory = contextFactory;
    this.context = contextFactory.apply(settings);
  }

  /** Returns the settings of the start. The job's name and its handler's never change. */
  public Settings getInitialSettings() {
    return initialSettings;
  }

  public String getName() {
    return initialSettings.job().job();
  }

  @Override
  public RunReport run(RunRequest request, RunListener listener) throws InterruptedException {
    callers.add(Thread.currentThread());
    try {
      callLock.lockInterruptibly();
      try {
        if (closed) {
          throw new InterruptedException("the process is shutting down");
        } else if (!request.has(RunRequest.Option.JOIN_ONLY)) {
          Settings settings = loadSettings();
          if (hasCurrentRules(settings) || !continuesCurrentRun(request)) {
            replaceContext(settings);
          }
        }
        return context.getRefresh().run(request, listener);
      } finally {
        callLock.unlock();
      }
    } catch (CancelledException _) {
      var _ = Thread.interrupted();
      throw new InterruptedException("the run was stopped");
    } finally {
      callers.remove(Thread.currentThread());
    }
  }

  private Settings loadSettings() {
    Settings settings = ConfigFile.load(source);
    if (!settings.job().job().equals(getName())
        || !settings.handlerName().equals(initialSettings.handlerName())) {
      throw new Mistakes(
          source.location(),
          "job or xxl.job.handler has changed since the start. Restart the process, or restore job=%s and handler=%s."
              .formatted(getName(), initialSettings.handlerName()));
    }
    return settings;
  }

  private boolean hasCurrentRules(Settings settings) {
    return settings
        .job()
        .computeFingerprint()
        .equals(context.getSettings().job().computeFingerprint());
  }

  /** A run under way keeps its rules, also when a trigger is repeated. */
  private boolean continuesCurrentRun(RunRequest request) {
    try {
      return findRunUnderWay()
          .filter(run ->
              run.equals(
                  new RunId(
                      getName(),
                      context.getCalendar().resolveAsOf(request.asOf()),
                      request.label())))
          .isPresent();
    } catch (Failure | Mistakes e) {
      LOG.debug("The former connection settings no longer work", e);
      return false;
    }
  }

  /** Unlike {@link #unfinished}, also finds a paused run. */
  private Optional<RunId> findRunUnderWay() {
    return context
        .getBean(RunRepository.class)
        .findLatest(getName())
        .filter(run ->
            !run.state().ended()
                && run.phase() != RunPhase.ROLLBACK
                && run.manifest()
                    .fingerprint()
                    .equals(context.getSettings().job().computeFingerprint()))
        .map(Run::id);
  }

  private void replaceContext(Settings settings) {
    JobContext former = context;
    context = contextFactory.apply(settings);
    former.close();
  }

  /**
   * Also adopts an edited file, so that this process can join a run whose trigger went elsewhere.
   */
  @Override
  public Optional<RunId> unfinished() {
    JobContext polled = context;
    Optional<RunId> run;
    try {
      run = polled.getRefresh().unfinished();
    } catch (RuntimeException e) {
      if (polled.equals(context)) {
        throw e;
      }
      return Optional.empty(); // A trigger closed the polled context.
    }
    if (run.isEmpty() && callLock.tryLock()) {
      try {
        reloadIfEdited();
      } finally {
        callLock.unlock();
      }
    }
    return run;
  }

  private void reloadIfEdited() {
    try {
      byte[] content = source.readBytes();
      if (!closed && !Arrays.equals(content, polledContent) && findRunUnderWay().isEmpty()) {
        polledContent = content;
        Settings settings = loadSettings();
        if (!hasCurrentRules(settings)) {
          replaceContext(settings);
        }
      }
    } catch (Mistakes e) {
      LOG.debug("The edited file is invalid, which the next trigger will report", e);
    }
  }

  /** Stops the calls in progress, which release their leases, and closes the connections. */
  @Override
  public void close() {
    closed = true;
    callers.forEach(Thread::interrupt);
    try {
      if (callLock.tryLock(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        callLock.unlock();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    context.close();
  }
}
