package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;

/** Keeps a source that still has its old rows from bringing back what a prune has forgotten. */
public record PrunedRows(DimensionSql db) {
  /** The attributes in which an observation must equal its neighbours to be pruned. */
  public List<Attribute> compared() {
    boolean history = db.dimension().history();
    return db.dimension()
        .where(
            each -> (history && each.role() == Role.TRACK) || each.inherits() || each.addedLater());
  }

  /** Whether a key's first observation is pruned like any other, since nothing shows it. */
  public boolean takesFirst() {
    return !db.dimension().history()
        && compared().isEmpty()
        && db.dimension().withRole(Role.FIXED).isEmpty();
  }

  /** Drops from the news what the next prune would take again. */
  Step drop() {
    return !db.reading().dated() || db.reading().wholeHistory() || db.reading().landed()
        ? Step.NONE
        : Step.rare(
            "dropping the rows that were pruned.", "@pruned_before <> '-infinity'", this::delete);
  }

  private Step delete() {
    boolean byPosition = db.timing().ordersByPosition();
    String later =
        byPosition
            ? db.ledger().compare("entry", ">", "source")
            : db.text("_at >= source._at AND (_at > source._at OR ${entry after source})");
    String earlier =
        byPosition
            ? db.ledger().compare("entry", "<=", "source")
            : "_at <= source._at AND (" + later + ") IS NOT TRUE";
    return db.run(
            "Drop them.",
            """
            WITH ${observations}
            DELETE FROM ${news} WHERE ctid = ANY (ARRAY(
              SELECT source.ctid FROM ${news} source
              LEFT JOIN LATERAL (SELECT * FROM observation entry WHERE ${entry is source} AND ${earlier} AND _overruled IS NULL ORDER BY ${newest first} LIMIT 1) before ON true
              JOIN LATERAL (SELECT * FROM observation entry WHERE ${entry is source} AND ${later} AND _overruled IS NULL ORDER BY ${oldest first} LIMIT 1) next ON true
              WHERE source._kind = 'live' AND source._problem IS NULL AND source._at <= next._at AND next._at < @pruned_before::timestamptz::${time}
                AND ${like next} AND (${takes first?before._kind IS NULL OR }${like before}) AND (before._at = source._at AND ${same order}) IS NOT TRUE))
            """)
        .with("earlier", earlier)
        .with("later", later)
        .with("like next", new Comparisons(db).equal("next", compared()))
        .with("takes first", takesFirst())
        .with("like before", new Comparisons(db).equal("before", compared()))
        .with("same order", db.ledger().sameOrder("before", "source"));
  }
}
