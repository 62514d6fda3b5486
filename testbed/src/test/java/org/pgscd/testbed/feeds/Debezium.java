package org.pgscd.testbed.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.pgscd.testbed.Client;
import org.pgscd.testbed.Testbed;

/** Debezium's embedded engine with the manual's settings, and a sink that appends to "landing". */
final class Debezium implements AutoCloseable {
  private final DebeziumEngine<ChangeEvent<String, String>> engine;
  private final Thread thread;
  private final Client sink;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  /** Captures the table "customer", and takes signals from the table "signal". */
  Debezium(String url, Path offsets, String snapshotMode) throws IOException {
    URI server = URI.create(url);
    String database = server.getPath().substring(1);
    Properties settings = new Properties();
    settings.load(
        new StringReader(
            Files.readString(Testbed.file("docs/feeds.md"))
                .split("```properties\n", -1)[1]
                .split("```", -1)[0]));
    settings.load(
        new StringReader(
            """
            name=%1$s
            topic.prefix=%1$s
            slot.name=%1$s
            connector.class=io.debezium.connector.postgresql.PostgresConnector
            database.hostname=%2$s
            database.port=%3$s
            database.user=postgres
            database.dbname=%1$s
            table.include.list=public.customer,public.signal
            publication.autocreate.mode=filtered
            signal.data.collection=public.signal
            snapshot.mode=%4$s
            offset.storage=org.apache.kafka.connect.storage.FileOffsetBackingStore
            offset.flush.interval.ms=0
            lsn.flush.mode=manual
            poll.interval.ms=20
            converter.schemas.enable=false
            """
                .formatted(database, server.getHost(), server.getPort(), snapshotMode)));
    settings.setProperty("offset.storage.file.filename", offsets.toString());
    sink = new Client(url);
    engine =
        DebeziumEngine.create(Json.class)
            .using(settings)
            .notifying(this::append)
            .using((success, message, error) -> failure.compareAndSet(null, error))
            .build();
    thread = new Thread(engine);
    thread.start();
  }

  private void append(ChangeEvent<String, String> event) {
    if (event.value() == null || !event.destination().endsWith(".customer")) {
      return;
    }
    try {
      sink.run(
          "INSERT INTO landing SELECT (jsonb_populate_record(NULL::record_of_landing, $record$%s$record$)).*"
              .formatted(event.value()));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Waits until a query gives a row. */
  void await(Client client, String query) throws SQLException, InterruptedException {
    for (int tries = 0; client.run(query).isEmpty(); tries++) {
      assertThat(failure.get()).isNull();
      assertThat(tries).as("waiting for: " + query).isLessThan(2400);
      Thread.sleep(25);
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    engine.close();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    sink.close();
  }
}
