package org.pgscd.engine.definition;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A declaration joined to the table as it is now: all that plans need, short of the source.
 *
 * @param ledger the table beside it that holds what its rows cannot give back
 * @param cryptoSchema where pgcrypto is, if it is installed
 */
public record Dimension(
    Declaration declaration,
    List<Attribute> key,
    List<Attribute> attributes,
    Map<Service, Column> service,
    TableName ledger,
    @Nullable String cryptoSchema) {

  public static Dimension of(
      Declaration declaration, Table table, TableName ledger, @Nullable String cryptoSchema) {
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
    return new Dimension(declaration, key, attributes, service, ledger, cryptoSchema);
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

  public List<Attribute> withRole(Role... roles) {
    List<Attribute> found = new ArrayList<>();
    for (Attribute attribute : attributes) {
      if (Arrays.asList(roles).contains(attribute.role())) {
        found.add(attribute);
      }
    }
    return found;
  }

  /** The attributes whose values the ledger leaves to the dimension's rows. */
  public List<Attribute> shared() {
    return sharedWithLedger(true);
  }

  /** The attributes whose values the ledger holds for each observation. */
  public List<Attribute> observed() {
    return sharedWithLedger(false);
  }

  private List<Attribute> sharedWithLedger(boolean shared) {
    List<Attribute> found = new ArrayList<>();
    for (Attribute attribute : attributes) {
      if (attribute.carried().sharedWithLedger() == shared) {
        found.add(attribute);
      }
    }
    return found;
  }

  public Duration resolution() {
    return Periods.resolution(service.get(Service.VALID_FROM));
  }
}
