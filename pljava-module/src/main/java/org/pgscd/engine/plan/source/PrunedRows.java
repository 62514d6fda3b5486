package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Keeps a source that still has its old rows from bringing back what a prune has forgotten. */
public record PrunedRows(DimensionSql db) {

  /** The attributes in which an observation must equal its neighbours to be pruned. */
  public List<Attribute> compared() {
    Dimension dimension = db.dimension();
    return dimension.attributes().stream()
        .filter(
            attribute ->
                (dimension.history() && attribute.role() == Role.TRACK)
                    || attribute.carried().unchanged() != null
                    || attribute.carried().addedLater())
        .toList();
  }

  /** Whether a key's first observation is pruned like any other, since nothing shows it. */
  public boolean takesFirst() {
    return !db.dimension().history()
        && compared().isEmpty()
        && db.dimension().withRole(Role.FIXED).isEmpty();
  }

  /** Drops from the news what the next prune would take again. */
  public List<Step> drop() {
    Reading reading = db.options().reading();
    if (!reading.dated() || reading.wholeHistory() || reading.landed()) {
      return List.of();
    }
    LedgerSql ledger = db.ledger();
    News news = new News(db);
    boolean byPosition = db.timing().ordersByPosition();
    String later =
        byPosition
            ? ledger.compare("entry", ">", "source")
            : "_at >= source._at AND (_at > source._at OR " + ledger.after("entry", "source") + ")";
    String earlier =
        byPosition
            ? ledger.compare("entry", "<=", "source")
            : "_at <= source._at AND (" + later + ") IS NOT TRUE";
    Template statement =
        db.sql(
                """
                WITH ${observations}
                DELETE FROM ${news} WHERE ctid = ANY (ARRAY(
                  SELECT source.ctid FROM ${news} source
                  LEFT JOIN LATERAL (SELECT * FROM observation entry WHERE ${entry is source} AND ${earlier} AND _overruled IS NULL ORDER BY ${newest first} LIMIT 1) before ON true
                  JOIN LATERAL (SELECT * FROM observation entry WHERE ${entry is source} AND ${later} AND _overruled IS NULL ORDER BY ${oldest first} LIMIT 1) next ON true
                  WHERE source._kind = 'live' AND source._problem IS NULL AND source._at <= next._at AND next._at < @pruned_before::timestamptz::${time}
                    AND ${like next} AND ${like before} AND (before._at = source._at AND ${same order}) IS NOT TRUE))
                """)
            .with("observations", ledger.observations())
            .with("news", news.table())
            .with("earlier", earlier)
            .with("later", later)
            .with("newest first", ledger.newestFirst())
            .with("oldest first", ledger.oldestFirst())
            .with("like next", news.equal("next", compared()))
            .with(
                "like before",
                Sql.any(
                    Sql.when(takesFirst(), "before._kind IS NULL"),
                    news.equal("before", compared())))
            .with("same order", ledger.sameOrder("before", "source"));
    return List.of(
        Step.rare(
            "dropping the rows that were pruned.",
            "@pruned_before <> '-infinity'",
            () -> List.of(db.run("Drop them.", statement))));
  }
}
