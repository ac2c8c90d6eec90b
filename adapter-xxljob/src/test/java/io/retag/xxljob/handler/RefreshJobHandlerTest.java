package io.retag.xxljob.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;

import com.xxl.job.core.context.XxlJobContext;
import com.xxl.job.core.context.XxlJobHelper;
import io.retag.application.port.Failure;
import io.retag.application.run.Refresh;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunReport;
import io.retag.domain.run.ReadCounts;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls the handler as a host application's executor does. */
class RefreshJobHandlerTest {
  private static final RunId RUN_ID = new RunId("tags", LocalDate.of(2025, 6, 1), "");

  private final Refresh refresh = mock();
  private final RefreshJobHandler handler = new RefreshJobHandler("tagJob", refresh);
  @TempDir Path logDirectory;

  @AfterEach
  void clearContext() {
    XxlJobContext.setXxlJobContext(null);
  }

  @ParameterizedTest
  @EnumSource
  void succeedsOnlyIfRunSucceeded(RunState state) throws InterruptedException {
    when(refresh.run(any(), any())).thenReturn(createReport(state, ""));

    XxlJobContext context = executeTrigger("", "1.log");

    assertThat(context.getHandleCode()).isEqualTo(state == RunState.SUCCEEDED ? 200 : 500);
    assertThat(context.getHandleMsg()).contains(state.toString());
  }

  @Test
  void reportsExceptionsAsFailures() throws InterruptedException {
    when(refresh.run(any(), any()))
        .thenThrow(new Failure("orders is empty"), new IllegalStateException("invalid state"));

    assertThat(executeTrigger("", "1.log"))
        .returns(500, XxlJobContext::getHandleCode)
        .returns("orders is empty", XxlJobContext::getHandleMsg);
    XxlJobContext context = executeTrigger("", "2.log");
    assertThat(context.getHandleCode()).isEqualTo(500);
    assertThat(context.getHandleMsg()).contains("IllegalStateException: invalid state");
  }

  @Test
  void rejectsInvalidParameterBeforeRun() {
    XxlJobContext context = executeTrigger("<i>x</i>", "1.log");

    assertThat(context.getHandleCode()).isEqualTo(500);
    assertThat(context.getHandleMsg()).contains("Invalid job parameter", "＜i>x＜/i>");
    assertThat(logDirectory.resolve("1.log")).content().contains("＜i>x").doesNotContain("<");
    verifyNoInteractions(refresh);
  }

  @Test
  void sanitizesUserDataInResultAndLog() throws InterruptedException {
    when(refresh.run(any(), any()))
        .thenReturn(createReport(RunState.FAILED, "<i>{}</i><br>###TAG_BOLD###"));

    assertThat(executeTrigger("", "1.log").getHandleMsg())
        .endsWith("<br>＜i>{}＜/i>＜br>### TAG_BOLD###");
    assertThat(logDirectory.resolve("1.log"))
        .content()
        .contains("＜i>{}＜/i>")
        .doesNotContain("<", "###TAG_");
  }

  @Test
  void preservesTimeoutCode() throws InterruptedException {
    when(refresh.run(any(), any()))
        .thenAnswer(_ -> {
          XxlJobHelper.handleTimeout("timeout");
          throw new InterruptedException();
        });

    assertThat(executeTrigger("", "1.log").getHandleCode()).isEqualTo(502);
  }

  @Test
  void pooledThreadLogsToCurrentTrigger() throws InterruptedException {
    try (var pool = Executors.newSingleThreadExecutor()) {
      when(refresh.run(any(), any()))
          .thenAnswer(invocation -> {
            RunListener listener = invocation.getArgument(1);
            CompletableFuture.runAsync(() -> listener.noted("pool message"), pool).join();
            return createReport(RunState.SUCCEEDED, "");
          });

      for (String fileName : List.of("1.log", "2.log")) {
        executeTrigger("", fileName);
        assertThat(logDirectory.resolve(fileName)).content().containsOnlyOnce("pool message");
      }
    }
  }

  @Test
  void succeedsWhenLogIsUnwritable() throws IOException, InterruptedException {
    Files.createFile(logDirectory.resolve("file"));
    when(refresh.run(any(), any())).thenReturn(createReport(RunState.SUCCEEDED, ""));

    assertThat(executeTrigger("", "file/1.log").getHandleCode()).isEqualTo(200);
  }

  @Test
  void closeInterruptsActiveTriggerAndWaitsForIt() throws InterruptedException {
    when(refresh.run(any(), any()))
        .thenAnswer(_ -> {
          new CountDownLatch(1).await();
          return null;
        });
    Thread.ofPlatform().start(() -> executeTrigger("", "1.log"));
    verify(refresh, timeout(10_000)).run(any(), any());

    handler.close();

    assertThat(logDirectory.resolve("1.log")).content().contains("shards are released");
  }

  private XxlJobContext executeTrigger(String parameter, String logFileName) {
    String logFile = logDirectory.resolve(logFileName).toString();
    var context = new XxlJobContext(1, parameter, 1, 0, logFile, 0, 1);
    XxlJobContext.setXxlJobContext(context);
    handler.execute();
    return context;
  }

  private static RunReport createReport(RunState state, String error) {
    return new RunReport(RUN_ID, state, Counts.NONE, ReadCounts.NONE, false, error, Duration.ZERO);
  }
}
