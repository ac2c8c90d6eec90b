package io.retag.domain.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.retag.domain.key.IntegerKeyIndex;
import io.retag.domain.key.KeyEncoding;
import io.retag.domain.key.UserKey;
import io.retag.domain.key.UserKeyIndex;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PatchTest {
  private static final UserKeyIndex USERS = new IntegerKeyIndex(KeyEncoding.SIGNED, new long[] {7});

  private final StoredTags stored = new StoredTags(new Object[] {"vip", BigDecimal.ONE, null});

  @Test
  void returnsNullForEqualTags() {
    assertThat(Patch.between(USERS, 0, stored, new Object[] {"vip", BigDecimal.ONE, null}, true))
        .isNull();
    assertThat(Patch.between(USERS, 0, StoredTags.EMPTY, new Object[3], true)).isNull();
  }

  @Test
  void changesOnlyDifferingKeys() {
    Object[] tags = {"vip", null, true};
    Patch patch = Patch.between(USERS, 0, stored, tags, true);

    assertThat(IntStream.range(0, 3).filter(patch::isChanged)).containsExactly(1, 2);
    assertThat(
            Arrays.asList(
                patch.getUser(), patch.getOldValue(1), patch.getNewValue(2), patch.needsRow()))
        .containsExactly(UserKey.of(7), BigDecimal.ONE, true, false);
  }

  @Test
  void createsMissingRowEvenWithoutTags() {
    assertThat(
            Patch.between(USERS, 0, StoredTags.EMPTY.withoutRow(), new Object[3], true).needsRow())
        .isTrue();
    assertThat(Patch.between(USERS, 0, StoredTags.EMPTY.withoutRow(), new Object[3], false))
        .isNull();
  }
}
