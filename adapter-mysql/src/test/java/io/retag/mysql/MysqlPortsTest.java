package io.retag.mysql;

import static java.util.stream.Collectors.joining;

import io.retag.application.fake.InMemoryUserStore;
import io.retag.application.fake.TestPorts;
import io.retag.application.port.OutboundPortsContract;
import io.retag.application.settings.ConfigLocations;
import io.retag.application.settings.DatabaseSettings;
import io.retag.application.settings.ExecutorSettings;
import io.retag.application.settings.RunSettings;
import io.retag.application.settings.Settings;
import io.retag.domain.rules.JobDefinition;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;

class MysqlPortsTest extends OutboundPortsContract {
  private final TestDatabase database = TestDatabase.create();
  private MysqlAdapter mysql;

  @Override
  protected TestPorts createPorts(long... users) {
    database.execute(
        "CREATE TABLE user_tag (user_id BIGINT PRIMARY KEY, tag_json JSON)",
        "CREATE TABLE orders (user_id BIGINT, created_at DATETIME, amount INT)",
        "INSERT INTO user_tag (user_id) VALUES "
            + LongStream.of(users).mapToObj(user -> "(" + user + ")").collect(joining(",")));
    DatabaseSettings main =
        new DatabaseSettings(
            DatabaseSettings.MAIN,
            database.getUrl(),
            database.getUser(),
            database.getPassword(),
            null);
    JobDefinition job = new InMemoryUserStore(new Random(1), 0, 0, false).createJob();
    mysql =
        new MysqlAdapter(
            new Settings(
                job,
                Map.of(),
                Map.of(main.name(), main),
                RunSettings.DEFAULTS,
                Settings.DEFAULT_HANDLER_NAME,
                ExecutorSettings.DEFAULTS,
                new ConfigLocations(Map.of())));
    return new TestPorts(
        mysql.createRunRepository(),
        mysql.createShardLeases(),
        mysql.createLockStore(),
        mysql.createTableBinder());
  }

  @Override
  protected void deleteUser(long user) {
    database.execute("DELETE FROM user_tag WHERE user_id = " + user);
  }

  @Override
  protected void storeJsonArray(long user) {
    database.execute("UPDATE user_tag SET tag_json = '[1]' WHERE user_id = " + user);
  }

  @AfterEach
  void close() {
    mysql.close();
    database.close();
  }
}
