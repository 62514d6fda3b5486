package org.pgscd.engine.plan.schema;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Creates a dimension's ledger, or changes its columns to match the dimension's. */
public record LedgerPlan(Dimension dimension, Feed feed) {
  private static final String COMMENT =
      "Kept by pgscd: what was observed of the dimension beside it that its rows cannot give back. Do not edit.";

  /** Whether an existing ledger has the dimension's key, whose columns come first. */
  public boolean hasKeyOf(Table ledger) {
    List<String> key = dimension.key().stream().map(part -> Alias.workName(part.name())).toList();
    return key.equals(
        ledger.columns().keySet().stream().takeWhile(name -> !name.equals("_at")).toList());
  }

  public List<Step> create() {
    DimensionSql terms = new DimensionSql(dimension);
    List<String> values = new ArrayList<>();
    dimension.attributes().forEach(attribute -> values.add(",\n" + definition(attribute)));
    Column loadedAt = loadedAt();
    return List.of(
        new Step.Run(
            "Create the ledger.",
            terms.sql(
                """
            CREATE TABLE ${ledger} (
              ${key columns},
              _at ${time} NOT NULL,
              _stated_at ${time},
              _version_from ${time},
              _kind text NOT NULL,
              _opens boolean,
              _columns text[]${loaded}${values});
            CREATE INDEX ON ${ledger} (${key}, _at);
            CREATE INDEX ON ${ledger} (${key}) WHERE _kind IN ('placeholder', 'floor');
            CREATE INDEX ON ${ledger} (${key}) WHERE ${revival};
            ALTER TABLE ${ledger} REPLICA IDENTITY FULL;
            COMMENT ON TABLE ${ledger} IS ${comment}
            """,
                "key columns",
                Sql.list(
                    dimension.key().stream().map(part -> definition(part) + " NOT NULL").toList()),
                "loaded",
                loadedAt == null ? "" : ",\n_loaded_at " + type(loadedAt),
                "values",
                String.join("", values),
                "comment",
                Sql.literal(COMMENT))));
  }

  public Step drop() {
    return new Step.Run(
        "Drop the ledger of a table that has no history.",
        "DROP TABLE " + Sql.name(dimension.ledger()));
  }

  /**
   * The steps that it takes, if any.
   *
   * @param otherLoadedAt whether the declaration now names another loaded_at column
   */
  public List<Step> alter(Table ledger, boolean otherLoadedAt) {
    List<String> changes = new ArrayList<>();
    for (Attribute attribute : dimension.carried()) {
      Column kept = ledger.columns().get(Alias.workName(attribute.name()));
      String name = Alias.BARE.value(attribute);
      if (kept == null) {
        changes.add("ADD COLUMN " + definition(attribute));
      } else if (!type(kept).equals(type(attribute.column()))) {
        changes.add(
            "ALTER "
                + name
                + " TYPE "
                + type(attribute.column())
                + " USING "
                + name
                + "::"
                + attribute.column().baseType());
      }
    }
    Column loadedAt = loadedAt();
    Column kept = ledger.columns().get("_loaded_at");
    if (loadedAt != null && kept == null) {
      changes.add("ADD COLUMN _loaded_at " + type(loadedAt));
    } else if (loadedAt != null && kept != null && otherLoadedAt) {
      changes.add("ALTER _loaded_at TYPE " + type(loadedAt) + " USING NULL");
    } else if (loadedAt != null && kept != null && !type(kept).equals(type(loadedAt))) {
      if (!Capacity.fits(kept.baseType(), loadedAt.baseType())) {
        throw new Refusal(
            SqlState.BAD_TYPE,
            "column \""
                + loadedAt.name()
                + "\" of "
                + feed.source().name()
                + " can no longer be compared with the stored loaded_at",
            "Cast it to " + kept.baseType() + " in a staging view, or name another column.");
      }
      changes.add("ALTER _loaded_at TYPE " + type(loadedAt));
    }
    return changes.stream()
        .<Step>map(
            change ->
                new Step.Run(
                    "Change the ledger's columns.",
                    "ALTER TABLE " + Sql.name(dimension.ledger()) + " " + change))
        .toList();
  }

  private @Nullable Column loadedAt() {
    return feed.effectiveAt() == null ? null : feed.loadedAt();
  }

  private static String definition(Attribute attribute) {
    return Alias.BARE.value(attribute) + " " + type(attribute.column());
  }

  private static String type(Column column) {
    return column.baseType() + TablePlan.collation(column);
  }
}
