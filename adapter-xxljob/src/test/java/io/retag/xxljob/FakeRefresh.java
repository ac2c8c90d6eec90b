package io.retag.xxljob;

import static java.util.Objects.requireNonNull;

import io.retag.application.run.Refresh;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.application.run.RunRequest;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Each call of {@code run} blocks until the test enqueues an action, or until interrupted. */
public final class FakeRefresh implements Refresh {
  public static final LocalDate TODAY = LocalDate.of(2025, 6, 1);

  public interface Action {
    RunReport handleCall(Call call);
  }

  public record Call(
      RunId runId, RunRequest request, RunListener listener, CountDownLatch interruptLatch) {
    public RunReport createReport(RunState state) {
      return createReport(state, new Counts(10, 3, 0), "");
    }

    public RunReport createReport(RunState state, Counts counts, String error) {
      return new RunReport(
          runId, state, counts, ReadCounts.NONE, false, error, Duration.ofSeconds(1));
    }

    public boolean awaitInterrupt() throws InterruptedException {
      return interruptLatch.await(10, TimeUnit.SECONDS);
    }
  }

  private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private final BlockingQueue<Action> actions = new LinkedBlockingQueue<>();
  private volatile Supplier<Optional<RunId>> unfinishedRun = Optional::empty;

  public void enqueueAction(Action action) {
    actions.add(action);
  }

  public void enqueueResult(RunState state) {
    actions.add(call -> call.createReport(state));
  }

  public void setUnfinishedRun(Supplier<Optional<RunId>> unfinishedRun) {
    this.unfinishedRun = unfinishedRun;
  }

  public Call awaitCall() throws InterruptedException {
    return requireNonNull(calls.poll(10, TimeUnit.SECONDS), "run was not called within 10 s");
  }

  /** Returns the number of calls that {@link #awaitCall} has not consumed. */
  public int getPendingCallCount() {
    return calls.size();
  }

  @Override
  public RunReport run(RunRequest request, RunListener listener) throws InterruptedException {
    RunId runId =
        new RunId("tags", Objects.requireNonNullElse(request.asOf(), TODAY), request.label());
    Call call = new Call(runId, request, listener, new CountDownLatch(1));
    listener.joined(runId);
    calls.add(call);
    try {
      return actions.take().handleCall(call);
    } catch (InterruptedException e) {
      call.interruptLatch().countDown();
      throw e;
    }
  }

  @Override
  public Optional<RunId> unfinished() {
    return unfinishedRun.get();
  }
}
