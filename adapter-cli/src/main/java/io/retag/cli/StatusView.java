package io.retag.cli;

import io.retag.application.run.Progress;
import io.retag.application.status.RunStatus;
import io.retag.cli.text.JsonDocument;
import io.retag.cli.text.TextFormatter;
import io.retag.cli.text.TextTable;
import io.retag.domain.run.Run;
import io.retag.domain.run.RunState;
import io.retag.domain.shard.Counts;
import io.retag.domain.shard.Shard;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A run's status, as JSON and as text. */
record StatusView(RunStatus status, ZoneId zone) {
  JsonDocument toJson() {
    Run run = status.run();
    Progress progress = status.progress();
    return JsonDocument.of(run.id(), run.state(), progress.counts())
        .with(status.readCounts())
        .with("phase", progress.phase())
        .with("planned_users", progress.plannedUsers())
        .with("shards", progress.shards())
        .with("shards_done", progress.shardsDone())
        .with("users_per_second", Math.round(progress.usersPerSecond()))
        .with("seconds_left", estimateRemainingTime().map(Duration::toSeconds).orElse(null))
        .with("started_at", run.startedAt().toString())
        .with("ended_at", Objects.toString(run.endedAt(), null))
        .with("problem", run.problem())
        .with("executors", status.executors())
        .with(
            "slowest_shards",
            status.slowestShards(),
            timedShard ->
                toShardJson(timedShard.shard())
                    .with("seconds", JsonDocument.toSeconds(timedShard.duration())))
        .with(
            "failed_shards",
            status.failedShards(),
            shard ->
                toShardJson(shard).with("attempts", shard.attempts()).with("error", shard.error()))
        .with("rejected_users", status.rejections(), JsonDocument::of)
        .with(
            "earlier_runs",
            status.earlierRuns(),
            earlierRun ->
                JsonDocument.of(
                    earlierRun.run().id(), earlierRun.run().state(), earlierRun.counts()));
  }

  private static JsonDocument toShardJson(Shard shard) {
    return JsonDocument.of("shard", shard.number())
        .with("from", shard.range().from())
        .with("before", shard.range().to())
        .with("state", formatState(shard))
        .with("executor", shard.owner())
        .with(shard.counts());
  }

  void print(PrintWriter out) {
    formatSummaryLines().map(TextFormatter::escapeControls).forEach(out::println);

    TextTable failed =
        new TextTable(">Failed shard", "Remaining keys", "State", ">Attempts", "Cause");
    status
        .failedShards()
        .forEach(shard ->
            failed.addRow(
                shard.number(),
                shard.getRemainingRange(),
                formatState(shard),
                shard.attempts(),
                shard.error()));
    failed.print(out);

    TextTable rejected = new TextTable(">Rejected user", "Cause");
    status.rejections().forEach(rejection -> rejected.addRow(rejection.user(), rejection.reason()));
    rejected.print(out);

    TextTable slowest =
        new TextTable(">Slowest shard", "Keys", "State", ">Users", ">Time", "Executor");
    for (RunStatus.TimedShard timedShard : status.slowestShards()) {
      Shard shard = timedShard.shard();
      slowest.addRow(
          shard.number(),
          shard.range(),
          formatState(shard),
          shard.counts().users(),
          TextFormatter.formatDuration(timedShard.duration()),
          shard.owner());
    }
    slowest.print(out);

    TextTable earlier =
        new TextTable("Other run", "State", "Started", ">Users", ">Changed", ">Rejected");
    for (RunStatus.EarlierRun earlierRun : status.earlierRuns()) {
      Counts counts = earlierRun.counts();
      earlier.addRow(
          earlierRun.run().id(),
          earlierRun.run().state(),
          TextFormatter.formatTime(earlierRun.run().startedAt(), zone),
          counts.users(),
          counts.changed(),
          counts.rejected());
    }
    earlier.print(out);
  }

  private Stream<String> formatSummaryLines() {
    Run run = status.run();
    Progress progress = status.progress();
    Counts counts = progress.counts();
    Instant endedAt = run.endedAt();
    List<String> lines = new ArrayList<>();
    lines.add("Run %s: %s".formatted(run.id(), run.state()));
    lines.add(
        "  Started    %s (%s), %s"
            .formatted(
                TextFormatter.formatTime(run.startedAt(), zone),
                zone,
                endedAt == null
                    ? TextFormatter.formatDuration(Duration.between(run.startedAt(), status.now()))
                        + " ago"
                    : "and took "
                        + TextFormatter.formatDuration(
                            Duration.between(run.startedAt(), endedAt))));
    lines.add(
        "  Users      %s%s done, %s changed, %s rejected"
            .formatted(
                TextFormatter.formatCount(counts.users()),
                run.state() == RunState.SUCCEEDED
                    ? ""
                    : " of about " + TextFormatter.formatCount(progress.plannedUsers()),
                TextFormatter.formatCount(counts.changed()),
                TextFormatter.formatCount(counts.rejected())));
    lines.add("  Read       " + status.readCounts().describe());
    lines.add(
        "  Shards     %d of %d done (%s)"
            .formatted(progress.shardsDone(), progress.shards(), progress.phase()));
    lines.add(
        "  Rate       %s users/s%s"
            .formatted(
                TextFormatter.formatCount(Math.round(progress.usersPerSecond())),
                estimateRemainingTime()
                    .map(
                        remaining -> ", about " + TextFormatter.formatDuration(remaining) + " left")
                    .orElse("")));
    if (!run.state().ended()) {
      lines.add(
          "  Executors  "
              + (status.executors().isEmpty()
                  ? "none holds a lease"
                  : String.join(", ", status.executors())));
    }
    if (run.state() == RunState.PAUSED) {
      lines.add("Continue with `retag resume`.");
    }
    return Stream.concat(lines.stream(), run.problem().lines());
  }

  private Optional<Duration> estimateRemainingTime() {
    boolean active = status.run().state() == RunState.RUNNING && !status.executors().isEmpty();
    return active ? status.progress().timeLeft() : Optional.empty();
  }

  private static String formatState(Shard shard) {
    return shard.state().name().toLowerCase(Locale.ROOT);
  }
}
