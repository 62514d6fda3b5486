package org.pgscd.engine.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of {@code scd.define}, checked as far as they can be without the tables.
 *
 * @param label the dimension as results and messages name it
 * @param history true for type 2
 * @param roles the columns named for each role; without TRACK, all the others are tracked
 * @param columns service columns renamed, added or, where empty, omitted
 * @param callersZone the TimeZone of the session that declared it, in a request alone
 */
public record Options(
    String label,
    TableName table,
    TableName source,
    boolean history,
    Map<Role, List<String>> roles,
    Reading reading,
    OnSameTime onSameTime,
    Limits limits,
    Layout layout,
    Map<Service, Optional<String>> columns,
    @Nullable String minValidFrom,
    @Nullable String maxValidTo,
    @Nullable Duration endGap,
    @Nullable TimeType timeType,
    String timeZone,
    List<List<Document.Member>> unknownMembers,
    @Nullable String distributeBy,
    @Nullable String feed,
    List<String> exclude,
    boolean views,
    @Nullable String callersZone) {

  public Options {
    if (roles.getOrDefault(Role.KEY, List.of()).isEmpty()) {
      throw Refusal.badOption(
          "dimension " + label + " needs a key", "Name its columns, as in key => '{customer_id}'.");
    }

    WholeHistoryOptions.check(reading, limits, history);
    if (endGap != null && endGap.isNegative()) {
      throw Refusal.badOption(
          "end_gap is negative", "It is subtracted from valid_to, so give 0 or more.");
    }
    if (!history && (minValidFrom != null || maxValidTo != null || endGap != null)) {
      throw Refusal.badOption(
          "a type 1 dimension has no periods",
          "Leave out min_valid_from, max_valid_to and end_gap, or use type 2.");
    }
  }

  /** Reads a row of the registry, or a request for one. */
  public static Options read(Document row) {
    String type = row.text("type");
    if (!type.equals("1") && !type.equals("2")) {
      throw Refusal.badOption(
          "type " + type + " is not known", "Use 1 for one row a key, or 2 to keep history.");
    }

    String gap = row.find("end_gap_microseconds");
    String timeType = row.find("time_type");
    return new Options(
        row.text("dimension"),
        new TableName(row.text("schema_name"), row.text("table_name")),
        new TableName(row.text("source_schema"), row.text("source_name")),
        type.equals("2"),
        roles(row),
        Reading.read(row),
        OnSameTime.read(row, Reading.read(row)),
        Limits.read(row),
        Spelling.choose("layout", row.text("layout"), Layout.values()),
        columns(row),
        row.find("min_valid_from"),
        row.find("max_valid_to"),
        gap == null ? null : Duration.ofNanos(1000).multipliedBy(Long.parseLong(gap)),
        timeType == null ? null : Spelling.choose("time_type", timeType, TimeType.values()),
        row.text("time_zone"),
        row.objects("unknown_member", "Map columns to values, as in {\"customer_id\": -1}."),
        row.find("distribute_by"),
        row.find("feed"),
        row.list("exclude"),
        row.isTrue("views"),
        row.find("callers_zone"));
  }

  private static Map<Role, List<String>> roles(Document row) {
    Map<Role, List<String>> roles = new EnumMap<>(Role.class);
    for (Role role : Role.values()) {
      String option = Spelling.word(role);
      if (row.find(option) != null) {
        roles.put(role, row.list(option));
      }
    }
    return roles;
  }

  private static Map<Service, Optional<String>> columns(Document row) {
    String hint =
        "Map roles to names or to null, as in {\"valid_from\": \"start_date\", \"version\": null}.";

    Map<Service, Optional<String>> columns = new EnumMap<>(Service.class);
    for (Document.Member member : row.entries("columns", hint)) {
      String role = member.name();
      String name = member.text();
      if (name != null
          && (name.isEmpty() || name.getBytes(UTF_8).length > 63 || !member.isString())) {
        throw Refusal.badOption(
            "the name given for " + role + " is not a column name of 1 to 63 bytes", hint);
      }
      columns.put(
          Spelling.choose("service column", role, Service.values()), Optional.ofNullable(name));
    }
    return columns;
  }

  /** Whether a key can end. */
  public boolean deletes() {
    return reading.findsMissing() || reading.deleted() != null;
  }

  /** Whether exclude names a column, or has a prefix of it that ends in a star. */
  public boolean excludes(String column) {
    return exclude.stream()
        .anyMatch(
            name ->
                name.equalsIgnoreCase(column)
                    || (name.endsWith("*")
                        && column.regionMatches(true, 0, name, 0, name.length() - 1)));
  }

  public String mergeCall() {
    return "SELECT scd" + (history ? 2 : 1) + "_merge('" + label.replace("'", "''") + "')";
  }
}
