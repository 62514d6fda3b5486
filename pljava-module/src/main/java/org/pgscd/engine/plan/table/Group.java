package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;

/**
 * Attributes that a version takes together from one observation. The general rules never look at
 * values: within a key, each distinct set of a group's values has a number, in column {@code name}.
 */
public record Group(String name, Role role, List<Attribute> attributes, boolean late) {

  /** The tracked group first, then the others that have attributes. A late column stands alone. */
  public static List<Group> of(Dimension dimension) {
    List<Group> groups = new ArrayList<>();
    for (Role role :
        List.of(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE, Role.IGNORE, Role.FIXED)) {
      List<Attribute> members = dimension.withRole(role);
      members.removeIf(attribute -> attribute.carried().late());
      if (role == Role.TRACK || !members.isEmpty()) {
        groups.add(new Group("_" + Spelling.word(role), role, members, false));
      }
    }
    for (Attribute attribute : dimension.attributes()) {
      if (attribute.carried().late()) {
        groups.add(new Group("_added" + groups.size(), attribute.role(), List.of(attribute), true));
      }
    }
    return groups;
  }

  /** All but the tracked group: those that the ledger holds for each observation. */
  public static List<Group> observed(Dimension dimension) {
    List<Group> groups = of(dimension);
    return groups.subList(1, groups.size());
  }

  /** The late columns whose change opens a version. */
  public static List<Group> lateTracked(Dimension dimension) {
    return of(dimension).stream().filter(group -> group.late && group.role == Role.TRACK).toList();
  }

  /** A template filled once for each group, with {@code #} for its name. */
  public static String each(List<Group> groups, String template) {
    return groups.stream()
        .map(group -> template.replace("#", group.name))
        .collect(Collectors.joining());
  }

  /** The number of a row's values. That of a late column is NULL while the column is. */
  public String number() {
    String order = Sql.list(attributes.stream().map(Alias.BARE::comparable).toList());
    String rank =
        attributes.isEmpty()
            ? "1::bigint"
            : "dense_rank() OVER (PARTITION BY _key ORDER BY " + order + ")";
    return late ? "CASE WHEN num_nulls(" + order + ") = 0 THEN " + rank + " END" : rank;
  }
}
