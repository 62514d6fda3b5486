package org.pgscd.engine.plan.upkeep;

import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/** The business key of a fact f, as SQL. Its parts are the columns _key_1_LINK onwards. */
record FactKey(DimensionSql db) {
  String part(Attribute part) {
    String column = db.text("f._key_" + (db.dimension().key().indexOf(part) + 1) + "_@@link");
    // An extension's operator takes only its own type.
    boolean cast = !Alias.operator(part.column(), "=").equals("=");
    return column + Sql.when(cast, "::" + part.type()) + Sql.collation(part.column());
  }

  /** As a select list that names its parts as work tables do. */
  String selected() {
    return Sql.list(db.dimension().key(), part -> part(part) + " AS " + Sql.workName(part));
  }

  String matches(Alias other) {
    return Sql.all(
        db.dimension().key(),
        part -> Alias.compare(part.column(), other.value(part), "=", part(part)));
  }
}
