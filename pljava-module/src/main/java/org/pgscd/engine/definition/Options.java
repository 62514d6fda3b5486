package org.pgscd.engine.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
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
 */
public record Options(
    String label,
    TableName table,
    TableName source,
    boolean history,
    Map<Role, List<String>> roles,
    @Nullable String effectiveAt,
    @Nullable String loadedAt,
    @Nullable String deleted,
    OnMissing onMissing,
    BigDecimal maxDeletePercent,
    OnBadRow onBadRow,
    boolean pickTies,
    Layout layout,
    Map<Service, Optional<String>> columns,
    @Nullable String minValidFrom,
    @Nullable String maxValidTo,
    @Nullable Duration endGap,
    @Nullable TimeType timeType,
    String timeZone) {

  /** What it means that a key is not in the source. */
  public enum OnMissing {
    KEEP,
    CLOSE
  }

  /** What a bad source row does to a merge. */
  public enum OnBadRow {
    ERROR,
    REJECT
  }

  public Options {
    if (roles.getOrDefault(Role.KEY, List.of()).isEmpty()) {
      throw Refusal.badOption(
          "dimension " + label + " needs a key", "Name its columns, as in key => '{customer_id}'.");
    }
    if (maxDeletePercent.signum() < 0 || maxDeletePercent.doubleValue() > 100) {
      throw Refusal.badOption("max_delete_percent is out of range", "Give 0 to 100.");
    }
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
    String percent = row.text("max_delete_percent");
    String gap = row.find("end_gap_microseconds");
    String timeType = row.find("time_type");
    return new Options(
        row.text("dimension"),
        new TableName(row.text("schema_name"), row.text("table_name")),
        new TableName(row.text("source_schema"), row.text("source_name")),
        type.equals("2"),
        roles(row),
        row.find("effective_at"),
        row.find("loaded_at"),
        row.find("deleted"),
        Spelling.choose("on_missing", row.text("on_missing"), OnMissing.values()),
        // NaN and the infinities are numerics too, and are refused as out of range.
        new BigDecimal(Character.isDigit(percent.charAt(0)) ? percent : "-1"),
        Spelling.choose("on_bad_row", row.text("on_bad_row"), OnBadRow.values()),
        row.isTrue("pick_ties"),
        Spelling.choose("layout", row.text("layout"), Layout.values()),
        columns(row),
        row.find("min_valid_from"),
        row.find("max_valid_to"),
        gap == null ? null : Duration.ofNanos(1000).multipliedBy(Long.parseLong(gap)),
        timeType == null ? null : Spelling.choose("time_type", timeType, TimeType.values()),
        row.text("time_zone"));
  }

  private static Map<Role, List<String>> roles(Document row) {
    Map<Role, List<String>> roles = new EnumMap<>(Role.class);
    for (Role role : Role.values()) {
      String option = Spelling.word(role);
      if (row.find(option) != null) {
        List<String> names = new ArrayList<>();
        for (String member : row.members(option)) {
          names.add(requireNonNullElse(row.find(member), "NULL"));
        }
        roles.put(role, names);
      }
    }
    return roles;
  }

  private static Map<Service, Optional<String>> columns(Document row) {
    String hint =
        "Map roles to names or to null, as in {\"valid_from\": \"start_date\", \"version\": null}.";
    if (row.find("columns") != null && !row.text("columns").equals("object")) {
      throw Refusal.badOption("columns is not a JSON object", hint);
    }
    Map<Service, Optional<String>> columns = new EnumMap<>(Service.class);
    for (String member : row.members("columns")) {
      String role = member.substring("columns.".length());
      String name = row.find(member);
      if (name != null
          && (name.isEmpty()
              || name.getBytes(UTF_8).length > 63
              || !row.members(member).isEmpty())) {
        throw Refusal.badOption(
            "the name given for " + role + " is not a column name of 1 to 63 bytes", hint);
      }
      columns.put(
          Spelling.choose("service column", role, Service.values()), Optional.ofNullable(name));
    }
    return columns;
  }

  public boolean closesMissing() {
    return onMissing == OnMissing.CLOSE;
  }

  /** Whether source rows carry their own time, where otherwise they take the run's. */
  public boolean dated() {
    return effectiveAt != null;
  }

  /** Whether new tracked values under an old time make a bad row. */
  public boolean refusesStaleTimes() {
    return history && closesMissing() && dated() && loadedAt == null;
  }

  public String mergeCall() {
    return "SELECT scd" + (history ? 2 : 1) + "_merge('" + label.replace("'", "''") + "')";
  }
}
