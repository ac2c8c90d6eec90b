package io.retag.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.retag.cli.text.TextFormatter;
import io.retag.domain.mistake.Mistakes;
import io.retag.domain.statistics.Bucket;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** The report's fixed text in one language. */
public record ReportMessages(String languageTag, Map<String, String> texts) {
  public static final String ENGLISH = "en";

  public static ReportMessages load(String language) {
    String tag =
        switch (language.toLowerCase(Locale.ROOT).replace('_', '-')) {
          case "en", "en-us", "en-gb" -> ENGLISH;
          case "zh", "zh-cn" -> "zh-CN";
          default -> throw new Mistakes("--lang must be en or zh-CN.");
        };
    try (Reader reader =
        new InputStreamReader(
            requireNonNull(ReportMessages.class.getResourceAsStream(tag + ".properties")), UTF_8)) {
      Properties texts = new Properties();
      texts.load(reader);
      return new ReportMessages(
          tag, texts.stringPropertyNames().stream().collect(toMap(key -> key, texts::getProperty)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String getText(String key) {
    return requireNonNull(texts.get(key), key);
  }

  String formatDuration(Duration time) {
    return TextFormatter.formatDuration(time)
        .replace("s", getText("second"))
        .replace("min", getText("minute"))
        .replace("h", getText("hour"));
  }

  String formatValue(Bucket value) {
    return value.equals(Bucket.ABSENT)
        ? getText("absent")
        : value.equals(Bucket.OTHER)
            ? getText("otherValues")
            : TextFormatter.escapeControls(value.toString());
  }
}
