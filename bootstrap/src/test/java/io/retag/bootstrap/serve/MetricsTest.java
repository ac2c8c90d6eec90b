package io.retag.bootstrap.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.retag.application.port.Failure;
import io.retag.application.run.RunListener;
import io.retag.application.run.RunRequest;
import io.retag.application.settings.ExecutorSettings;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.wiring.MeteredRefresh;
import io.retag.xxljob.FakeAdminServer;
import io.retag.xxljob.FakeRefresh;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final MockClock clock = new MockClock();
  private final FakeRefresh refresh = new FakeRefresh();
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, new PrometheusRegistry(), clock);
  private final MeteredRefresh meteredRefresh = new MeteredRefresh(refresh, registry, Tags.empty());

  @Test
  void failedRunReportsRejectedUsersAndNoSuccess() throws InterruptedException {
    refresh.enqueueAction(
        call -> call.createReport(RunState.FAILED, new Counts(9, 5, 2), "two users"));

    meteredRefresh.run(createRequest(LocalDate.of(2025, 6, 1)), new RunListener() {});

    assertThat(registry.scrape())
        .contains(
            "retag_run_rejected_users 2.0",
            "retag_runs_total{outcome=\"failed\"} 1.0",
            "retag_runs_total{outcome=\"succeeded\"} 0.0",
            "retag_succeeded_as_of_seconds 0.0",
            "retag_working 0.0");
  }

  @Test
  void rerunOfOlderDateDoesNotLowerSucceededAsOf() throws InterruptedException {
    for (int day : new int[] {3, 2}) {
      refresh.enqueueResult(RunState.SUCCEEDED);
      meteredRefresh.run(createRequest(LocalDate.of(1970, 1, day)), new RunListener() {});
    }

    assertThat(registry.scrape()).contains("retag_succeeded_as_of_seconds 172800.0");
  }

  @Test
  void healthReflectsLastPollAndPortIsExclusive() throws Exception {
    int port = FakeAdminServer.findFreePort();
    var settings = new ExecutorSettings("", "", "", "", "", 0, "", "", 0, port, "127.0.0.1");
    try (var _ = new MetricsHttpServer(settings, registry, meteredRefresh::isDatabaseUp)) {
      refresh.setUnfinishedRun(() -> {
        throw new Failure("unreachable");
      });
      assertThatThrownBy(meteredRefresh::unfinished).hasMessage("unreachable");
      assertThat(sendGet(port, "health").statusCode()).isEqualTo(503);

      refresh.setUnfinishedRun(Optional::empty);
      assertThat(meteredRefresh.unfinished()).isEmpty();
      assertThat(sendGet(port, "health").statusCode()).isEqualTo(200);

      assertThatThrownBy(() -> new MetricsHttpServer(settings, registry, () -> true))
          .isInstanceOf(Mistakes.class)
          .hasMessageContainingAll("metrics.port", "127.0.0.1:" + port);
    }
  }

  @Test
  void pollTimeoutReportsDatabaseDown() {
    refresh.setUnfinishedRun(() -> {
      assertThat(meteredRefresh.isDatabaseUp()).isTrue();
      clock.addSeconds(6);
      assertThat(registry.scrape()).contains("retag_database_up 0.0");
      return Optional.empty();
    });

    assertThat(meteredRefresh.unfinished()).isEmpty();
    assertThat(meteredRefresh.isDatabaseUp()).isTrue();
  }

  static HttpResponse<String> sendGet(int port, String path)
      throws IOException, InterruptedException {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path));
    return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static RunRequest createRequest(LocalDate asOf) {
    return new RunRequest(asOf, "", 0, 1, Set.of());
  }
}
