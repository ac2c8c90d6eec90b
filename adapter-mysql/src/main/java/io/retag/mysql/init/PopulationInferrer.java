package io.retag.mysql.init;

import static io.retag.mysql.init.UserKeyMatcher.PLAIN_USER_KEY;
import static io.retag.mysql.init.Vocabulary.CUSTOMER_NOUNS;
import static io.retag.mysql.init.Vocabulary.USER_NOUNS;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Ranks the tables and keys that may identify the customers. */
final class PopulationInferrer {
  private static final String SUFFIXES = "profile|account|detail|档案";
  private static final Terms CUSTOMER_TABLE = Terms.compileSubject(CUSTOMER_NOUNS, SUFFIXES);
  private static final Terms USER_TABLE = Terms.compileSubject(USER_NOUNS, SUFFIXES);
  private static final Terms PERSON_COLUMN =
      Terms.compile(
          "nick ?name|user ?name|first ?name|email|mobile|phone|telephone|password|passwd|pwd|pass|avatar|birthday|gender|sex|open ?id"
              + "|nicheng|shouji|xingming|mima|昵称|手机|密码|头像|生日|性别");
  private static final Terms STAFF_COLUMN =
      Terms.compile("dept|department|role|post id|job title|hire|salary|employee|部门|岗位|角色|工号");

  private static final int MAX_SAMPLED_KEY_COUNT = 6;
  private static final int MAX_SAMPLED_TABLE_COUNT = 8;

  private static final int MAX_SCORE_GAP = 4;

  private record Candidate(UserKeyMatcher matcher, double score) {}

  private final Schema schema;
  private final TableSampler sampler;
  private final List<EventTables> events;
  private final List<SchemaTable> namedTables;

  PopulationInferrer(Schema schema, List<EventTables> events, TableSampler sampler) {
    this.schema = schema;
    this.events = events;
    this.sampler = sampler;
    namedTables = schema.tables().stream().filter(table -> scoreSubject(table) > 0).toList();
  }

  /** Returns the best candidate, then those that are nearly as likely. */
  List<UserKeyMatcher> rankCandidates() {
    Comparator<Candidate> bestFirst = Comparator.comparingDouble(Candidate::score).reversed();
    List<Candidate> candidates =
        schema.tables().stream()
            .filter(table -> !isStaff(table) && !Vocabulary.BACKUP.isInName(table.name()))
            .filter(table ->
                scoreSubject(table) > 0
                    || table.countColumns(PERSON_COLUMN) >= 2
                    || Vocabulary.TAG.isInName(table.name()))
            .flatMap(this::streamKeys)
            .filter(this::isPlausible)
            .map(matcher -> new Candidate(matcher, scoreTable(matcher)))
            .sorted(bestFirst)
            .limit(MAX_SAMPLED_KEY_COUNT)
            .filter(candidate -> sampler.isReadable(candidate.matcher.users()))
            .map(candidate ->
                new Candidate(candidate.matcher, candidate.score + scoreRows(candidate.matcher)))
            .sorted(bestFirst)
            .toList();
    return candidates.stream()
        .takeWhile(candidate -> candidate.score >= candidates.getFirst().score - MAX_SCORE_GAP)
        .map(Candidate::matcher)
        .toList();
  }

  private static boolean isStaff(SchemaTable table) {
    Identifier name = table.name();
    // A merchant's customers are customers, and so are users whose comment lists several roles.
    return Vocabulary.STAFF.isInName(name)
        ? !name.words().matches(".*(customer|buyer|client)")
        : Vocabulary.STAFF.isInComment(name) && !Vocabulary.CUSTOMER.isIn(name);
  }

  private static double scoreSubject(SchemaTable table) {
    Identifier name = table.name();
    if (CUSTOMER_TABLE.isInName(name)) {
      return 6;
    } else if (USER_TABLE.isInName(name)) {
      return Vocabulary.CUSTOMER.isIn(name) ? 6 : 4;
    }
    return CUSTOMER_TABLE.isInComment(name) ? 4 : USER_TABLE.isInComment(name) ? 3 : 0;
  }

  private Stream<UserKeyMatcher> streamKeys(SchemaTable table) {
    // A table that extends this one, such as its profile, holds the same keys.
    List<SchemaTable> otherUserTables =
        namedTables.stream()
            .filter(other -> !other.equals(table))
            .filter(other ->
                isStaff(other)
                    || Vocabulary.SYSTEM.isInName(other.name())
                    || other.countColumns(PERSON_COLUMN) > 0
                    || other.name().countWords() == 1)
            .filter(other ->
                other
                    .streamColumns()
                    .noneMatch(column -> !column.isPrimaryKey() && isKeyOf(column, other)))
            .toList();
    boolean hasUniqueKey =
        table.streamColumns().anyMatch(column -> column.unique() && column.isKeyType());
    return table
        .streamColumns()
        .filter(column -> column.isKeyType() && (column.unique() || !hasUniqueKey))
        .filter(column ->
            column.isPrimaryKey()
                || PLAIN_USER_KEY.isInName(column.name())
                || column.name().words().matches("id|uuid"))
        .map(key -> new UserKeyMatcher(schema, table, key, otherUserTables, sampler));
  }

  private static boolean isKeyOf(SchemaColumn column, SchemaTable table) {
    return PLAIN_USER_KEY.isInName(column.name())
        && UserKeyMatcher.isNamedAfter(column.name(), table);
  }

  /** A table that its name does not identify as the customers' needs other evidence. */
  private boolean isPlausible(UserKeyMatcher matcher) {
    SchemaTable table = matcher.users();
    if (scoreSubject(table) > 0) {
      return !Vocabulary.SYSTEM.isIn(table.name())
          || Vocabulary.CUSTOMER.isIn(table.name())
          || events.stream()
              .anyMatch(each ->
                  each.kind().compareTo(EventKind.PAYMENT) <= 0
                      && matcher.findDeclaredKey(each.getFirstTable()).isPresent());
    } else if (Vocabulary.TAG.isInName(table.name())) {
      // The users may be in another database, and the target's rows then stand for them.
      return PLAIN_USER_KEY.isInName(matcher.key().name())
          && new JsonTargetInferrer(matcher).findOwnColumn().isPresent();
    }
    return EventKind.classify(table) == EventKind.OTHER
        && !Vocabulary.DERIVED.isInName(table.name())
        && !table.name().words().matches(".*(address|shop|store|company|config|setting|log)")
        && events.stream()
            .filter(each -> each.kind() != EventKind.OTHER)
            .flatMap(each -> each.getFirstTable().streamColumns())
            .anyMatch(column ->
                table.isReferencedBy(column, matcher.key())
                    || column.name().words().equals(table.name().words() + " id")
                    || (matcher.key().isPrimaryKey()
                        && !column.isPrimaryKey()
                        && column.name().words().equals(matcher.key().name().words())));
  }

  private double scoreTable(UserKeyMatcher matcher) {
    SchemaTable table = matcher.users();
    SchemaColumn key = matcher.key();
    // A link table, such as "coupon user", refers to the users by a column other than its key.
    boolean refersToUsers =
        !key.foreignKeys().isEmpty()
            || table
                .streamColumns()
                .anyMatch(column ->
                    !column.equals(key) && !isKeyOf(key, table) && isKeyOf(column, table));
    long referenceCount =
        events.stream()
            .filter(each ->
                matcher
                    .findDeclaredKey(each.getFirstTable())
                    .filter(match -> match.score() >= 5)
                    .isPresent())
            .limit(6)
            .count();
    return scoreSubject(table)
        + 0.5 * Math.min(6, table.countColumns(PERSON_COLUMN))
        - 1.5 * Math.min(2, table.countColumns(STAFF_COLUMN))
        - (Vocabulary.SYSTEM.isIn(table.name()) ? 5 : 0)
        - (refersToUsers ? 4 : 0)
        - 0.7 * table.name().countWords()
        - (table.name().text().matches(".*[0-9]") ? 2 : 0)
        + (key.isPrimaryKey() ? 1 : 0)
        + (key.definition().extra().contains("auto_increment") ? 0.5 : 0)
        + 0.4 * referenceCount;
  }

  /** The customers are those who place the orders, and they outnumber the staff. */
  private double scoreRows(UserKeyMatcher matcher) {
    // An order that names both a customer and a user names the clerk who took it.
    double orderWeight = Vocabulary.CUSTOMER.isInName(matcher.users().name()) ? 2 : 1.5;
    return Math.log10(1.0 + sampler.estimateRowCount(matcher.users()))
        + events.stream()
            .filter(each ->
                each.kind() != EventKind.OTHER
                    || matcher.findDeclaredKey(each.getFirstTable()).isPresent())
            .filter(each -> !each.getFirstTable().equals(matcher.users()))
            .limit(MAX_SAMPLED_TABLE_COUNT)
            .mapToDouble(each ->
                matcher
                        .findKey(each.chooseSampleTable(sampler))
                        .map(UserKeyMatcher.Match::score)
                        .orElse(0.0)
                    * (each.kind() == EventKind.ORDER ? orderWeight : 0.8))
            .max()
            .orElse(0);
  }
}
