package io.retag.application.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.application.port.RunRepository;
import io.retag.application.port.StatisticsChunk;
import io.retag.domain.guard.LoadProfile;
import io.retag.domain.guard.LoadProfileCodec;
import io.retag.domain.guard.LoadTraits;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Keeps each run's load profiles among its statistics, so that they are pruned and rolled back with
 * it.
 */
record LoadProfileStore(RunRepository runs) {
  private static final String KIND_PREFIX = "load.";

  /** Returns the profile of the job's latest succeeded run that has one. */
  Optional<LoadProfile> findBaseline(String job, LoadTraits traits) {
    return runs.findLastSucceededWithStatistics(job, getKind(traits))
        .flatMap(run -> find(run, traits));
  }

  Optional<LoadProfile> find(long run, LoadTraits traits) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    runs.readStatistics(run, getKind(traits), bytes::writeBytes);
    return bytes.size() == 0
        ? Optional.empty()
        : Optional.of(LoadProfileCodec.decode(bytes.toByteArray()));
  }

  static List<StatisticsChunk> toChunks(LoadTraits traits, LoadProfile profile) {
    return StatisticsChunk.split(getKind(traits), LoadProfileCodec.encode(profile));
  }

  private static String getKind(LoadTraits traits) {
    return KIND_PREFIX
        + UUID.nameUUIDFromBytes(traits.identity().getBytes(UTF_8)).toString().substring(0, 23);
  }
}
