package io.retag.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.application.status.RunHistory;
import io.retag.application.tagging.RunStatistics;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunId;
import io.retag.domain.run.RunManifest;
import io.retag.domain.run.RunSnapshot;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.RunPhase;
import io.retag.domain.shard.Shard;
import io.retag.domain.shard.ShardClaim;
import io.retag.domain.statistics.TagHistograms;
import io.retag.domain.target.Rejection;
import io.retag.domain.target.StoredTags;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportPageTest {
  private static final Instant START = Instant.parse("2026-01-31T00:00:00Z");
  private static final List<String> VALUES =
      List.of("高价值", "<script>alert(1)</script>", "low", "none");

  @Test
  void boundsPageSizeAndShowsSkewAndTakeovers() {
    String html =
        new ReportPage(
                createHistory(2400, 100), ZoneOffset.UTC, Map.of(), ReportMessages.load("en"))
            .renderHtml();
    assertThat(html.getBytes(UTF_8).length).isLessThan(500_000);
    assertThat(html)
        .contains(
            "2,400 shards",
            "1 taken over",
            "<path class=\"slow\"",
            "<path class=\"lost\"",
            "30 runs",
            "高价值",
            "&lt;script&gt;",
            "[100, 200)")
        .doesNotContain("<script", "http:", "https:");
  }

  private static RunHistory createHistory(int shardCount, int tagCount) {
    List<Shard> shards = new ArrayList<>();
    List<ShardClaim> claims = new ArrayList<>();
    for (int shard = 0; shard < shardCount; shard++) {
      shards.add(Shard.createPending(shard, KeyRange.ALL, RunPhase.TAGS));
      Instant from = START.plusSeconds(shard / 12 * 2L);
      claims.add(
          new ShardClaim(
              shard, "executor-" + shard % 3, from, from.plusSeconds(shard == 700 ? 90 : 2)));
    }
    claims.add(new ShardClaim(1000, "executor-2", START.plusSeconds(200), START.plusSeconds(203)));
    List<String> keys = IntStream.range(0, tagCount).mapToObj(tag -> "tag_" + tag).toList();
    List<RunHistory.RunSummary> runSummaries =
        IntStream.range(0, 30).mapToObj(runIndex -> createRunSummary(runIndex, keys)).toList();
    RunHistory.RunSummary last = runSummaries.getLast();
    return new RunHistory(
        new RunSnapshot(last.run(), shards, List.of(), START),
        last.statistics(),
        claims,
        List.of(new Rejection(UserKey.of(10), StoredTags.NOT_AN_OBJECT.getRejectionReason())),
        runSummaries);
  }

  private static RunHistory.RunSummary createRunSummary(int runIndex, List<String> keys) {
    RunStatistics statistics =
        new RunStatistics(new TagHistograms(keys.size()), new TagHistograms(keys.size()));
    for (int user = 0; user < 300; user++) {
      for (int tag = 0; tag < keys.size(); tag++) {
        Object value =
            tag == 1
                ? BigDecimal.valueOf(user + runIndex)
                : VALUES.get(user < 3 * runIndex ? 0 : user % VALUES.size());
        statistics.values().add(tag, null, value, 1);
        if (user < 4) {
          statistics.changes().add(tag, "low", value, 1);
        }
      }
    }
    RunManifest manifest =
        new RunManifest("", keys, keys.size(), Map.of(), Map.of(), 1, 300, "", List.of(), Map.of());
    RunId id = new RunId("job", LocalDate.of(2026, 1, 1 + runIndex), "");
    Run run =
        new Run(
            runIndex,
            id,
            manifest,
            RunState.SUCCEEDED,
            RunPhase.TAGS,
            0,
            Map.of(),
            "",
            START,
            START.plusSeconds(400));
    return new RunHistory.RunSummary(run, new Counts(300, 4, 0), statistics);
  }

  @Test
  void rendersChineseWithEscapedDescriptions() {
    RunHistory history = createHistory(3, 2);
    String tag = history.snapshot().run().manifest().ownedKeys().getFirst();
    ReportMessages chinese = ReportMessages.load("zh_CN");

    String html =
        new ReportPage(history, ZoneOffset.UTC, Map.of(tag, "<b>价值"), chinese).renderHtml();

    assertThat(chinese.texts().keySet()).isEqualTo(ReportMessages.load("en").texts().keySet());
    assertThat(html)
        .contains("lang=\"zh-CN\"", "成功的运行", "&lt;b&gt;价值")
        .doesNotContain("Succeeded runs", " s<");
  }
}
