package io.retag.mysql.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.retag.application.port.StatisticsChunk;
import io.retag.application.port.UserTable;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyCodec;
import io.retag.domain.shard.ShardPlan;
import io.retag.mysql.connection.SqlExecutor;
import io.retag.mysql.key.BlockLocator;
import io.retag.mysql.key.KeyColumn;
import io.retag.mysql.metadata.StatisticsChunkTable;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The blocks of users by which a job's cache is stored. Each run stores its own, derived from that
 * of the run before.
 *
 * @param seed identifies the layout and its successors, and seeds string keys' fingerprints
 * @param bounds the key at which each block but the first starts
 * @param blockIds in key order. The parts of a block that is split get new ids
 */
record BlockLayout(long seed, String keyDescription, List<UserKey> bounds, List<Integer> blockIds) {
  private static final String CHUNK_KIND = "cache.layout";

  private static final int USERS_PER_BLOCK = 16_000;

  static BlockLayout create(String keyDescription, UserTable users, Runnable keepAlive) {
    return new BlockLayout(new SecureRandom().nextLong(), keyDescription, List.of(), List.of(-1))
        .splitBlocks(Set.of(-1), users, keepAlive);
  }

  BlockLocator createLocator(KeyColumn keyColumn, SqlExecutor executor) {
    return keyColumn.useBlocks(
        seed, bounds, blockIds.stream().mapToInt(Integer::intValue).toArray(), executor);
  }

  /**
   * Returns the blocks that many batches would each read whole. The limit grows with the users,
   * because a split makes a run copy every segment that has rows in the block.
   */
  static Set<Integer> findOversizedBlocks(ShardPlan plan, BlockLocator locator) {
    long maxUserCount = Math.max(4L * USERS_PER_BLOCK, plan.userCount() / 100);
    long shardSize = plan.userCount() / plan.ranges().size();
    return locator
        .findBlockIds(
            plan.ranges().stream().flatMap(range -> Stream.ofNullable(range.from())).toList())
        .stream()
        .collect(groupingBy(blockId -> blockId, Collectors.counting()))
        .entrySet()
        .stream()
        .filter(shardCount -> (shardCount.getValue() - 1) * shardSize > maxUserCount)
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  BlockLayout splitBlocks(Set<Integer> splitIds, UserTable users, Runnable keepAlive) {
    List<UserKey> newBounds = new ArrayList<>();
    List<Integer> newIds = new ArrayList<>();
    int nextId = Collections.max(blockIds) + 1;
    for (int index = 0; index < blockIds.size(); index++) {
      KeyRange range =
          new KeyRange(
              index == 0 ? null : bounds.get(index - 1),
              index == bounds.size() ? null : bounds.get(index));
      if (splitIds.contains(blockIds.get(index))) {
        newIds.add(nextId++);
        for (UserKey bound;
            (bound = users.findKeyAt(range, USERS_PER_BLOCK).orElse(null)) != null
                && !bound.equals(range.from()); ) {
          keepAlive.run();
          newBounds.add(bound);
          newIds.add(nextId++);
          range = range.startingAt(bound);
        }
      } else {
        newIds.add(blockIds.get(index));
      }
      Stream.ofNullable(range.to()).forEach(newBounds::add);
    }
    return new BlockLayout(seed, keyDescription, newBounds, newIds);
  }

  /** Returns the ids of the blocks that have been split. */
  List<Integer> listRetiredIds() {
    Set<Integer> liveIds = Set.copyOf(blockIds);
    return IntStream.range(0, Collections.max(blockIds))
        .boxed()
        .filter(id -> !liveIds.contains(id))
        .toList();
  }

  List<StatisticsChunk> toChunks() {
    String text =
        Stream.concat(
                Stream.of(
                    seed,
                    keyDescription,
                    blockIds.stream().map(String::valueOf).collect(joining(","))),
                bounds.stream()
                    .map(bound -> Base64.getEncoder().encodeToString(UserKeyCodec.encode(bound))))
            .map(String::valueOf)
            .collect(joining("\n"));
    return StatisticsChunk.split(CHUNK_KIND, text.getBytes(UTF_8));
  }

  /** Returns empty if the run does not use the cache. */
  static Optional<BlockLayout> load(SqlExecutor main, long run) {
    List<String> lines =
        new String(StatisticsChunkTable.readBytes(main, run, CHUNK_KIND), UTF_8).lines().toList();
    return lines.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new BlockLayout(
                Long.parseLong(lines.get(0)),
                lines.get(1),
                lines.stream()
                    .skip(3)
                    .map(line -> UserKeyCodec.decode(Base64.getDecoder().decode(line)))
                    .toList(),
                Stream.of(lines.get(2).split(",")).map(Integer::valueOf).toList()));
  }
}
