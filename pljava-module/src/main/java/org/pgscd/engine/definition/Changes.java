package org.pgscd.engine.definition;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * How a dimension's carried columns differ from those of its prior declaration.
 *
 * @param moved the prior form of each column that has another role now, or is left out
 */
public record Changes(List<Carried> added, List<Carried> moved) {
  public static Changes between(Declaration prior, List<Carried> carried) {
    Map<String, Role> roles =
        carried.stream().collect(Collectors.toMap(Carried::name, Carried::role));
    return new Changes(
        carried.stream().filter(column -> prior.carried(column.name()).isEmpty()).toList(),
        prior.carried().stream()
            .filter(column -> roles.get(column.name()) != column.role())
            .toList());
  }
}
