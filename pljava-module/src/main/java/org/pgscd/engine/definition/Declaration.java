package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The options of a dimension, and what they came to for its table. This is what the registry holds.
 *
 * @param created whether we made the table, as opposed to adopting it
 * @param inherited whether it has rows written under other rules: adopted, or before a role changed
 */
public record Declaration(
    Options options,
    Map<Service, String> service,
    List<Carried> carried,
    Periods periods,
    Flag flag,
    boolean created,
    boolean inherited) {

  public static Declaration read(Document row) {
    Map<Service, String> service = new EnumMap<>(Service.class);
    for (Service role : Service.values()) {
      String name = row.find("settled.service." + role.name());
      if (name != null) {
        service.put(role, name);
      }
    }
    List<Carried> carried = new ArrayList<>();
    while (row.find("settled.carried." + carried.size()) != null) {
      carried.add(Carried.read(row, "settled.carried." + carried.size()));
    }
    return new Declaration(
        Options.read(row),
        service,
        carried,
        new Periods(
            TimeType.valueOf(row.text("settled.time_type")),
            row.find("settled.min_valid_from"),
            row.find("settled.open_end"),
            Duration.ofNanos(1000)
                .multipliedBy(Long.parseLong(row.text("settled.end_gap_microseconds")))),
        new Flag(row.text("settled.flag_yes"), row.text("settled.flag_no")),
        row.isTrue("settled.created"),
        row.isTrue("settled.inherited"));
  }

  public Optional<Carried> carried(String name) {
    return carried.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  public List<String> key() {
    return carried.stream().filter(column -> column.role() == Role.KEY).map(Carried::name).toList();
  }

  /** The first option that differs and that stored history depends on. */
  public Optional<String> firstBindingChange(Declaration before) {
    Map<String, Boolean> kept = new LinkedHashMap<>();
    kept.put("key", key().equals(before.key()));
    kept.put("type", options.history() == before.options.history());
    kept.put(
        "effective_at",
        requireNonNullElse(options.effectiveAt(), "")
            .equalsIgnoreCase(requireNonNullElse(before.options.effectiveAt(), "")));
    kept.put("time_type", periods.type() == before.periods.type());
    kept.put("time_zone", options.timeZone().equalsIgnoreCase(before.options.timeZone()));
    kept.put("max_valid_to", Objects.equals(periods.openEnd(), before.periods.openEnd()));
    kept.put("end_gap", periods.endGap().equals(before.periods.endGap()));
    return kept.entrySet().stream()
        .filter(option -> !option.getValue())
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
