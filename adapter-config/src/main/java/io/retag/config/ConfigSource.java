package io.retag.config;

import io.retag.domain.mistake.Mistakes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A configuration file that can be read again.
 *
 * @param location names it in an error that it cannot be read
 * @param fileName prefixes the line numbers of other errors
 * @param variables returns the value of a placeholder's name, or null
 */
public record ConfigSource(
    String location,
    String fileName,
    Opener opener,
    Map<String, String> overrides,
    Function<String, @Nullable String> variables) {
  public interface Opener {
    InputStream open() throws IOException;
  }

  public static ConfigSource ofFile(
      Path file, Map<String, String> overrides, Map<String, String> environment) {
    return new ConfigSource(
        file.toString(),
        Objects.toString(file.getFileName(), file.toString()),
        () -> Files.newInputStream(file),
        overrides,
        environment::get);
  }

  /** Reads at most one byte more than a valid file has. */
  public byte[] readBytes() {
    try (InputStream in = opener.open()) {
      return in.readNBytes(YamlFile.MAX_FILE_BYTES + 1);
    } catch (NoSuchFileException _) {
      throw new Mistakes(
          location,
          "no such file. Specify the path with -c FILE, or generate a file with \"retag init\".");
    } catch (IOException _) {
      throw new Mistakes(
          location,
          "cannot be read. Check that it exists, and is a regular file with read permission.");
    }
  }
}
