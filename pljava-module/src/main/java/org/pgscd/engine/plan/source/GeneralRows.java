package org.pgscd.engine.plan.source;

import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** The rows of a batch that are on the general route, as queries for observations. */
public record GeneralRows(SourceRows rows, WorkTable batch) {
  Template good() {
    return where("s._problem IS NULL");
  }

  Template where(String condition) {
    return rows.observations(batch, "s._route = 'general' AND " + condition);
  }

  /** Their keys, as {@link KeyHistories#gather} takes them. */
  public Template keys() {
    DimensionSql db = rows.db();
    return db.sql(
            """
            SELECT ${key}, min(_at) AS _first, max(_at) AS _last${position} FROM ${batch}
            WHERE _route = 'general' AND num_nulls(${key}) = 0 GROUP BY ${key}
            """)
        .with("batch", batch)
        .when(
            "position",
            !rows.table().sequence().isEmpty(),
            ", (array_agg(_sequence1 ORDER BY _sequence1))[1] AS _lowest");
  }
}
