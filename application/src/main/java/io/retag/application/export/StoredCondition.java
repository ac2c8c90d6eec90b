package io.retag.application.export;

import io.retag.domain.expression.Expression;
import io.retag.domain.expression.TagProgram;
import io.retag.domain.expression.TagRules;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.target.StoredTags;
import io.retag.domain.value.ColumnVector;
import io.retag.domain.value.ValueType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A condition over stored tags. A stored value that is not of its tag's type counts as NULL. */
final class StoredCondition {
  private static final String NAME = "condition";

  private final List<ValueType> types;
  private final int[] usedTagIndexes;
  private final TagProgram program;

  StoredCondition(
      Expression condition, List<String> tags, Map<String, ValueType> types, LocalDate asOf) {
    this.types = tags.stream().map(types::get).toList();
    Expression truth =
        new Expression.Call(
            Expression.Builtin.IF,
            List.of(condition, new Expression.Literal(true), new Expression.Literal(false)));
    try {
      TagRules rules = new TagRules(Map.of(NAME, truth), Set.copyOf(tags));
      List<String> usedTags = List.copyOf(rules.getUsedFeatures());
      usedTagIndexes = usedTags.stream().mapToInt(tags::indexOf).toArray();
      program = rules.compile(usedTags, types, Map.of(), asOf);
    } catch (Mistakes found) {
      throw new Mistakes(
          found.all().get(0).message().replace("tag \"" + NAME + "\"", "the " + NAME));
    }
  }

  boolean matches(StoredTags stored) {
    List<ColumnVector> row = new ArrayList<>(usedTagIndexes.length);
    for (int tag : usedTagIndexes) {
      row.add(ColumnVector.ofConstant(convertToType(stored.get(tag), types.get(tag))));
    }
    return program.evaluate(row, 1).getFirst().getPacked(0) == 1;
  }

  private static @Nullable Object convertToType(@Nullable Object stored, ValueType type) {
    boolean isTime = type == ValueType.DATE || type == ValueType.DATETIME;
    Object value =
        isTime && stored instanceof String text ? Expression.Literal.parseTime(text) : stored;
    return ValueType.of(value) == type && type != ValueType.UNKNOWN ? value : null;
  }
}
