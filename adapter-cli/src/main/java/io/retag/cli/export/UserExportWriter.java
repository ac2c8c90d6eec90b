package io.retag.cli.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.retag.application.export.UserExport;
import io.retag.application.port.Failure;
import io.retag.domain.key.StringKey;
import io.retag.domain.key.UserKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes an export's rows. */
public final class UserExportWriter {
  private static final int BUFFER_BYTES = 64 << 10;

  private final ExportFormat exportFormat;
  private final OutputStream out;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final byte[] subsequentPrefix;
  private long rowCount;

  public UserExportWriter(ExportFormat exportFormat, OutputStream out) {
    this.exportFormat = exportFormat;
    this.out = out;
    this.subsequentPrefix =
        (exportFormat.rowSeparator() + exportFormat.rowPrefix()).getBytes(UTF_8);
  }

  /** Returns the number of rows. */
  public long write(UserExport export) {
    buffer.writeBytes(exportFormat.header().getBytes(UTF_8));
    export.stream(tags -> exportFormat.rowSuffix().apply(tags).getBytes(UTF_8), this::writeRow);
    buffer.writeBytes(exportFormat.footer().getBytes(UTF_8));
    flush();
    return rowCount;
  }

  private void writeRow(UserKey user, byte[] suffix) {
    buffer.writeBytes(
        rowCount++ == 0 ? exportFormat.rowPrefix().getBytes(UTF_8) : subsequentPrefix);
    String key =
        user instanceof StringKey string
            ? exportFormat.keyFormatter().apply(string.getText())
            : user.toString();
    buffer.writeBytes(key.getBytes(UTF_8));
    buffer.writeBytes(suffix);
    if (buffer.size() >= BUFFER_BYTES) {
      flush();
    }
  }

  private void flush() {
    try {
      buffer.writeTo(out);
      buffer.reset();
    } catch (IOException e) {
      throw new Failure(
          "export failed: cannot write to the output stream: " + e.getMessage() + ".", e);
    }
  }
}
