package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Group;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Writes the versions of the general route to the dimension. */
record VersionWrites(DimensionSql terms, SourceRows intake, Writer writer) {

  List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    if (terms.dimension().has(Service.TOMBSTONE)) {
      steps.add(shortenTombstones());
    }
    if (terms.dimension().history()) {
      // In this order, no key has two current rows even for a moment.
      steps.add(update("Update the rows that are not current.", " AND v._to IS NOT NULL"));
      steps.add(update("Update the current rows.", " AND v._to IS NULL"));
    } else if (!updatedValues().isEmpty()) {
      steps.add(update("Update the rows that changed.", ""));
    }
    steps.add(insert());
    return steps;
  }

  /** Joins version v to the pool row of each group, under the group's name. */
  private String poolJoins(String join) {
    return Group.each(
        Group.of(terms.dimension()), "\n" + join + " pg_temp._scd_pool # ON #._id = v.#_id");
  }

  private Map<String, String> updatedValues() {
    Dimension dimension = terms.dimension();
    Map<Attribute, String> attributes = new LinkedHashMap<>();
    for (Group group : Group.of(dimension)) {
      for (Attribute attribute : group.attributes()) {
        attributes.put(
            attribute,
            "CASE WHEN v."
                + group.name()
                + "_id IS NULL THEN "
                + Alias.D.value(attribute)
                + " ELSE "
                + Alias.work(group.name()).value(attribute)
                + " END");
      }
    }
    Map<String, String> values = writer.period("v._from", "v._to", "v._status", "v._number");
    attributes.forEach((attribute, value) -> values.put(Sql.name(attribute.name()), value));
    if (dimension.has(Service.HASH)) {
      values.put(
          terms.column("", Service.HASH),
          "CASE WHEN num_nonnulls(v._track_id"
              + Group.each(Group.lateTracked(dimension), ", v.#_id")
              + ") = 0 THEN "
              + terms.column("d.", Service.HASH)
              + "\n  ELSE "
              + writer.hash(
                  attribute -> attributes.getOrDefault(attribute, Alias.D.value(attribute)))
              + " END");
    }
    return values;
  }

  private Step update(String comment, String which) {
    return new Step.Run(
        comment,
        terms.sql(
            """
            UPDATE ${dimension} d
            SET ${values}
            FROM pg_temp._scd_version v${joins}
            WHERE ${addressed}
            """,
            "values",
            Writer.assignments(updatedValues()),
            "joins",
            poolJoins("LEFT JOIN"),
            "addressed",
            writer.addressed("pg_temp._scd_version", "v", "v._write = 'update'" + which)),
        "written");
  }

  private Step insert() {
    Dimension dimension = terms.dimension();
    List<String> values = new ArrayList<>(List.of(Alias.work("_track").values(dimension.key())));
    Group.of(dimension)
        .forEach(group -> values.add(Alias.work(group.name()).values(group.attributes())));
    return new Step.Run(
        "Add the versions that have no row.",
        writer.insertVersions(
            terms.sql(
                """
                SELECT v._stated_at, v._from, v._to, v._status, v._number,
                       ${values}
                FROM pg_temp._scd_version v${joins}
                WHERE v._write = 'insert'
                ORDER BY v._key, v._from
                """,
                "values",
                Sql.list(values),
                "joins",
                poolJoins("JOIN")),
            dimension.carried(),
            intake.timeType(),
            false));
  }

  /** The tombstones that a version now covers part of, each with the end that it is left with. */
  private String coveredTombstones() {
    return terms.sql(
        """
        SELECT r._table, r._address, r._at AS _from, min(v._from) AS _end
        FROM pg_temp._scd_pool r
        JOIN pg_temp._scd_version v ON v._key = r._key AND v._stretch IS NOT NULL
         AND coalesce(v._to > r._at, true) AND coalesce(v._from < r._to, true)
        WHERE r._kind = 'tombstone'
        GROUP BY 1, 2, 3
        """);
  }

  Step countTombstones() {
    return new Step.Let(
        "Count the tombstones that end.",
        terms.sql(
            "SELECT @updated::bigint + count(*) AS updated FROM (\n  ${covered}) t",
            "covered",
            coveredTombstones()));
  }

  private Step shortenTombstones() {
    String to =
        "CASE WHEN t._end > t._from THEN "
            + terms.validTo("t._from", "t._end")
            + " ELSE "
            + terms.lessGap("t._from")
            + " END";
    return new Step.Run(
        "End each tombstone where its key lives again.",
        terms.sql(
            """
            WITH covered AS (
              ${covered})
            UPDATE ${dimension} d SET ${values}
            FROM covered t
            WHERE ${addressed}
            """,
            "covered",
            coveredTombstones(),
            "values",
            Writer.assignments(writer.period("t._from", to, "'H'", terms.term("d.number"))),
            "addressed",
            writer.addressed("covered", "t", "true")),
        "written");
  }
}
