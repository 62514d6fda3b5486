package org.pgscd.testbed.feeds;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.testbed.feeds.Upstream.Change;
import org.pgscd.testbed.feeds.Upstream.State;

/** Writes the table "landing" as one loader does. Each statement of a sync commits alone. */
abstract class Loader {
  final Upstream source;
  final Random random;
  private final String ownColumns;
  private int read;

  Loader(Upstream source, String ownColumns) {
    this.source = source;
    this.ownColumns = ownColumns;
    random = source.random;
  }

  /** The arguments of scd.define that follow the key. */
  abstract String options();

  /** Lands the changes since the last sync. */
  abstract List<String> follow(List<Change> changes);

  /** Lands the whole source, as it is now. */
  abstract List<String> resync();

  /** Does what only this loader does, between two syncs. */
  List<String> mishap() {
    return List.of();
  }

  void failOver() {
    source.failOver();
  }

  final List<String> sync() {
    List<Change> changes = List.copyOf(source.log.subList(read, source.log.size()));
    read = source.log.size();
    return follow(changes);
  }

  final String create() {
    return "CREATE TABLE landing (id int, city text, %s%s)"
        .formatted(ownColumns, source.hasTier ? ", tier text" : "");
  }

  final String recreate() {
    return "DROP TABLE landing; " + create();
  }

  /** Puts a copy in the table's place. */
  final String swap() {
    return "CREATE TABLE copy (LIKE landing INCLUDING ALL); INSERT INTO copy OVERRIDING SYSTEM VALUE SELECT * FROM landing ORDER BY random();"
        + "DROP TABLE landing; ALTER TABLE copy RENAME TO landing";
  }

  /** The loader's own values come in the order of its columns. */
  final String insert(int key, State state, Object... own) {
    List<Object> values = new ArrayList<>(List.of(key));
    values.add(state.city());
    Stream.of(own).forEach(values::add);
    if (source.hasTier) {
      values.add(state.tier());
    }
    return values.stream()
        .map(
            value ->
                value == null ? "NULL" : value.equals("DEFAULT") ? "DEFAULT" : "'" + value + "'")
        .collect(Collectors.joining(", ", "INSERT INTO landing VALUES (", ")"));
  }

  final String upsert(int key, State state, Object... own) {
    return "DELETE FROM landing WHERE id = " + key + "; " + insert(key, state, own);
  }

  /** Debezium's flattened records, appended by a sink. */
  static final class Debezium extends Loader {
    private record Event(int key, State state, String op, long stamp) {}

    private final List<Event> uncommitted = new ArrayList<>();

    Debezium(Upstream source) {
      super(
          source,
          "__op text, __source_ts_ms bigint, __ts_ns bigint"
              + (source.random.nextBoolean()
                  ? ", landed bigint GENERATED ALWAYS AS IDENTITY"
                  : ", __deleted text"));
    }

    @Override
    String options() {
      return "feed => 'debezium'";
    }

    private List<String> land(List<Event> events) {
      return events.stream()
          .map(
              event ->
                  insert(
                      event.key(),
                      event.state(),
                      event.op(),
                      event.stamp(),
                      source.tick().toEpochMilli() * 1_000_000,
                      "DEFAULT"))
          .toList();
    }

    @Override
    List<String> follow(List<Change> changes) {
      List<Event> events =
          changes.stream()
              .map(
                  change ->
                      new Event(
                          change.key(),
                          change.state(),
                          change.state().live() ? "u" : "d",
                          change.at().toEpochMilli()))
              .toList();
      uncommitted.addAll(events);
      return land(events);
    }

    @Override
    List<String> resync() {
      uncommitted.clear();
      long stamp = random.nextBoolean() ? 0 : source.clock().toEpochMilli();
      return land(
          source.rows.entrySet().stream()
              .map(row -> new Event(row.getKey(), row.getValue(), "r", stamp))
              .toList());
    }

    @Override
    void failOver() {
      uncommitted.clear();
      super.failOver();
    }

    /** A restart delivers again all since the last committed offset. Or the table is made anew. */
    @Override
    List<String> mishap() {
      if (random.nextInt(3) == 0) {
        uncommitted.clear();
        return List.of(recreate());
      }
      return land(
          uncommitted.subList(
              Math.max(0, uncommitted.size() - random.nextInt(20)), uncommitted.size()));
    }
  }

  /** Airbyte's change data capture, in the mode "Incremental | Append". */
  static final class Airbyte extends Loader {
    Airbyte(Upstream source) {
      super(
          source,
          "_ab_cdc_updated_at text, _ab_cdc_deleted_at text, _ab_cdc_cursor bigint, _airbyte_extracted_at timestamptz, _airbyte_meta jsonb");
    }

    @Override
    String options() {
      return "feed => 'airbyte'";
    }

    @Override
    List<String> follow(List<Change> changes) {
      Instant extracted = source.tick();
      return changes.stream()
          .map(
              change ->
                  insert(
                      change.key(),
                      change.state(),
                      change.at(),
                      change.state().live() ? null : change.at(),
                      change.position(),
                      extracted,
                      "{\"changes\": []}"))
          .toList();
    }

    @Override
    List<String> resync() {
      Instant extracted = source.tick();
      Instant stamp = random.nextBoolean() ? Instant.EPOCH : source.clock();
      Long cursor = random.nextBoolean() ? null : source.position() + 5000;
      return source.rows.entrySet().stream()
          .map(row -> insert(row.getKey(), row.getValue(), stamp, null, cursor, extracted, null))
          .toList();
    }

    @Override
    List<String> mishap() {
      return List.of(random.nextBoolean() ? recreate() : swap());
    }
  }

  /**
   * Fivetran's soft delete mode. A source with no primary key gets a row for each of its values.
   */
  static final class Fivetran extends Loader {
    private final boolean keyless;

    Fivetran(Upstream source) {
      super(source, "_fivetran_deleted boolean, _fivetran_synced timestamptz");
      keyless = random.nextBoolean();
    }

    @Override
    String options() {
      return "feed => 'fivetran'";
    }

    private String land(int key, State state, Instant synced) {
      String flag =
          "UPDATE landing SET _fivetran_deleted = true, _fivetran_synced = '%s' WHERE id = %s AND NOT _fivetran_deleted"
              .formatted(synced.plusMillis(6), key);
      return !state.live()
          ? flag
          : keyless
              ? flag + "; " + insert(key, state, false, synced)
              : upsert(key, state, false, synced);
    }

    @Override
    List<String> follow(List<Change> changes) {
      return changes.stream()
          .map(change -> land(change.key(), change.state(), source.tick()))
          .toList();
    }

    @Override
    List<String> resync() {
      Instant synced = source.tick();
      List<String> statements =
          new ArrayList<>(List.of("UPDATE landing SET _fivetran_deleted = true"));
      source.rows.forEach((key, state) -> statements.add(upsert(key, state, false, synced)));
      return statements;
    }

    @Override
    List<String> mishap() {
      return List.of(swap());
    }
  }

  /** target-postgres with use_copy, in a session west of UTC, and a tap that reads a binlog. */
  static final class Meltano extends Loader {
    private static final long WEST_SECONDS = 6 * 3600;
    private long version = 1;

    Meltano(Upstream source) {
      super(
          source,
          "_sdc_extracted_at timestamp, _sdc_batched_at timestamp, _sdc_deleted_at timestamp, _sdc_table_version bigint");
    }

    @Override
    String options() {
      return "feed => 'meltano'";
    }

    @Override
    List<String> follow(List<Change> changes) {
      return changes.stream()
          .map(
              change ->
                  upsert(
                      change.key(),
                      change.state(),
                      source.tick(),
                      source.tick(),
                      change.state().live() ? null : change.at(),
                      version))
          .toList();
    }

    @Override
    List<String> resync() {
      version = source.tick().toEpochMilli();
      List<String> statements = new ArrayList<>();
      statements.add(
          "UPDATE landing SET _sdc_deleted_at = '%s' WHERE _sdc_deleted_at IS NULL"
              .formatted(source.tick().minusSeconds(random.nextInt(2) * WEST_SECONDS)));
      source.rows.forEach(
          (key, state) ->
              statements.add(upsert(key, state, source.tick(), source.tick(), null, version)));
      return statements;
    }

    @Override
    List<String> mishap() {
      return List.of(swap());
    }
  }

  /** dlt's disposition "replace", which fills the table in one transaction. */
  static final class Dlt extends Loader {
    Dlt(Upstream source) {
      super(source, "_dlt_load_id varchar, _dlt_id varchar");
    }

    @Override
    String options() {
      return "feed => 'dlt', on_missing => 'close'";
    }

    @Override
    List<String> follow(List<Change> changes) {
      return resync();
    }

    @Override
    List<String> resync() {
      String load = source.tick().getEpochSecond() + "." + random.nextInt(1_000_000);
      List<String> statements =
          new ArrayList<>(List.of(random.nextBoolean() ? "TRUNCATE landing" : recreate()));
      source.rows.forEach(
          (key, state) -> statements.add(insert(key, state, load, random.nextLong())));
      return List.of(String.join("; ", statements));
    }
  }
}
