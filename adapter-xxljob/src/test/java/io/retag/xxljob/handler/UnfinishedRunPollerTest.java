package io.retag.xxljob.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.after;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

import io.retag.application.port.Failure;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunRequest;
import io.retag.application.run.RunRequest.Option;
import io.retag.domain.run.RunId;
import io.retag.xxljob.FakeRefresh;
import io.retag.xxljob.FakeRefresh.Call;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UnfinishedRunPollerTest {
  private static final RunId RUN_ID = new RunId("tags", FakeRefresh.TODAY, "fix");
  private static final JobParameter PARAMETER = new JobParameter(null, "fix", false, false);

  private final FakeRefresh refresh = new FakeRefresh();
  private final Refresh refreshSpy = mock(Refresh.class, delegatesTo(refresh));
  private final UnfinishedRunPoller poller =
      new UnfinishedRunPoller(refreshSpy, Duration.ofMillis(5));

  @BeforeEach
  void setUnfinishedRun() {
    refresh.setUnfinishedRun(() -> Optional.of(RUN_ID));
  }

  @AfterEach
  void stopPoller() {
    poller.stop();
  }

  @Test
  void joinsWithoutCreatingOrRetryingRun() throws InterruptedException {
    poller.start();

    assertThat(refresh.awaitCall().request())
        .isEqualTo(
            new RunRequest(
                RUN_ID.asOf(), "fix", 0, 1, Set.of(Option.JOIN_ONLY, Option.LEAVE_WHEN_PAUSED)));
  }

  @Test
  void suspendsWhileTriggerIsActive() throws InterruptedException {
    poller.start();
    Call firstCall = refresh.awaitCall();

    poller.beginTrigger();
    assertThat(firstCall.awaitInterrupt()).isTrue();
    verify(refreshSpy, after(100).times(1)).unfinished();

    poller.endTrigger(PARAMETER, null, false);
    assertThat(refresh.awaitCall().runId()).isEqualTo(RUN_ID);
  }

  @Test
  void skipsInterruptedRunUntilNextTrigger() throws InterruptedException {
    poller.beginTrigger();
    poller.endTrigger(PARAMETER, RUN_ID, true);
    poller.start();
    assertPollsWithoutJoining();

    poller.beginTrigger();
    poller.endTrigger(PARAMETER, RUN_ID, false);
    assertThat(refresh.awaitCall().runId()).isEqualTo(RUN_ID);
  }

  @Test
  void skipsRunWhoseTriggerWasInterruptedDuringPlanning() {
    refresh.setUnfinishedRun(Optional::empty);
    poller.beginTrigger();
    poller.endTrigger(PARAMETER, null, true);
    poller.start();
    assertPollsWithoutJoining();

    refresh.setUnfinishedRun(() -> Optional.of(RUN_ID));
    assertPollsWithoutJoining();
  }

  @Test
  void skipsRunKilledBeforeJoining() {
    poller.handleKill();
    poller.start();

    assertPollsWithoutJoining();
  }

  @Test
  void killExcludesOnlyCurrentRun() throws InterruptedException {
    poller.start();
    Call call = refresh.awaitCall();

    poller.handleKill();
    assertThat(call.awaitInterrupt()).isTrue();
    assertPollsWithoutJoining();

    RunId nextRunId = new RunId("tags", RUN_ID.asOf().plusDays(1), "");
    refresh.setUnfinishedRun(() -> Optional.of(nextRunId));
    assertThat(refresh.awaitCall().runId()).isEqualTo(nextRunId);
  }

  @Test
  void retriesAfterFailure() throws InterruptedException {
    refresh.enqueueAction(_ -> {
      throw new Failure("the database is unreachable");
    });
    poller.start();

    refresh.awaitCall();
    assertThat(refresh.awaitCall().runId()).isEqualTo(RUN_ID);
  }

  private void assertPollsWithoutJoining() {
    clearInvocations(refreshSpy);
    verify(refreshSpy, timeout(10_000).atLeast(4)).unfinished();
    assertThat(refresh.getPendingCallCount()).isZero();
  }
}
