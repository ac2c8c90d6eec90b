package io.retag.bootstrap.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.retag.application.concurrent.SystemScheduler;
import io.retag.mysql.TestDatabase;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A TCP proxy between one process and a local server that injects faults at matching statements.
 */
final class FaultInjectingProxy implements AutoCloseable {
  /** Part of the statement that starts a batch. */
  static final String BATCH_READ = "`tag_json` FROM";

  /** Part of a statement that comes after a batch's tags or a segment, in their transaction. */
  static final String IN_TRANSACTION = ", 'reads',";

  /** Part of a statement in the transaction that stores a plan. */
  static final String IN_PLAN = "INSERT INTO retag_shard";

  /** The end of a packet that holds only this word, unlike READ COMMITTED. */
  static final String COMMIT = "COMMIT\n";

  private static final int HEADER_LENGTH = 4;

  enum Disposition {
    FORWARD,
    /** Drops all further traffic on this connection, including a close by either side. */
    BLACKHOLE,
    /** The server executes the statement, and the connection closes before the response. */
    DROP_RESPONSE,
    /** Corrupts the statement so that the server reports a syntax error. */
    CORRUPT
  }

  private record Interceptor(
      String text, Supplier<Disposition> action, CompletableFuture<Disposition> result) {}

  private final ServerSocket listener;
  private final int serverPort;
  private final Queue<Interceptor> interceptors = new ConcurrentLinkedQueue<>();
  private final Queue<ProxyConnection> connections = new ConcurrentLinkedQueue<>();
  private final AtomicInteger readBatchCount = new AtomicInteger();
  private volatile Duration batchDelay = Duration.ZERO;
  private volatile boolean blackholed;

  FaultInjectingProxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    startDaemon(() -> {
      while (true) {
        ProxyConnection connection = new ProxyConnection(listener.accept());
        connections.add(connection);
        startDaemon(connection::forwardRequests);
      }
    });
  }

  String getUrl(TestDatabase database) {
    return "jdbc:mysql://127.0.0.1:%d/%s?sslMode=DISABLED"
        .formatted(listener.getLocalPort(), database.getName());
  }

  /** Delays each batch read by {@code batchDelay}, to lengthen a small run. */
  void setBatchDelay(Duration batchDelay) {
    this.batchDelay = batchDelay;
  }

  /** While set, every connection that sends a packet is blackholed. */
  void setBlackholed(boolean blackholed) {
    this.blackholed = blackholed;
  }

  int getReadBatchCount() {
    return readBatchCount.get();
  }

  /**
   * Blocks the next statement that contains {@code text} until {@code action} returns its
   * disposition.
   */
  Future<Disposition> interceptNext(String text, Supplier<Disposition> action) {
    Interceptor interceptor = new Interceptor(text, action, new CompletableFuture<>());
    interceptors.add(interceptor);
    return interceptor.result;
  }

  /** Whether the process still has a blackholed connection open. */
  boolean hasBlackholedConnection() {
    return connections.stream()
        .anyMatch(connection ->
            connection.disposition == Disposition.BLACKHOLE && !connection.client.isClosed());
  }

  void clearInterceptors() {
    interceptors.clear();
  }

  private Disposition interceptStatement(String sql) {
    // The ownership check reads the target too, before the plan is stored.
    if (sql.contains(IN_PLAN)) {
      readBatchCount.set(0);
    } else if (sql.contains(BATCH_READ) && sql.contains("LIMIT") && sql.contains("ORDER BY")) {
      readBatchCount.incrementAndGet();
      new SystemScheduler().sleep(batchDelay);
    }
    for (Interceptor interceptor : List.copyOf(interceptors)) {
      if (sql.contains(interceptor.text) && interceptors.remove(interceptor)) {
        return interceptor.result.completeAsync(interceptor.action, Runnable::run).join();
      }
    }
    return blackholed ? Disposition.BLACKHOLE : Disposition.FORWARD;
  }

  private final class ProxyConnection {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile Disposition disposition = Disposition.FORWARD;

    ProxyConnection(Socket client) {
      this.client = client;
    }

    void forwardRequests() throws IOException {
      try (client) {
        server.connect(new InetSocketAddress(listener.getInetAddress(), serverPort));
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        startDaemon(this::forwardResponses);
        InputStream in = new BufferedInputStream(client.getInputStream());
        for (byte[] header = in.readNBytes(HEADER_LENGTH);
            header.length == HEADER_LENGTH;
            header = in.readNBytes(HEADER_LENGTH)) {
          int length = (header[0] & 255) | (header[1] & 255) << 8 | (header[2] & 255) << 16;
          byte[] packet = Arrays.copyOf(header, HEADER_LENGTH + length);
          in.readNBytes(packet, HEADER_LENGTH, length);
          disposition =
              disposition == Disposition.BLACKHOLE
                  ? disposition
                  : interceptStatement(new String(packet, ISO_8859_1) + "\n");
          if (disposition == Disposition.CORRUPT) {
            packet[packet.length - 1] = '(';
          }
          if (disposition != Disposition.BLACKHOLE) {
            server.getOutputStream().write(packet);
          }
        }
      } finally {
        if (disposition != Disposition.BLACKHOLE) {
          server.close();
        }
      }
    }

    private void forwardResponses() throws IOException {
      try (server) {
        byte[] bytes = new byte[1 << 16];
        InputStream in = server.getInputStream();
        for (int n = in.read(bytes);
            n >= 0 && disposition != Disposition.DROP_RESPONSE;
            n = in.read(bytes)) {
          if (disposition != Disposition.BLACKHOLE) {
            client.getOutputStream().write(bytes, 0, n);
          }
        }
      } finally {
        if (disposition != Disposition.BLACKHOLE) {
          client.close();
        }
      }
    }
  }

  private interface IoTask {
    void run() throws IOException;
  }

  private static void startDaemon(IoTask task) {
    Thread thread =
        new Thread(() -> {
          try {
            task.run();
          } catch (IOException _) {
            // Either side may close the connection at any time.
          }
        });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (ProxyConnection connection : connections) {
      connection.client.close();
      connection.server.close();
    }
  }
}
