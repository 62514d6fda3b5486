package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The options of a dimension, and what they came to for its table. This is what the registry holds.
 *
 * @param created whether we made the table, as opposed to adopting it
 * @param widened whether its key has gained a column
 * @param uniqueStarts whether an index of the table keeps a key's rows from sharing a start
 * @param unknownMembers those that are declared, in order, and then those that were adopted
 */
public record Declaration(
    Options options,
    Map<Service, String> service,
    List<Carried> carried,
    Periods periods,
    Flag flag,
    boolean created,
    boolean widened,
    boolean uniqueStarts,
    TimeRules timing,
    List<UnknownMember> unknownMembers) {

  public static Declaration read(Options options, Document settled, List<Carried> carried) {
    Map<Service, String> service = new EnumMap<>(Service.class);
    for (Document.Member named : settled.entries("service", "")) {
      service.put(
          Spelling.choose("service column", named.name(), Service.values()),
          requireNonNull(named.text()));
    }
    return new Declaration(
        options,
        service,
        carried,
        new Periods(
            Spelling.choose("time_type", settled.text("time_type"), TimeType.values()),
            settled.find("min_valid_from"),
            settled.find("open_end"),
            Duration.ofNanos(1000)
                .multipliedBy(Long.parseLong(settled.text("end_gap_microseconds")))),
        new Flag(settled.text("flag_yes"), settled.text("flag_no")),
        settled.isTrue("created"),
        settled.isTrue("widened"),
        settled.isTrue("unique_starts"),
        TimeRules.of(options, settled.isTrue("timed_deletions"), settled.isTrue("renews")),
        settled.objects("unknown_members", "").stream().map(UnknownMember::read).toList());
  }

  /** The unknown members that the options list. The first is for facts that match no version. */
  public List<UnknownMember> declaredMembers() {
    return unknownMembers.subList(0, options.unknownMembers().size());
  }

  Declaration withPeriods(Periods others) {
    return new Declaration(
        options,
        service,
        carried,
        others,
        flag,
        created,
        widened,
        uniqueStarts,
        timing,
        unknownMembers);
  }

  public Optional<Carried> carried(String name) {
    return carried.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  public List<String> key() {
    return carried.stream().filter(column -> column.role() == Role.KEY).map(Carried::name).toList();
  }
}
