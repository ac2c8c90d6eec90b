package io.retag.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.cli.Cli;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/**
 * The build's training run for the AOT cache. It has no database, so it runs the common commands up
 * to their first connection, and loads the remaining classes by name.
 */
public final class AotTraining {
  private static final Pattern PRELOADED_CLASSES =
      Pattern.compile(
          "(io/retag/(?!xxljob|bootstrap/serve|mysql/(init|sample))"
              + "|com/mysql/cj/(?!x|protocol/x|log|jdbc/(ha|integration|admin|jmx)|.*(Otel|OpenTelemetry|Ldap|Kerberos|Oci|WebAuthn))"
              + "|com/zaxxer/hikari/(?!hibernate|metrics/.*/)|dev/failsafe|com/samskivert|com/google/gson"
              + "|org/apache/ibatis/(annotations|binding|builder(?!/xml)|executor(?!/loader)|mapping|reflection|scripting|session|type)"
              + "|tools/jackson/core/(?!internal|filter|json/async)).*\\.class");

  /** Rejected before any socket is opened. */
  private static final String INVALID_URL = "jdbc:mysql://host=invalid";

  private AotTraining() {}

  /** The only argument is the path of the jar. */
  public static void main(String[] arguments) throws IOException, GeneralSecurityException {
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    System.setErr(System.out);
    try (JarFile jar = new JarFile(arguments[0])) {
      jar.stream()
          .map(ZipEntry::getName)
          .filter(PRELOADED_CLASSES.asMatchPredicate())
          .forEach(AotTraining::loadClass);
    }
    var factory = new SpringJobContextFactory();
    Path config =
        Files.writeString(
            Path.of(arguments[0]).resolveSibling("aot-training.yml"),
            factory.readSampleYaml().replace("${RETAG_DB_URL}", INVALID_URL));
    for (String command :
        List.of(
            "run",
            "status",
            "explain 1",
            "history 1",
            "export --where=true",
            "check",
            "preview",
            "verify")) {
      Cli.run(
          factory,
          Stream.concat(Stream.of(command.split(" ")), Stream.of("--config=" + config))
              .toArray(String[]::new));
    }
    startTlsHandshake();
  }

  private static void loadClass(String entryName) {
    try {
      Class.forName(entryName.replaceFirst("\\.class$", "").replace('/', '.'));
    } catch (ClassNotFoundException | LinkageError _) {
      // It belongs to an optional dependency of its library.
    }
  }

  /** Connector/J uses TLS by default. */
  private static void startTlsHandshake() throws IOException, GeneralSecurityException {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine();
    engine.setUseClientMode(true);
    engine.wrap(
        ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
  }
}
