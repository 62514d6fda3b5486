package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/** Reads and writes declarations. */
public record Registry(Session session) {
  private static final String FLATTENED =
      """
      SELECT f.* FROM (%s) d (j),
           scd._flatten(j || jsonb_build_object('end_gap_microseconds',
                                                (extract(epoch FROM (j ->> 'end_gap')::interval) * 1000000)::bigint)) f
      """;

  /** The options in a request from {@code scd.define}. */
  public Options request(String json) throws SQLException {
    return Options.read(session.pairs(FLATTENED.replace("%s", "SELECT ?::text::jsonb"), json));
  }

  /** The stored declaration, also if it was undefined and waits to be resumed. */
  public Optional<Declaration> find(String label) throws SQLException {
    Document row =
        session.pairs(
            FLATTENED.replace("%s", "SELECT to_jsonb(r) FROM scd._registry r WHERE dimension = ?"),
            label);
    return row.values().isEmpty() ? Optional.empty() : Optional.of(Declaration.read(row));
  }

  public boolean isDeclared(String label) throws SQLException {
    return session.value("SELECT dimension FROM scd.dimension WHERE dimension = ?", label) != null;
  }

  /** The stored options, as a request. */
  public String storedRequest(String label) throws SQLException {
    return requireNonNull(
        session.value("SELECT to_jsonb(r)::text FROM scd._registry r WHERE dimension = ?", label));
  }

  public boolean isReshaped(String label) throws SQLException {
    return "true"
        .equals(
            session.value(
                "SELECT (scd._shape(r) <> shape)::text FROM scd._registry r WHERE dimension = ?",
                label));
  }

  /** Refuses unless the caller owns the dimension, if there is one, and waits for its writers. */
  public void claim(String label) throws SQLException {
    session.value("SELECT pg_advisory_xact_lock(hashtext('pgscd'), hashtext(?))::text", label);
    session.value("SELECT scd._owned(r)::text FROM scd._registry r WHERE dimension = ?", label);
    session.value("SELECT scd._lock(?)::text", label);
  }

  public void save(String request, Declaration declaration, Feed feed) throws SQLException {
    Options options = declaration.options();
    List<String> sourceColumns = new ArrayList<>(feed.steering());
    List<String> tableColumns = new ArrayList<>(declaration.service().values());
    for (Carried carried : declaration.carried()) {
      sourceColumns.add(carried.source());
      tableColumns.add(carried.name());
    }
    String label = Sql.literal(options.label());
    session.execute(
        """
        MERGE INTO scd._registry r
        USING jsonb_populate_record(NULL::scd._registry, %s::jsonb || jsonb_build_object(
                'declared', true, 'declared_by', current_user, 'on_missing', %s, 'on_bad_row', %s, 'layout', %s,
                'settled', %s, 'source_columns', %s, 'table_columns', %s)) n
        ON r.dimension = n.dimension
        WHEN MATCHED THEN UPDATE SET (%8$s) = ROW(n.*)
        WHEN NOT MATCHED THEN INSERT VALUES (n.*);
        UPDATE scd._registry r SET shape = scd._shape(r) WHERE dimension = %9$s;
        INSERT INTO scd._progress (dimension) VALUES (%9$s) ON CONFLICT DO NOTHING
        """
            .formatted(
                Sql.literal(request),
                Sql.literal(Spelling.word(options.onMissing())),
                Sql.literal(Spelling.word(options.onBadRow())),
                Sql.literal(Spelling.word(options.layout())),
                settled(declaration),
                options.roles().containsKey(Role.TRACK) ? Sql.array(sourceColumns) : "NULL",
                Sql.array(tableColumns),
                columns(),
                label));
  }

  private String columns() throws SQLException {
    return requireNonNull(
        session.value(
            "SELECT string_agg(quote_ident(name), ', ') FROM scd._columns('scd._registry')"));
  }

  private static String settled(Declaration declaration) {
    Periods periods = declaration.periods();
    List<String> service = new ArrayList<>();
    declaration.service().forEach((role, name) -> service.addAll(List.of(role.name(), name)));
    String carried =
        declaration.carried().stream()
            .map(
                column ->
                    object(
                        "name",
                        column.name(),
                        "source",
                        column.source(),
                        "role",
                        column.role().name(),
                        "source_type",
                        column.sourceType(),
                        "late",
                        String.valueOf(column.late())))
            .collect(Collectors.joining(", ", "ARRAY[", "]"));
    return object(
            "time_type", periods.type().name(),
            "min_valid_from", periods.minValidFrom(),
            "open_end", periods.openEnd(),
            "end_gap_microseconds",
                String.valueOf(periods.endGap().dividedBy(Duration.ofNanos(1000))),
            "flag_yes", declaration.flag().yes(),
            "flag_no", declaration.flag().no(),
            "created", String.valueOf(declaration.created()),
            "inherited", String.valueOf(declaration.inherited()))
        + " || jsonb_build_object('service', jsonb_object("
        + Sql.array(service)
        + "), 'carried', "
        + carried
        + ")";
  }

  private static String object(@Nullable String... namesAndValues) {
    return Arrays.stream(namesAndValues)
        .map(Sql::literal)
        .collect(Collectors.joining(", ", "jsonb_object(ARRAY[", "])"));
  }
}
