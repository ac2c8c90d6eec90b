package io.retag.mysql.init;

import static io.retag.mysql.init.Vocabulary.CUSTOMER_NOUNS;
import static io.retag.mysql.init.Vocabulary.KEY_NOUNS;
import static io.retag.mysql.init.Vocabulary.USER_NOUNS;

import io.retag.application.init.InferredConfig;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds the columns of other tables that hold {@code key} of the user table {@code users}.
 *
 * @param otherUserTables the schema's other tables of people, which a column may refer to instead
 */
record UserKeyMatcher(
    Schema schema,
    SchemaTable users,
    SchemaColumn key,
    List<SchemaTable> otherUserTables,
    TableSampler sampler) {
  private static final String NOUNS = CUSTOMER_NOUNS + "|" + USER_NOUNS;
  private static final Terms NOUN = Terms.compile(NOUNS);

  /** "order user id", "id customer" or "buyer", but not "user level id" or "discount member". */
  private static final Terms USER_KEY =
      Terms.compile(
          "((%1$s) ?(%2$s)|^((id|fk|f|c) |下单)?(?!people)(%1$s)|uid|open ?id|union ?id)$"
              .formatted(NOUNS, KEY_NOUNS));

  /** Excludes qualified keys, such as "parent user id". */
  static final Terms PLAIN_USER_KEY =
      Terms.compile(
          "^((id|fk|f|c) )?((%1$s) )?((%1$s)( ?(%2$s))?|uid|open ?id|union ?id)$"
              .formatted(NOUNS, KEY_NOUNS));

  private static final Terms OTHER_ROLE =
      Terms.compile(
          "create|created|creator|update|updated|modify|modified|audit|approve|approver|assign|assigned|assignee|handle|handler|agent|sale"
              + "|parent|invite|inviter|referrer|spread|to|reply|bank|out|external|is|创建人|更新人|修改人|审核人|处理人|推荐人|邀请人|上级");
  private static final Terms OTHER_ENTITY =
      Terms.compile(
          "product|good|item|sku|spu|order|shop|store|category|coupon|address|tenant|type|status|amount|price|total|time");

  private static final int FOREIGN_KEY_SCORE = 7;
  private static final int EXACT_NAME_SCORE = 5;
  private static final int OVERLAP_SCORE = 4;
  private static final int SYNONYM_SCORE = 3;
  private static final int QUALIFIED_NAME_SCORE = 2;
  private static final int MAX_SAMPLED_COLUMN_COUNT = 6;

  /** A column that holds the users' key. A higher {@code score} means stronger evidence. */
  record Match(SchemaColumn column, double score) {}

  InferredConfig.Users toUsers() {
    return new InferredConfig.Users(users.name().toConfigName(), key.name().toConfigName());
  }

  /** Returns the best match by the catalog alone. */
  Optional<Match> findDeclaredKey(SchemaTable table) {
    return table
        .streamColumns()
        .map(column -> new Match(column, scoreDeclaration(table, column)))
        .filter(match -> match.score > 0)
        .max(Comparator.comparingDouble(Match::score));
  }

  /** Returns the best match that the table's rows, if it has any, do not contradict. */
  Optional<Match> findKey(SchemaTable table) {
    if (!sampler.isReadable(table)) {
      return Optional.empty();
    } else if (sampler.estimateRowCount(table) == 0) {
      return findDeclaredKey(table);
    }
    // Any small id is some user's, so overlap alone counts only where a user key is expected.
    boolean acceptsOverlap =
        !hasSmallDenseKeys()
            || (EventKind.classify(table).compareTo(EventKind.TICKET) <= 0
                && findDeclaredKey(table).isEmpty());
    return table
        .streamColumns()
        .filter(column -> isEligible(table, column))
        .map(column -> new Match(column, scoreDeclaration(table, column)))
        .filter(match -> match.score > 0 || (acceptsOverlap && isPossibleKey(match.column)))
        .sorted(
            Comparator.comparingDouble(Match::score)
                .thenComparing(match -> match.column.indexed())
                .thenComparing(match ->
                    match.column.definition().fullType().equals(key.definition().fullType()))
                .reversed())
        .limit(MAX_SAMPLED_COLUMN_COUNT)
        .map(match -> new Match(match.column, scoreSample(table, match)))
        .filter(match -> match.score > 0)
        .max(Comparator.comparingDouble(Match::score));
  }

  private boolean isEligible(SchemaTable table, SchemaColumn column) {
    return users.isReferencedBy(column, key)
        ? !isOtherRole(column)
        : column.isKeyType()
            && column.isBinary() == key.isBinary()
            && column.foreignKeys().isEmpty()
            && !column.definition().extra().contains("auto_increment")
            && !isOtherRole(column)
            && !Vocabulary.STAFF.isInName(table.name())
            && (!Vocabulary.SYSTEM.isInName(table.name())
                || Vocabulary.SYSTEM.isInName(users.name()));
  }

  private static boolean isOtherRole(SchemaColumn column) {
    return Vocabulary.STAFF.isIn(column.name()) || OTHER_ROLE.isInName(column.name());
  }

  private double scoreDeclaration(SchemaTable table, SchemaColumn column) {
    Identifier name = column.name();
    boolean sameName = name.words().equals(key.name().words()) && !name.words().equals("id");
    boolean named = sameName || USER_KEY.isInName(name);
    if (users.isReferencedBy(column, key)) {
      return isOtherRole(column)
          ? 0
          : FOREIGN_KEY_SCORE + (PLAIN_USER_KEY.isInName(name) ? 0.5 : 0);
    } else if (!(named || USER_KEY.isInComment(name)) || !isEligible(table, column)) {
      return 0;
    }
    boolean sameKind = column.isInteger() == key.isInteger();
    // Such a column holds another of the user's identifiers, or a name.
    if (!sameName
        && (name.words().matches(".*(open|union) ?id")
            || key.name().words().matches("(open|union) ?id")
            || (!column.isInteger()
                && !Vocabulary.KEY.isIn(name)
                && !name.words().equals("uid")))) {
      return 0;
    }
    double score;
    if (sameName || (named && isNamedAfter(name, users))) {
      score = sameName || PLAIN_USER_KEY.isInName(name) ? EXACT_NAME_SCORE : QUALIFIED_NAME_SCORE;
    } else if (matchesOtherUserTable(name) && !Vocabulary.CUSTOMER.isInComment(name)) {
      score = 0;
    } else {
      score = !named || PLAIN_USER_KEY.isInName(name) ? SYNONYM_SCORE : QUALIFIED_NAME_SCORE;
    }
    if (!sameKind) {
      score = PLAIN_USER_KEY.isInName(name) ? score / 2 : 0;
    }
    return score * (OTHER_ROLE.isInComment(name) ? 0.3 : 1);
  }

  private boolean matchesOtherUserTable(Identifier column) {
    return otherUserTables.stream().anyMatch(otherTable -> isNamedAfter(column, otherTable));
  }

  static boolean isNamedAfter(Identifier column, SchemaTable table) {
    return NOUN.findInName(column)
        .or(() -> Optional.of("user").filter(_ -> column.words().endsWith("uid")))
        .filter(noun -> List.of(table.name().words().split(" ")).contains(noun))
        .isPresent();
  }

  private boolean isPossibleKey(SchemaColumn column) {
    return column.isInteger() == key.isInteger()
        && !column.isPrimaryKey()
        && !column.hasType("tinyint")
        && !OTHER_ENTITY.isInName(column.name())
        && !refersToOtherTable(column.name())
        && (!key.isInteger()
            || !hasSmallDenseKeys()
            || column.indexed()
            || Vocabulary.KEY.isIn(column.name()));
  }

  private boolean refersToOtherTable(Identifier column) {
    return !NOUN.isInName(column)
        && schema.tables().stream()
            .anyMatch(table ->
                !table.equals(users)
                    && (" " + table.name().words() + " id").endsWith(" " + column.words()));
  }

  private double scoreSample(SchemaTable table, Match match) {
    List<String> values =
        sampler.readValues(table, match.column).stream()
            // Guests have no key.
            .filter(value -> !value.matches("0?|-1"))
            .toList();
    List<String> keys = values.stream().distinct().toList();
    long matchCount = sampler.countMatches(users, key, keys);
    double overlap = (double) matchCount / Math.max(1, keys.size());
    boolean conclusive = overlap >= 0.9 && matchCount >= 3;
    if (conclusive && hasSmallDenseKeys()) {
      // Any small id is some user's. A user key also reaches the highest users.
      double reach =
          keys.stream()
                  .filter(value -> value.matches("[0-9]+"))
                  .mapToDouble(Double::parseDouble)
                  .max()
                  .orElse(0)
              / sampler.readKeyBound(users, key, "MAX");
      if (reach < 0.02
          && values.size() >= 100
          && match.score < FOREIGN_KEY_SCORE
          && matchesOtherUserTable(match.column.name())) {
        return 0;
      }
      conclusive = reach >= 0.7 && matchCount >= 20;
    }
    if (conclusive) {
      return match.score > 0 ? Math.max(match.score, OVERLAP_SCORE) + 2 : OVERLAP_SCORE - 1;
    }
    // Deleted users leave orphans, so a declared key needs only a partial overlap.
    return overlap >= 0.3 ? match.score * overlap : 0;
  }

  private boolean hasSmallDenseKeys() {
    return key.isInteger()
        && sampler.readKeyBound(users, key, "MIN") <= 1000
        && sampler.readKeyBound(users, key, "MAX") <= 1000 + 10.0 * sampler.estimateRowCount(users);
  }
}
