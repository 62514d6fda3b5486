package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Reads and writes declarations. */
public record Registry(Session session) {
  /**
   * A row for each value of an object, and one more for each member of that value. An array's
   * elements count as values too, under names such as "key[1]".
   */
  private static final String UNFOLDED =
      """
      SELECT o.key, m.name, m.value #>> '{}', m.value::text
      FROM (%s) d (j),
           jsonb_each(j || jsonb_strip_nulls(jsonb_build_object('end_gap_microseconds',
                        (extract(epoch FROM (j ->> 'end_gap')::interval) * 1000000)::bigint))) whole,
           LATERAL (SELECT whole.key, whole.value
                    UNION ALL SELECT whole.key || '[' || ordinality || ']', value
                    FROM jsonb_array_elements(CASE WHEN jsonb_typeof(whole.value) = 'array' THEN whole.value END) WITH ORDINALITY) o,
           LATERAL (SELECT NULL, o.value
                    UNION ALL SELECT * FROM jsonb_each(CASE WHEN jsonb_typeof(o.value) = 'object' THEN o.value END)
                    UNION ALL SELECT '', * FROM jsonb_array_elements(CASE WHEN jsonb_typeof(o.value) = 'array' THEN o.value END)
           ) m (name, value)
      """;

  private static final String STORED = " FROM scd._registry r WHERE dimension = ?";

  private static final List<String> CARRIED =
      List.of("name", "source", "role", "source_type", "late", "inherits", "marker");

  /** The options in a request from {@code scd.define}. */
  public Options request(String json) throws SQLException {
    return Options.read(document("SELECT ?::text::jsonb", json));
  }

  /** The stored declaration, also if it was undefined and waits to be resumed. */
  public Optional<Declaration> find(String label) throws SQLException {
    Document options =
        document(
            "SELECT to_jsonb(r) - '{settled,source_columns,table_columns}'::text[]" + STORED,
            label);
    if (options.values().isEmpty()) {
      return Optional.empty();
    }
    List<Carried> carried = new ArrayList<>();
    for (List<@Nullable String> row :
        session.rows(
            "SELECT c.* FROM (SELECT settled"
                + STORED
                + ") r, jsonb_to_recordset(settled -> 'carried') c ("
                + String.join(" text, ", CARRIED)
                + " text)",
            label)) {
      Map<String, @Nullable String> values = new HashMap<>();
      for (int i = 0; i < row.size(); i++) {
        values.put(CARRIED.get(i), row.get(i));
      }
      carried.add(Carried.read(new Document(values)));
    }
    return Optional.of(
        Declaration.read(
            Options.read(options),
            document("SELECT settled - 'carried'" + STORED, label),
            carried));
  }

  private Document document(String query, String parameter) throws SQLException {
    Document document = new Document(new HashMap<>(), new HashMap<>());
    for (List<@Nullable String> row : session.rows(UNFOLDED.replace("%s", query), parameter)) {
      String name = requireNonNull(row.get(0));
      String member = row.get(1);
      if (member == null) {
        document.values().put(name, row.get(2));
        document.members().put(name, new ArrayList<>());
      } else {
        requireNonNull(document.members().get(name))
            .add(new Document.Member(member, row.get(2), requireNonNull(row.get(3))));
      }
    }
    return document;
  }

  public boolean isDeclared(String label) throws SQLException {
    return session.value("SELECT dimension" + STORED + " AND declared", label) != null;
  }

  /** Carries out the renames in a request, as far as they are due. */
  public void applyRenames(String request) throws SQLException {
    session.value("SELECT scd._apply_renames(?::text::jsonb)::text", request);
  }

  /** The stored options as a request, once the columns that its source has renamed are. */
  public String followedRequest(String label) throws SQLException {
    session.value("SELECT scd._apply_renames(to_jsonb(r))::text" + STORED, label);
    return requireNonNull(
        session.value("SELECT scd._expand_feed(to_jsonb(r))::text" + STORED, label));
  }

  /** The type of effective_at when the source was last accepted. */
  public @Nullable String effectiveType(String label) throws SQLException {
    return session.value("SELECT settled ->> 'effective_type'" + STORED, label);
  }

  public boolean isReshaped(String label) throws SQLException {
    return "true"
        .equals(
            session.value("SELECT (scd._shape(r) IS DISTINCT FROM shape)::text" + STORED, label));
  }

  /** A digest of the columns of the dimension and of the tables beside it. */
  public String shapeOfTables(String label) throws SQLException {
    return requireNonNull(
        session.value("SELECT split_part(scd._shape(r), ':', 1)" + STORED, label));
  }

  /** Refuses unless the caller owns the dimension, if there is one, and waits for its writers. */
  public void claim(String label) throws SQLException {
    session.value("SELECT scd._claim(?)::text", label);
  }

  /** The same, and holds its source too. */
  public void claim(String label, TableName source) throws SQLException {
    session.value(
        "SELECT scd._take_turn(?, ?, ?, true)::text", label, source.schema(), source.name());
  }

  public void save(String request, Declaration declaration, SourceTable sourceTable)
      throws SQLException {
    Options options = declaration.options();
    List<String> sourceColumns = new ArrayList<>(sourceTable.steering());
    List<String> tableColumns = new ArrayList<>(declaration.service().values());
    Optional.ofNullable(options.reading().listing()).ifPresent(sourceColumns::add);
    for (Carried carried : declaration.carried()) {
      sourceColumns.add(carried.source());
      tableColumns.add(carried.name());
    }
    session.execute(
        Template.of(
                """
                SELECT scd._register(${request}::jsonb || ${words} || jsonb_build_object(
                  'settled', ${settled}, 'source_columns', ${source}, 'table_columns', ${table}))
                """)
            .with("request", Sql.literal(request))
            .with(
                "words",
                Sql.object(
                    "on_missing", Spelling.word(options.reading().onMissing()),
                    "on_bad_row", Spelling.word(options.limits().onBadRow()),
                    "layout", Spelling.word(options.layout())))
            .with(
                "settled",
                settled(declaration)
                    + " || "
                    + Sql.object("effective_type", sourceTable.effectiveType())
                    + " || jsonb_build_object('source_names', "
                    + Sql.array(List.copyOf(sourceTable.source().columns().keySet()))
                    + "::text[])")
            .with(
                "source",
                options.roles().containsKey(Role.TRACK) ? Sql.array(sourceColumns) : "NULL")
            .with("table", Sql.array(tableColumns))
            .toString());
  }

  private static String settled(Declaration declaration) {
    Periods periods = declaration.periods();
    List<String> service = new ArrayList<>();
    declaration.service().forEach((role, name) -> service.addAll(List.of(role.word(), name)));
    return Template.of(
            "${scalars} || jsonb_build_object('service', jsonb_object(${service}), 'unknown_members', ARRAY[${members}]::jsonb[], 'carried', ARRAY[${carried}])")
        .with(
            "scalars",
            Sql.object(
                "time_type",
                periods.type().word(),
                "min_valid_from",
                periods.minValidFrom(),
                "open_end",
                periods.openEnd(),
                "end_gap_microseconds",
                String.valueOf(periods.endGap().dividedBy(Duration.ofNanos(1000))),
                "flag_yes",
                declaration.flag().yes(),
                "flag_no",
                declaration.flag().no(),
                "created",
                String.valueOf(declaration.created()),
                "widened",
                String.valueOf(declaration.widened()),
                "unique_starts",
                String.valueOf(declaration.uniqueStarts()),
                "timed_deletions",
                String.valueOf(declaration.timing().timedDeletions()),
                "renews",
                String.valueOf(declaration.timing().renews())))
        .with("service", Sql.array(service))
        .with(
            "members",
            Sql.list(declaration.unknownMembers().stream().map(Registry::member).toList()))
        .with("carried", Sql.list(declaration.carried().stream().map(Registry::carried).toList()))
        .toString();
  }

  private static String member(UnknownMember member) {
    List<String> places = new ArrayList<>(List.of("0", member.surrogate()));
    member.key().forEach(part -> places.addAll(List.of(String.valueOf(places.size() / 2), part)));
    return "jsonb_object(" + Sql.array(places) + ")";
  }

  private static String carried(Carried column) {
    Carried.Marker marker = column.unchanged();
    return Sql.object(
        "name", column.name(),
        "source", column.source(),
        "role", column.role().word(),
        "source_type", column.sourceType(),
        "late", String.valueOf(column.addedLater()),
        "inherits", String.valueOf(marker != null),
        "marker", marker == null ? null : marker.text());
  }
}
