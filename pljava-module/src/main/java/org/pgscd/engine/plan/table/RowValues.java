package org.pgscd.engine.plan.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.sql.Sql;

/** What a write of row s puts in each column of the dimension, as SQL by column name. */
record RowValues(DimensionSql db) {
  Map<String, String> inserted(List<Attribute> columns, String timeType, String intoEmpty) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(attribute -> values.put(attribute.name(), Alias.S.value(attribute)));
    values.putAll(new ServiceValues(db).ofInsert(columns, timeType, intoEmpty));
    return values;
  }

  Map<String, String> updated(List<Attribute> revalued) {
    Map<String, String> values = new ServiceValues(db).ofUpdate();
    for (Attribute each : revalued) {
      values.put(
          each.name(),
          Sql.either(Alias.S.differs(Alias.D, each), Alias.S.value(each), Alias.D.value(each)));
    }
    if (rehashes(revalued)) {
      String hash =
          new ServiceValues(db).hash(each -> values.getOrDefault(each.name(), Alias.D.value(each)));
      values.put(
          db.dimension().column(Service.HASH).name(),
          Sql.either(sameTracked(), db.column("d.", Service.HASH), hash));
    }
    return values;
  }

  /** The columns that an update may replace, each with the condition under which it does. */
  Map<String, String> changing(List<Attribute> revalued, boolean movesStarts) {
    Dimension dimension = db.dimension();
    Map<String, String> changing = new LinkedHashMap<>();
    revalued.forEach(each -> changing.put(each.name(), Alias.S.differs(Alias.D, each)));
    if (rehashes(revalued)) {
      changing.put(dimension.column(Service.HASH).name(), "NOT (" + sameTracked() + ")");
    }
    if (movesStarts && dimension.history()) {
      changing.put(dimension.column(Service.VALID_FROM).name(), db.text("s._from <> ${d.from}"));
    }
    return changing;
  }

  private boolean rehashes(List<Attribute> revalued) {
    return db.dimension().has(Service.HASH) && !revalued.isEmpty();
  }

  private String sameTracked() {
    return db.term("s.tracked = d.tracked");
  }
}
