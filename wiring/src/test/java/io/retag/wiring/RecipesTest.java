package io.retag.wiring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.retag.mysql.ProjectDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs each recipe as docs/recipes.md prints it. */
class RecipesTest {
  @RegisterExtension static final TestSchemaExtension DB = new TestSchemaExtension();

  private static final Pattern SECTION =
      Pattern.compile("## ([^\n]+)\n.*?```yaml\n(.*?)```", Pattern.DOTALL);
  private static final Map<String, String> RECIPES = new LinkedHashMap<>();

  @BeforeAll
  static void readRecipes() throws IOException {
    SECTION
        .matcher(Files.readString(ProjectDirectory.resolve("docs/recipes.md")))
        .results()
        .forEach(section -> RECIPES.put(section.group(1), section.group(2)));
    assertThat(RECIPES).as("the sources, and a recipe for each test").hasSize(19);
  }

  @BeforeEach
  void createTables() {
    DB.execute(
        "CREATE TABLE orders (user_id INT, created_at DATETIME, amount DECIMAL(9,2), status INT, category CHAR(9))",
        "CREATE TABLE login_log (user_id INT, login_at DATETIME)",
        "CREATE TABLE user_profile (user_id INT, created_at DATETIME, birthday DATE, manual_tier CHAR(9))");
  }

  /** {@code @3} in the rows is the start of the third day before the run. */
  private static void insert(String table, String rows) {
    DB.execute(
        "SET sql_mode = ''",
        "INSERT INTO "
            + table
            + " VALUES "
            + rows.replaceAll(
                "@(\\d+)", "TIMESTAMP('" + TestJob.DEFAULT_AS_OF + "') - INTERVAL $1 DAY"));
  }

  /** Each order is a user, an age in days, an amount, a status and a category. */
  private static void insertOrders(String orders) {
    insert(
        "orders",
        orders.replaceAll("(\\d+) (\\d+) ([\\d.]+) (\\d) (\\w)", "($1, @$2, $3, $4, '$5')"));
  }

  private static void assertRecipe(String title, String... expectedTags) {
    DB.createUsers(expectedTags.length);
    TestJob job = DB.createJob(RECIPES.get("The sources") + RECIPES.get(title));
    job.run();
    job.assertTags(
        IntStream.range(0, expectedTags.length)
            .mapToObj(i -> (i + 1) + " {" + expectedTags[i] + "}")
            .collect(joining("\n")));
  }

  @Test
  void computesRfmSegment() {
    insertOrders(
        """
        1 1 450 1 a, 1 2 450 1 a, 2 1 900 1 a, 3 99 450 1 a, 3 99 450 1 a, 4 99 900 2 a,
        5 1 5 1 a, 5 2 5 1 a, 6 1 10 1 a, 7 99 5 1 a, 7 99 5 1 a, 8 99 10 1 a, 9 1 10 3 a\
        """);
    assertRecipe(
        "RFM",
        "rfm: champion, rfm_score: '533'",
        "rfm: promising, rfm_score: '513'",
        "rfm: at_risk, rfm_score: '333'",
        "rfm: win_back, rfm_score: '313'",
        "rfm: regular, rfm_score: '531'",
        "rfm: newcomer, rfm_score: '511'",
        "rfm: fading, rfm_score: '331'",
        "rfm: hibernating, rfm_score: '311'",
        "");
  }

  private static List<String> runTargetRecipe(String title, String query, String... statements) {
    DB.execute(
        "CREATE TABLE member (id INT PRIMARY KEY, deleted BOOL DEFAULT 0, tag_ids VARCHAR(99))",
        "INSERT INTO member VALUES (1, 0, '3'), (2, 0, '11,3'), (3, 1, '11')");
    DB.execute(statements);
    insertOrders("1 100 2000.5 1 a, 2 1 5 1 a");
    DB.createJob(RECIPES.get("The sources") + RECIPES.get(title)).run();
    return DB.queryRows(query).stream().map(row -> String.join(" ", row)).toList();
  }

  @Test
  void writesStatisticsColumns() {
    assertThat(
            runTargetRecipe(
                "Statistics columns",
                "SELECT member_id, consume_amount, order_count, level FROM member_stats ORDER BY 1",
                "CREATE TABLE member_stats (id INT AUTO_INCREMENT PRIMARY KEY, member_id INT, consume_amount DECIMAL(9,2), order_count INT, level CHAR(9), KEY (member_id))"))
        .containsExactly("1 2000.50 1 vip", "2 5.00 1 standard");
  }

  @Test
  void writesRowPerTag() {
    assertThat(
            runTargetRecipe(
                "A row per tag",
                "SELECT * FROM member_tag_relation ORDER BY 1, 2",
                "CREATE TABLE member_tag_relation (member_id INT, tag_id INT, tenant_id INT NOT NULL, KEY (member_id))"))
        .containsExactly("1 11 1", "1 12 1");
  }

  @Test
  void writesCommaSeparatedIds() {
    assertThat(runTargetRecipe("Comma-separated ids", "SELECT tag_ids FROM member ORDER BY id"))
        .containsExactly("3,11", "3", "11");
  }

  @Test
  void computesFavouriteBrand() {
    DB.execute(
        "ALTER TABLE orders ADD id INT PRIMARY KEY",
        "CREATE TABLE order_item (order_id INT, product_id INT, KEY (order_id)) SELECT 1 order_id, 7 product_id UNION ALL SELECT 1, 8 UNION ALL SELECT 1, 8",
        "CREATE TABLE product (id INT PRIMARY KEY, brand CHAR(9)) SELECT 7 id, 'a' brand UNION SELECT 8, 'b'");
    insert("orders", "(1, @1, 5, 1, 'a', 1)");
    DB.createUsers(2);
    TestJob job = DB.createJob(RECIPES.get("Favourite brand"));
    job.run();
    job.assertTags("1 {brand: b}\n2 {}");
  }

  @Test
  void computesLifecycle() {
    insert("login_log", "(1, @7), (1, @200), (2, @8), (3, @90), (4, @91), (5, @0)");
    assertRecipe(
        "Lifecycle",
        "lifecycle: active",
        "lifecycle: cooling",
        "lifecycle: dormant",
        "lifecycle: lost",
        "lifecycle: never_seen");
  }

  @Test
  void flagsNewUser() {
    insert("user_profile (user_id, created_at)", "(1, @7), (2, @8), (3, @0)");
    assertRecipe("New user", "new_user: true", "new_user: false", "");
  }

  @Test
  void computesChurnRisk() {
    insertOrders(
        "1 31 1 1 a, 1 41 1 1 a, 2 30 1 1 a, 2 40 1 1 a, 3 15 1 1 a, 3 25 1 1 a, 4 9 1 1 a, 4 9 1 1 a");
    assertRecipe("Churn risk", "churn_risk: high", "churn_risk: medium", "churn_risk: low", "", "");
  }

  @Test
  void computesSpendTrend() {
    insertOrders("1 30 121 1 a, 1 31 100 1 a, 2 1 120 1 a, 2 60 100 1 a, 3 45 1 1 a, 4 61 1 1 a");
    assertRecipe("Spend trend", "spend_trend: up", "spend_trend: flat", "spend_trend: down", "");
  }

  @Test
  void computesTopThreeCategories() {
    insertOrders("1 1 1 1 a, 1 1 1 1 a, 1 1 9 1 d, 1 1 5 1 c, 1 1 5 1 b, 2 1 1 1 z, 2 366 9 1 y");
    assertRecipe(
        "Top three categories",
        "top_categories: [d, b, c], likes_books: false",
        "top_categories: [z], likes_books: false",
        "");
  }

  @Test
  void flagsNightActivity() {
    insert(
        "login_log",
        "(1, '2025-05-01 23:00'), (1, '2025-05-02 04:59'), (1, '2025-05-02 12:00'),"
            + " (2, '2025-05-01 22:59'), (2, '2025-05-02 05:00'), (2, @1), (3, @1)");
    assertRecipe(
        "Night owl", "night_owl: true", "night_owl: false", "night_owl: false", "night_owl: false");
  }

  @Test
  void computesBirthdayMonth() {
    insert(
        "user_profile (user_id, birthday)",
        "(1, '1990-06-30'), (2, '2000-02-29'), (3, '0000-00-00'), (4, NULL)");
    assertRecipe(
        "Birthday month",
        "birth_month: 6, birthday_this_month: true",
        "birth_month: 2, birthday_this_month: false",
        "",
        "");
  }

  @Test
  void computesRefundRate() {
    insertOrders("1 1 1 4 a, 1 1 1 4 a, 1 1 1 2 a, 1 1 1 3 a, 2 1 1 1 a, 3 1 1 3 a");
    assertRecipe("Refund rate", "refund_rate: 0.67", "refund_rate: 0", "");
  }

  @Test
  void prefersManualOverride() {
    insertOrders("1 1 2000 1 a, 2 1 2000 1 a");
    insert("user_profile (user_id, manual_tier)", "(1, 'blocked'), (2, ''), (3, 'vip')");
    assertRecipe("Hand-set value", "tier: blocked", "tier: vip", "tier: vip", "tier: standard");
  }

  @Test
  void flagsTopSpenders() {
    insertOrders("1 1 5 1 a");
    assertRecipe("Top 1,000 spenders", "top_spender: true", "");
  }

  @Test
  void comparesMonths() {
    insertOrders("1 1 5 1 a, 1 32 20 1 a, 2 1 5 1 a");
    DB.createUsers(2);
    TestJob job = DB.createJob(RECIPES.get("The sources") + RECIPES.get("Month-on-month spend"));
    job.run();
    job.assertTags("1 {month_on_month: 0}\n2 {month_on_month: 0}");
    insert("orders", "(1, '2025-06-02', 4, 1, 'a')");
    job.setAsOf(TestJob.DEFAULT_AS_OF.plusDays(2)).run();
    job.assertTags("1 {month_on_month: 80}\n2 {month_on_month: 0}");
  }

  @Test
  void flagsSaleBuyers() {
    insert("orders", "(1, '2024-11-11 23:59:59', 1, 1, 'a'), (2, '2024-11-12', 1, 1, 'a')");
    assertRecipe("A sale's buyers", "sale_buyer: true", "sale_buyer: false");
  }

  @Test
  void countsStreaks() {
    insert("login_log", "(1, @1), (1, @2), (1, @4), (1, @5), (1, @6), (2, @2)");
    assertRecipe(
        "Check-in streaks", "streak_days: 2, best_streak: 3", "streak_days: 0, best_streak: 1");
  }
}
