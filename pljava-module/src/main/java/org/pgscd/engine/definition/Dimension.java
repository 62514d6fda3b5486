package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A declaration joined to the table as it is now: all that plans need, short of the source.
 *
 * @param ledger the table beside it that holds what its rows cannot give back
 * @param journal the table beside it that holds what recent runs replaced
 * @param cryptoSchema where pgcrypto is, if it is installed
 */
public record Dimension(
    Declaration declaration,
    List<Attribute> key,
    List<Attribute> attributes,
    Map<Service, Column> service,
    Table table,
    Table ledger,
    Table journal,
    @Nullable String cryptoSchema) {

  public static Dimension of(
      Declaration declaration,
      Table table,
      Table ledger,
      Table journal,
      @Nullable String cryptoSchema) {
    List<Attribute> key = new ArrayList<>();
    List<Attribute> attributes = new ArrayList<>();
    for (Carried carried : declaration.carried()) {
      (carried.role() == Role.KEY ? key : attributes)
          .add(new Attribute(carried, table.require(carried.name())));
    }
    Map<Service, Column> service = new EnumMap<>(Service.class);
    for (Map.Entry<Service, String> named : declaration.service().entrySet()) {
      service.put(named.getKey(), table.require(named.getValue()));
    }
    return new Dimension(
        declaration, key, attributes, service, table, ledger, journal, cryptoSchema);
  }

  public Options options() {
    return declaration.options();
  }

  public Periods periods() {
    return declaration.periods();
  }

  public boolean history() {
    return options().history();
  }

  public boolean has(Service role) {
    return service.containsKey(role);
  }

  public Column column(Service role) {
    return requireNonNull(service.get(role));
  }

  /** The key and the attributes. */
  public List<Attribute> carried() {
    List<Attribute> all = new ArrayList<>(key);
    all.addAll(attributes);
    return all;
  }

  /** The attributes that the ledger has: those carried now, and those that once were. */
  public List<Attribute> everCarried() {
    List<Attribute> all = new ArrayList<>(attributes);
    for (Column kept : ledger.columns().values()) {
      String name =
          table.columns().keySet().stream()
              .filter(column -> Spelling.beside(column).equals(kept.name()))
              .findFirst()
              .orElse(kept.name().replaceFirst("^__", "_"));
      boolean isOurs = kept.name().matches("_[a-z].*");
      if (!isOurs && declaration.carried(name).isEmpty()) {
        all.add(
            new Attribute(
                new Carried(name, name, Role.IGNORE, kept.baseType(), false, null),
                kept.named(name)));
      }
    }
    return all;
  }

  /** The attributes in which two rows must differ to be a tie. */
  public List<Attribute> outsideIgnore() {
    return where(each -> each.role() != Role.IGNORE && !isListed(each, Role.IGNORE));
  }

  public List<Attribute> withRole(Role... roles) {
    return where(each -> Arrays.asList(roles).contains(each.role()));
  }

  public List<Attribute> where(Predicate<Attribute> wanted) {
    return attributes.stream().filter(wanted).toList();
  }

  public List<Attribute> tracked() {
    return withRole(Role.TRACK);
  }

  /** Whether an option lists a column, whatever role type 1 makes of that. */
  private boolean isListed(Attribute attribute, Role... roles) {
    return Stream.of(roles)
        .flatMap(role -> options().roles().getOrDefault(role, List.of()).stream())
        .anyMatch(attribute.source()::equalsIgnoreCase);
  }

  /** The tracked attributes that every observation has. */
  public List<Attribute> trackedFromTheStart() {
    return where(each -> each.role() == Role.TRACK && !each.addedLater());
  }

  /** The attributes that follow the source from one observation to the next. */
  public List<Attribute> following() {
    return withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE);
  }

  /** The tracked attributes. Type 1 treats others like them, but those are not among these. */
  public List<Attribute> declaredAsTracked() {
    Predicate<Attribute> other =
        each ->
            isListed(each, Role.OVERWRITE, Role.UPDATE_LATEST)
                || each.source().equalsIgnoreCase(options().reading().loadedAt());
    return where(each -> each.role() == Role.TRACK && (history() || !other.test(each)));
  }

  /** Whether some column has one value in all of a key's versions. */
  public boolean spansVersions() {
    return history() && !withRole(Role.OVERWRITE, Role.FIXED).isEmpty();
  }

  /** The same dimension, but each version has its own value in such a column. */
  public Dimension withoutSpanning() {
    List<Attribute> own = new ArrayList<>();
    for (Attribute attribute : attributes) {
      Role role = attribute.role().takesFirst() ? Role.IGNORE : Role.UPDATE_LATEST;
      own.add(
          history() && attribute.role().spansVersions()
              ? new Attribute(attribute.carried().withRole(role), attribute.column())
              : attribute);
    }
    return new Dimension(declaration, key, own, service, table, ledger, journal, cryptoSchema);
  }

  /** The same dimension under another min_valid_from. */
  public Dimension withFirstStart(@Nullable String start) {
    Periods periods = new Periods(periods().type(), start, periods().openEnd(), periods().endGap());
    return of(declaration.withPeriods(periods), table, ledger, journal, cryptoSchema);
  }

  public Duration resolution() {
    return Periods.resolution(service.get(Service.VALID_FROM));
  }

  /** Whether no two rows of a key may share a start, even if one is retired. */
  public boolean startsAreUnique() {
    return !has(Service.SURROGATE) || declaration.uniqueStarts();
  }

  public TimeRules timing() {
    return declaration.timing();
  }

  /** The attributes that came after some of the rows. */
  public List<Attribute> addedLater() {
    return where(Attribute::addedLater);
  }

  /** Whether a source row may leave values unstated. */
  public boolean inherits() {
    return !options().reading().unchanged().isEmpty();
  }

  /** Whether each run is a full extract of only some scopes. */
  public boolean scoped() {
    return !options().reading().missingWithin().isEmpty();
  }

  /** The attributes that a source row may leave unstated. */
  public List<Attribute> inheriting() {
    return where(Attribute::inherits);
  }

  /** The columns of missing_within. */
  public List<Attribute> scope() {
    List<String> sources = carried().stream().map(Attribute::source).toList();
    return options().reading().missingWithin().stream()
        .map(name -> carried().get(sources.indexOf(Spelling.match(name, sources).orElseThrow())))
        .toList();
  }

  /** The part of the key that its rows are distributed by, on a cluster. */
  public Optional<Attribute> distributedBy() {
    List<String> names = key.stream().map(Attribute::source).toList();
    return Optional.ofNullable(options().distributeBy())
        .flatMap(name -> Spelling.match(name, names))
        .map(name -> key.get(names.indexOf(name)));
  }
}
