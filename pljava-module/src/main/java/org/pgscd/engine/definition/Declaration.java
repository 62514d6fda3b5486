package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The options of a dimension, and what they came to for its table. This is what the registry holds.
 *
 * @param created whether we made the table, as opposed to adopting it
 * @param hasRowsOfOtherRules whether it has rows that were adopted, or written before a role
 *     changed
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
    boolean hasRowsOfOtherRules,
    boolean uniqueStarts,
    SourceKind.Timing timing,
    List<UnknownMember> unknownMembers) {

  public static Declaration read(Options options, Document settled, List<Carried> carried) {
    Map<Service, String> service = new EnumMap<>(Service.class);
    for (Document.Member named : settled.entries("service", "")) {
      service.put(
          Spelling.choose("service column", named.name(), Service.values()),
          requireNonNull(named.text()));
    }
    // Release 1 stored no timing. It is settled before the next merge.
    String timing =
        requireNonNullElse(
            settled.find("timing"), options.reading().effectiveAt() == null ? "run" : "stated");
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
        settled.isTrue("inherited"),
        settled.isTrue("unique_starts"),
        Spelling.choose("timing", timing, SourceKind.Timing.values()),
        settled.objects("unknown_members", "").stream().map(UnknownMember::read).toList());
  }

  /** The unknown members that the options list. The first is for facts that match no version. */
  public List<UnknownMember> declaredMembers() {
    return unknownMembers.subList(0, options.unknownMembers().size());
  }

  public SourceKind kind() {
    return SourceKind.of(timing, options.reading());
  }

  /** Whether observations that shaped no version under another declaration might under this one. */
  public boolean mayShowWhatWasHiddenBy(Declaration before) {
    SourceKind was = before.kind();
    boolean ordersOtherwise =
        timing != before.timing
            || !options.reading().sequence().equals(before.options.reading().sequence())
            || was.keepsEachLoad() != kind().keepsEachLoad();
    return ordersOtherwise && (was.softDeletes() || was.sequenced() || was.keepsEachLoad());
  }

  public Optional<Carried> carried(String name) {
    return carried.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  public List<String> key() {
    return carried.stream().filter(column -> column.role() == Role.KEY).map(Carried::name).toList();
  }
}
