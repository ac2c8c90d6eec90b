package io.retag.xxljob.standalone;

import static io.retag.xxljob.FakeAdminServer.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import io.retag.application.run.Progress;
import io.retag.application.run.RunRequest;
import io.retag.application.run.RunRequest.Option;
import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.Settings;
import io.retag.domain.key.KeyRange;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.xxljob.FakeAdminServer;
import io.retag.xxljob.FakeAdminServer.CallbackResult;
import io.retag.xxljob.FakeAdminServer.Response;
import io.retag.xxljob.FakeAdminServer.Trigger;
import io.retag.xxljob.FakeAdminServer.Version;
import io.retag.xxljob.FakeRefresh;
import io.retag.xxljob.FakeRefresh.Call;
import io.retag.xxljob.handler.RefreshJobHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Version.class)
class XxlExecutorTest {
  private final FakeRefresh refresh = new FakeRefresh();
  private final FakeAdminServer admin;
  private final int port = FakeAdminServer.findFreePort();
  private final String executorUrl = "http://127.0.0.1:" + port + "/";
  private final Version otherVersion;

  @TempDir Path logDirectory;
  private Path spoolDirectory;
  private XxlExecutor executor;
  private Thread serverThread;

  XxlExecutorTest(Version version) {
    admin = new FakeAdminServer(version);
    otherVersion = version == Version.V3_5 ? Version.V2_4 : Version.V3_5;
  }

  @BeforeEach
  void setUp() {
    spoolDirectory = logDirectory.resolve("callbacks/" + port);
    startExecutor(admin.getUrl());
  }

  @AfterEach
  void tearDown() throws InterruptedException {
    stopExecutor();
    admin.close();
    assertThat(admin.getCallbacks()).extracting(CallbackResult::logId).doesNotHaveDuplicates();
  }

  @Test
  void registersAndRespondsToBeat() {
    assertThat(admin.getExecutorUrls()).containsExactly(executorUrl);
    assertThat(admin.postJson(executorUrl + "beat", "").code()).isEqualTo(200);
  }

  @Test
  void triggerRunsRefreshAndWritesLog() throws InterruptedException {
    refresh.enqueueAction(call -> {
      call.listener().shardFinished(7, KeyRange.ALL, new Counts(1200, 3, 0), Duration.ofMillis(40));
      call.listener().progressed(new Progress("tags", new Counts(5, 3, 0), 10, 1, 2, 5, ""));
      return call.createReport(RunState.SUCCEEDED);
    });

    Trigger trigger = createTrigger("as_of=2025-05-30 label=fix").setShard(1, 2).sendAccepted();

    assertThat(refresh.awaitCall().request())
        .isEqualTo(
            new RunRequest(
                LocalDate.of(2025, 5, 30), "fix", 1, 2, Set.of(Option.LEAVE_WHEN_PAUSED)));
    assertThat(trigger.awaitCallback().handleCode()).isEqualTo(200);
    assertThat(trigger.readLog())
        .containsSubsequence(
            "shardIndex=1, shardTotal=2",
            "Shard 7, ids " + KeyRange.ALL + ": 1,200 users, 3 changed, 0 rejected in 40 ms",
            "tags: 5 of about 10 users",
            "Run tags/2025-05-30/fix succeeded");
  }

  @Test
  void logViewReturnsOnlyNewLines() throws InterruptedException {
    Trigger trigger = createTrigger("").sendAccepted();
    Call call = refresh.awaitCall();
    int lineCount = trigger.readLogPage(1).get("toLineNum").getAsInt();

    call.listener().noted("new line");

    JsonObject page = trigger.readLogPage(lineCount + 1);
    assertThat(page.get("logContent").getAsString()).hasLineCount(1).endsWith("new line\n");
    assertThat(page.get("toLineNum").getAsInt()).isEqualTo(lineCount + 1);
    assertThat(trigger.readLogPage(lineCount + 2).get("logContent").getAsString()).isEmpty();
  }

  @Test
  void reportsErrorAsSanitizedFailure() {
    refresh.enqueueAction(_ -> {
      throw new OutOfMemoryError("<heap>\nspace");
    });

    assertFailed(createTrigger("").sendAccepted(), "OutOfMemoryError: ＜heap><br>space");
  }

  @Test
  void killCancelsRunningAndQueuedTriggersOfOneJob() throws InterruptedException {
    Trigger running = createTrigger("").setField("jobId", 80).sendAccepted();
    Call call = refresh.awaitCall();
    Trigger queued = createTrigger("").setField("jobId", 80).sendAccepted();
    Trigger otherJob = createTrigger("").sendAccepted();
    refresh.awaitCall();
    assertThat(running.isJobIdle()).isFalse();

    running.killJob();

    assertThat(call.awaitInterrupt()).isTrue();
    assertFailed(running, "kill");
    assertFailed(queued, "kill");
    assertThat(running.isJobIdle()).isTrue();
    assertThat(otherJob.isJobIdle()).isFalse();
    assertThat(queued.readLog()).isEmpty();
  }

  @Test
  void killInterruptsRunJoinedByPolling() throws InterruptedException {
    refresh.setUnfinishedRun(() -> Optional.of(new RunId("tags", FakeRefresh.TODAY, "")));
    Call call = refresh.awaitCall();

    createTrigger("").killJob();

    assertThat(call.awaitInterrupt()).isTrue();
  }

  @Test
  void timeoutInterruptsRunAndStartsQueuedTrigger() throws InterruptedException {
    Trigger first =
        createTrigger("").setField("jobId", 80).setField("executorTimeout", 1).sendAccepted();
    Trigger queued = createTrigger("").setField("jobId", 80).sendAccepted();

    assertThat(refresh.awaitCall().awaitInterrupt()).isTrue();
    assertThat(first.awaitCallback().handleCode()).isEqualTo(502);
    refresh.enqueueResult(RunState.SUCCEEDED);
    assertThat(queued.awaitCallback().handleCode()).isEqualTo(200);
  }

  @Test
  void serialExecutionPreservesOrderAndRejectsDuplicate() throws InterruptedException {
    Trigger first = createTrigger("").setField("jobId", 80).sendAccepted();
    refresh.awaitCall();
    Trigger second = createTrigger("").setField("jobId", 80).sendAccepted();
    assertThat(second.sendRejected()).contains("Duplicate trigger");
    assertThat(refresh.getPendingCallCount()).isZero();

    refresh.enqueueResult(RunState.FAILED);
    refresh.enqueueResult(RunState.SUCCEEDED);

    assertFailed(first, "failed");
    assertThat(second.awaitCallback().handleCode()).isEqualTo(200);
  }

  @Test
  void appliesDiscardLaterAndCoverEarly() throws InterruptedException {
    Trigger first = createTrigger("").setField("jobId", 80).sendAccepted();
    Call call = refresh.awaitCall();
    Trigger second = createTrigger("").setField("jobId", 80);

    assertThat(second.setField("executorBlockStrategy", "DISCARD_LATER").sendRejected())
        .contains("Discard Later");
    second.setField("executorBlockStrategy", "COVER_EARLY").sendAccepted();

    assertThat(call.awaitInterrupt()).isTrue();
    assertFailed(first, "Cover Early");
    refresh.enqueueResult(RunState.SUCCEEDED);
    assertThat(second.awaitCallback().handleCode()).isEqualTo(200);
  }

  @Test
  void rejectsGlueAndUnknownHandler() {
    for (String glueType : List.of("GLUE_SHELL", "GLUE_GROOVY", "GLUE_PYTHON", "bean")) {
      Trigger trigger = createTrigger("").setField("glueType", glueType);
      assertThat(trigger.setField("glueSource", "echo hello").sendRejected()).contains("BEAN");
    }
    assertThat(createTrigger("").setField("executorHandler", "<b>").sendRejected())
        .contains("＜b>", "userTagRefreshJob");
    assertThat(refresh.getPendingCallCount()).isZero();
  }

  @Test
  void requiresTokenOnEveryPath() {
    for (String path : List.of("beat", "idleBeat", "run", "trigger", "kill", "log")) {
      for (Map<String, String> headers :
          List.of(
              Map.<String, String>of(),
              admin.createHeaders(TOKEN.substring(1)),
              admin.createHeaders(TOKEN + "x"))) {
        Response response = admin.postJson(executorUrl + path, headers, "{}");
        assertThat(response.code()).isEqualTo(500);
        assertThat(response.msg()).contains("token does not match").doesNotContain("secret");
      }
    }
  }

  @Test
  void rejectsAppNameOfOtherGroup() {
    var headers = Map.of("XXL-JOB-ACCESS-TOKEN", TOKEN, "XXL-JOB-APPNAME", "billing");

    assertThat(createTrigger("").sendRequest(headers).msg())
        .contains("billing", "xxl.job.executor.appname=retag");
  }

  @Test
  void rejectsMalformedRequests() {
    assertThat(admin.postJson(executorUrl + "run", "").msg()).contains("empty");
    assertThat(admin.postJson(executorUrl + "kill", "[1]").msg()).contains("JsonSyntax");
    assertThat(admin.postJson(executorUrl + "other", "{}").msg()).contains("not supported");
    assertThat(admin.postJson(executorUrl + "run", " ".repeat((1 << 20) + 1)).msg())
        .contains("exceeds");
  }

  @Test
  void retriesCallbackUntilAdminIsAvailable() {
    Trigger trigger = spoolResult();
    await().until(() -> !executor.isRegistered());

    admin.setAvailable(true);

    assertThat(trigger.awaitCallback().handleCode()).isEqualTo(200);
    await().untilAsserted(() -> assertThat(spoolDirectory).isEmptyDirectory());
  }

  @Test
  void deliversSpooledResultAfterRestartAndAdminVersionChange() throws InterruptedException {
    Trigger trigger = spoolResult();
    stopExecutor();
    admin.setVersion(otherVersion);
    admin.setAvailable(true);

    startExecutor(admin.getUrl());

    assertThat(trigger.awaitCallback().handleMsg()).contains("succeeded");
  }

  @Test
  void deliversSpoolFileOfXxlJobCoreAndSkipsTruncatedFile() throws Exception {
    stopExecutor();
    Files.writeString(spoolDirectory.resolve("6.json"), "[{\"logId\":6,");
    Files.writeString(
        spoolDirectory.resolve("xxl-job-callback-0a.log"),
        "[{\"logId\":7,\"logDateTim\":1,\"handleCode\":500,\"handleMsg\":\"a\\n<b>\"}]");

    startExecutor(admin.getUrl());

    await().until(admin::getCallbacks, List.of(new CallbackResult(7, 500, "a<br>＜b>"))::equals);
  }

  @Test
  void failsOverBetweenAdminsOfDifferentVersions() throws InterruptedException {
    stopExecutor();
    try (var secondAdmin = new FakeAdminServer(otherVersion)) {
      startExecutor(admin.getUrl() + "-missing," + admin.getUrl() + "," + secondAdmin.getUrl());
      admin.setAvailable(false);
      refresh.enqueueResult(RunState.SUCCEEDED);

      createTrigger("").sendAccepted();

      await()
          .untilAsserted(() -> {
            assertThat(secondAdmin.getCallbacks())
                .extracting(CallbackResult::handleCode)
                .containsOnly(200);
            assertThat(secondAdmin.getExecutorUrls()).containsExactly(executorUrl);
          });
      stopExecutor();
    }
  }

  @Test
  void succeedsWhenLogDirectoryBecomesUnwritable() throws IOException, InterruptedException {
    Trigger first = createTrigger("").setField("jobId", 80).sendAccepted();
    Call call = refresh.awaitCall();
    // Permissions do not restrict root, so replace the directories with regular files.
    for (String name : List.of("jobs", "callbacks")) {
      Files.move(logDirectory.resolve(name), logDirectory.resolve(name + ".moved"));
      Files.createFile(logDirectory.resolve(name));
    }

    call.listener().noted("not written");
    refresh.enqueueResult(RunState.SUCCEEDED);
    assertThat(first.awaitCallback().handleCode()).isEqualTo(200);

    refresh.enqueueResult(RunState.SUCCEEDED);
    Trigger second = createTrigger("").setField("jobId", 80).sendAccepted();
    assertThat(second.awaitCallback().handleCode()).isEqualTo(200);
    assertThat(second.readLog()).isEmpty();
  }

  @Test
  void shutdownInterruptsRunReportsTriggersAndDeregisters() throws InterruptedException {
    createTrigger("").setField("jobId", 80).setField("executorTimeout", 600).sendAccepted();
    Call call = refresh.awaitCall();
    createTrigger("").setField("jobId", 80).sendAccepted();

    stopExecutor();

    assertThat(call.interruptLatch().getCount()).isZero();
    assertThat(refresh.getPendingCallCount()).isZero();
    assertThat(admin.getExecutorUrls()).isEmpty();
    assertThat(admin.getCallbacks())
        .hasSize(2)
        .allMatch(result -> result.handleCode() == 500 && result.handleMsg().contains("shut down"));
  }

  @Test
  void rejectsPortInUse() {
    assertThatThrownBy(() ->
            new XxlExecutor(
                List.of(new RefreshJobHandler(Settings.DEFAULT_HANDLER_NAME, refresh)),
                createSettings(admin.getUrl())))
        .isInstanceOf(Mistakes.class)
        .hasMessageContainingAll("xxl.job.executor.port", "127.0.0.1:" + port, "in use");
  }

  private ExecutorSettings createSettings(String adminUrls) {
    return new ExecutorSettings(
        adminUrls, TOKEN, "retag", "", "", port, "127.0.0.1", logDirectory.toString(), 30, 0, "");
  }

  private void startExecutor(String adminUrls) {
    executor =
        new XxlExecutor(
            List.of(new RefreshJobHandler(Settings.DEFAULT_HANDLER_NAME, refresh)),
            createSettings(adminUrls),
            Duration.ofMillis(200));
    serverThread =
        Thread.ofPlatform()
            .start(
                new FutureTask<>(() -> {
                  executor.serve();
                  return null;
                }));
    await().pollInterval(Duration.ofMillis(5)).until(executor::isRegistered);
  }

  private void stopExecutor() throws InterruptedException {
    serverThread.interrupt();
    serverThread.join();
    executor.close();
  }

  private Trigger createTrigger(String parameter) {
    return admin.createTrigger(executorUrl, parameter);
  }

  /** Completes a trigger while the admin is unavailable. */
  private Trigger spoolResult() {
    admin.setAvailable(false);
    refresh.enqueueResult(RunState.SUCCEEDED);
    Trigger trigger = createTrigger("").sendAccepted();
    await().untilAsserted(() -> assertThat(spoolDirectory).isNotEmptyDirectory());
    return trigger;
  }

  private static void assertFailed(Trigger trigger, String expectedText) {
    CallbackResult result = trigger.awaitCallback();
    assertThat(result.handleCode()).isEqualTo(500);
    assertThat(result.handleMsg()).contains(expectedText);
  }
}
