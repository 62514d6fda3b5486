package org.pgscd.engine.plan.table;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Sql;

/** The terms "d.from", "d.current" and so on, which say what row d of the dimension is. */
record RowTerms(DimensionSql db) {
  @Nullable String find(String name) {
    PeriodSql periods = db.periods();
    return switch (name) {
      case "is addressed" -> "d.ctid = s._address AND d.tableoid = s._table";
      case "row" -> db.journal().row();
      case "surrogate" -> column(Service.SURROGATE);
      case "number" -> column(Service.VERSION) + "::bigint";
      case "status" -> column(Service.STATUS) + "::text";
      case "member" -> Sql.all(db.dimension().declaration().unknownMembers(), this::isNot);
      case "tombstone" ->
          !db.dimension().has(Service.TOMBSTONE)
              ? "false"
              : "coalesce(lower("
                  + column(Service.TOMBSTONE)
                  + "::text) IN ('true', 't', '1', 'y'), false)";
      case "retired" -> periods.retired();
      case "open" -> periods.open("d.");
      case "flagged" -> periods.flagged("d.");
      case "current" -> Sql.all(periods.indexedCurrent("d."), real());
      case "version" -> Sql.all(db.text("${history?NOT ${d.retired}}"), real());
      case "from" -> periods.of(Service.VALID_FROM);
      case "valid_to" -> periods.of(Service.VALID_TO);
      case "to" -> db.text("CASE WHEN NOT ${d.open} THEN ${d.valid_to} END");
      case "end" -> end();
      default -> null;
    };
  }

  private String column(Service role) {
    return db.dimension().has(role) ? db.column("d.", role) : "NULL";
  }

  private String isNot(UnknownMember unknown) {
    return column(Service.SURROGATE) + " IS DISTINCT FROM " + Sql.literal(unknown.surrogate());
  }

  private String real() {
    return Sql.all(db.term("d.member"), db.text("${has tombstone?NOT ${d.tombstone}}"));
  }

  /** The end of the period without the gap, or NULL if it is open. */
  private String end() {
    Duration gap = db.dimension().periods().endGap();
    if (gap.compareTo(db.dimension().resolution()) <= 0) {
      return db.term("d.to") + Sql.when(!gap.isZero(), " + " + Sql.interval(gap));
    }
    String ended =
        db.text(
            "coalesce(l._ends_at, CASE WHEN l._at > ${d.from} THEN l._at ELSE greatest(l._seen_at, l._at + interval '1 microsecond') END)");
    // A period shorter than the gap was stored with valid_to = valid_from: its end is what follows.
    return db.sql(
            """
            CASE WHEN ${d.open} THEN NULL
                 WHEN ${d.valid_to} <> ${d.from} THEN ${d.valid_to} + ${gap}
                 ELSE least(${d.valid_to} + ${gap},
                            (SELECT min(${next}) FROM ${dimension} n
                             WHERE ${n is d} AND ${next} > ${d.from} AND ${next to} IS DISTINCT FROM ${next} - ${gap}),
                            (SELECT min(${slot}) FROM ${ledger} l
                             WHERE ${d.status} IS DISTINCT FROM 'H' AND ${l is d} AND l._kind ${is deletion} AND ${stands} AND ${slot} > ${d.from})) END
            """)
        .with("gap", Sql.interval(gap))
        .with("next", db.column("n.", Service.VALID_FROM))
        .with("next to", db.column("n.", Service.VALID_TO))
        .with("slot", db.periods().slot(ended))
        .toString();
  }
}
