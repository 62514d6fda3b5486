package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Sets a source row against an observation, or against its key's current row, "shown". */
record Comparisons(DimensionSql db) {
  static final Alias SOURCE = Alias.named("source");

  /**
   * Whether the row would leave some columns of the current row as they are. This names _unstated
   * once, since the planner copies a source row's whole expression for it into each mention.
   */
  String agrees(List<Attribute> attributes) {
    Alias shown = Alias.named("shown");
    List<Attribute> optional = attributes.stream().filter(Attribute::inherits).toList();
    String differing = db.ledger().setOf(optional, each -> SOURCE.differs(shown, each));
    return Sql.all(
        Sql.all(attributes, each -> Sql.when(!each.inherits(), SOURCE.same(shown, each))),
        Sql.when(
            !optional.isEmpty(),
            "(" + differing + " <@ coalesce(source._unstated, '{}')) IS NOT FALSE"));
  }

  /** Whether there is a current row, and this one would leave it as it is. */
  String agreesWithRow() {
    return Sql.all("shown._from IS NOT NULL", agrees(db.dimension().following()));
  }

  /** Whether the row says just what an observation does, in some columns. */
  Template equal(String other, List<Attribute> attributes) {
    String live =
        "${it}._kind = 'live' AND ${same}${inherits? AND ${it}._unstated IS NOT DISTINCT FROM source._unstated}${newer columns? AND ${it}._lacks IS NULL}";
    String deleted =
        "${it}._kind <> 'live'${timed deletions? AND ${it}._ends_at IS NOT DISTINCT FROM source._ends_at}";
    return db.sql(
            db.options().deletes()
                ? Sql.either("source._kind = 'live'", live + "\n ", deleted)
                : live)
        .with("it", other)
        .with("same", SOURCE.same(Alias.named(other), attributes));
  }

  /** The same in all columns. */
  Template equal(String other) {
    return equal(other, db.dimension().attributes());
  }

  /** Whether a live row and a live observation state different values of a tracked column. */
  String contradicts(String other) {
    String differs = Sql.any(db.dimension().declaredAsTracked(), each -> contradicts(other, each));
    return Sql.all("source._kind = 'live'", other + "._kind = 'live'", differs);
  }

  private String contradicts(String other, Attribute attribute) {
    String unstated =
        Sql.when(attribute.inherits(), db.ledger().isIn(attribute, "source._unstated"));
    String silent = Sql.any(unstated, db.ledger().isSilent(attribute, other));
    return Sql.all(
        SOURCE.differs(Alias.named(other), attribute),
        Sql.when(!silent.equals("false"), "NOT " + silent));
  }

  /** The same for its key's last observation, unless the current row has been put right already. */
  String contradictsLast() {
    String putRight =
        Sql.all("shown._from IS NOT NULL", agrees(db.dimension().declaredAsTracked()));
    return Sql.all(contradicts("last"), "NOT (" + putRight + ")");
  }
}
