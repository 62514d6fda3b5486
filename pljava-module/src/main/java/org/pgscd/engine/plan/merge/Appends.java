package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.Timeline;
import org.pgscd.engine.plan.history.Versions;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The append path, for keys whose new rows all come after what is stored. Such rows cannot change
 * the past, so the key's current row stands in for its whole history. The rules are the {@link
 * Timeline}'s.
 */
record Appends(DimensionSql db, Source source, SourceRows rows, WorkTable batch) {
  /** The key's last entry l, for a row s that meets a condition. */
  static Template lastEntry(DimensionSql db, String condition) {
    return db.sql(
            "LEFT JOIN LATERAL (SELECT ctid, * FROM ${ledger} l WHERE ${sought} ORDER BY _at DESC, _id DESC LIMIT 1) l ON true")
        .with("sought", Sql.all(condition, db.term("l is s")));
  }

  /** The key's current row d, likewise. */
  static Template currentRow(DimensionSql db, String condition) {
    return db.sql(
            "LEFT JOIN LATERAL (SELECT tableoid, ctid, * FROM ${dimension} d WHERE ${sought} LIMIT 1) d ON true")
        .with("sought", Sql.all(condition, db.term("d is s"), db.term("d.current")));
  }

  /**
   * Whether row s may change its key's past, given the last entry l and the current row's start.
   */
  String mayChangePast(String currentFrom) {
    Dimension dimension = db.dimension();
    boolean readsEntry =
        dimension.inherits() || db.ledger().ordered() || !dimension.addedLater().isEmpty();
    return Sql.any(
        // The last entry may be a mark, or a row that another of its time has replaced.
        Sql.when(readsEntry, "l._opens IS NULL AND l._at >= " + currentFrom),
        "greatest(l._at, " + currentFrom + ") >= " + db.periods().slot("s._at"),
        source.laterRowMayChangePast(),
        new TextOrder(db, rows).differsFromEntry(),
        Sql.when(!db.dimension().addedLater().isEmpty(), "l._lacks IS NOT NULL"));
  }

  /** Fills the table of writes, and names in it the keys that need the general path. */
  Step find(Writes writes) {
    Columns candidate =
        db.ledger()
            .observation()
            .add("_table", "oid") // with _stored, the current row that it stands in for
            .add("_stored", "tid")
            .add("_skipped", "bigint")
            .addIf(db.dimension().inherits(), "_partial", "boolean");
    Pipeline timeline = new Timeline(db, source, candidate).ofLaterRows();
    Versions versions = new Versions(db, source, timeline);
    String appended = db.text("NOT EXISTS (SELECT FROM general l WHERE ${l is s})");
    return db.fill(
        "Append the rows of each key that has only later ones.",
        writes.table(),
        db.sql(
                """
                WITH stored AS MATERIALIZED (
                  SELECT ${stored}
                  FROM (SELECT DISTINCT ${key} FROM ${batch} WHERE _route = 'append' ORDER BY ${key}) s
                  ${current row}
                  ${last entry}),
                general AS MATERIALIZED (
                  ${general keys}),
                candidate AS (
                  SELECT ${current} FROM stored s WHERE _address IS NOT NULL AND ${appended} UNION ALL
                  SELECT ${new} FROM (${new rows}) s),
                ${stages},
                timeline AS MATERIALIZED (TABLE ${last}),
                version AS (
                  ${versions})
                ${writes}
                """)
            .with("stored", stored())
            .with("batch", batch)
            .with("current row", currentRow(db, ""))
            .with("last entry", lastEntry(db, ""))
            .with("general keys", generalKeys())
            .with("current", currentRowAsObservation(candidate))
            .with("appended", appended)
            .with("new", candidate.row().from("s", db.ledger().observation()))
            .with(
                "new rows",
                source.needed(
                    rows.observations(
                        "(SELECT * FROM " + batch + " s WHERE " + appended + ")",
                        "s._route = 'append'")))
            .with("stages", timeline)
            .with("last", timeline.last())
            .with("versions", versions.versions(Versions.IN_WRITTEN_ORDER))
            .with("writes", writes(writes, versions)));
  }

  /** What is stored of a key: its current row, and the times and positions of its last entry. */
  private String stored() {
    Dimension dimension = db.dimension();
    LedgerSql ledger = db.ledger();
    return Sql.list(
        db.term("s.key"),
        Alias.D.selected(dimension.attributes()),
        db.text(
            "d.tableoid AS _table, d.ctid AS _address, ${d.from} AS _from, ${d.number} AS _number"),
        "l._kind, l._at, l._stated_at, l._opens",
        ledger.order("l.", ""),
        Sql.when(!dimension.addedLater().isEmpty(), "l._lacks"),
        Sql.when(
            dimension.inherits(),
            "l._unstated, "
                + ledger.setOf(
                    dimension.keptInLedger(),
                    attribute ->
                        db.text("l._opens IS NOT NULL AND l._at >= ${d.from} AND NOT ")
                            + " "
                            + ledger.hasValueOfRow(attribute))
                + " AS _own"));
  }

  private String generalKeys() {
    Dimension dimension = db.dimension();
    String later = "SELECT * FROM " + batch + " WHERE _route = 'append'";
    List<Attribute> fixed = dimension.withRole(Role.FIXED);
    Template keys =
        db.sql(
                """
                SELECT ${key} FROM ${batch} WHERE _route = 'general' OR _route = 'append' AND _kind = 'absent' AND _address IS NULL
                UNION SELECT ${key} FROM ${batch} WHERE _route = 'append' GROUP BY ${key}, ${place} HAVING count(*) > 1
                UNION SELECT ${s.key} FROM ${batch} s JOIN stored l ON ${l is s} WHERE ${may change past}
                UNION SELECT ${key} FROM stored s
                      WHERE CASE WHEN _address IS NOT NULL THEN ${row is not enough}
                                 ELSE _kind IS NOT NULL OR EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} ${one key at a time}) END
                """)
            .with("batch", batch)
            .with("place", Sql.list(source.competingBy(rows)))
            .with(
                "may change past",
                Sql.likely(
                    Sql.any(
                        mayChangePast("l._from"),
                        // It would inherit a value that only the ledger has.
                        Sql.when(dimension.inherits(), "s._unstated && l._own"))))
            .with(
                "row is not enough",
                Sql.any(
                    Sql.when(!dimension.history(), "true"),
                    // Adopted rows may disagree on a value that is the key's first.
                    Sql.when(
                        dimension.declaration().hasRowsOfOtherRules() && !fixed.isEmpty(),
                        db.sql(
                                "EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND NOT (${same}) ${one key at a time})")
                            .with("same", Alias.S.same(Alias.D, fixed))
                            .toString())));
    return Sql.unionAll(List.of(keys, new TextOrder(db, rows).keysOfMixedForms(later)));
  }

  private Columns.Row currentRowAsObservation(Columns candidate) {
    return candidate
        .row()
        .from("s", db.columns(db.dimension().carried()))
        .from("s", "_table")
        .set("_stored", "s._address")
        .set("_kind", "'live'::text")
        .set("_at", "s._from")
        .set("_stated_at", "s._from")
        .set("_skipped", "coalesce(s._number, 1) - 1")
        .setIfThere("_unstated", "CASE WHEN s._at >= s._from THEN s._unstated END")
        .setIfThere("_partial", "true");
  }

  private String writes(Writes writes, Versions versions) {
    Template rowWrites =
        db.sql(
                "SELECT ${row}\nFROM version s WHERE _address IS NULL OR _to IS NOT NULL OR _revalued")
            .with(
                "row",
                writes
                    .row("CASE WHEN _address IS NULL THEN 'insert' ELSE 'update' END")
                    .from("s", versions.columns())
                    .set("_appended", "true"));
    return Sql.unionAll(
        List.of(
            rowWrites,
            db.dimension().withRole(Role.OVERWRITE).isEmpty() ? "" : overwrites(writes),
            db.sql("SELECT ${entry} FROM (\n  ${entries}) s")
                .with("entry", writes.row("'entry'").from("s", db.ledger().entry()))
                .with("entries", versions.entriesOfLaterRows("s._stored IS NULL")),
            !db.options().deletes()
                ? ""
                : db.sql(
                        "SELECT ${ended} FROM version s GROUP BY ${key} HAVING bool_and(_to IS NOT NULL)")
                    .with("ended", writes.row("'ended'")),
            "SELECT " + writes.row("'general'") + " FROM general s"));
  }

  /** A new value of an overwrite column goes to the key's earlier versions too. */
  private Template overwrites(Writes writes) {
    List<Attribute> overwritten = db.dimension().withRole(Role.OVERWRITE);
    Columns.Row row = new RowWrites(db).row();
    List<String> kept = new ArrayList<>();
    for (Attribute attribute : overwritten) {
      // Earlier versions keep what they had under another role, until this very column changes.
      String unchanged = Alias.S.same(Alias.L, List.of(attribute));
      kept.add(Sql.any(unchanged, Alias.S.same(Alias.D, List.of(attribute))));
      row.set(
          Alias.BARE.value(attribute),
          "CASE WHEN %s THEN %s ELSE %s END"
              .formatted(unchanged, Alias.D.value(attribute), Alias.S.value(attribute)));
    }
    return db.sql(
            """
            SELECT ${write}
            FROM (SELECT r.* FROM version s JOIN stored l ON ${l is s},
                  LATERAL (SELECT ${row} FROM ${dimension} d
                           WHERE ${d is s} AND ${d.version} AND ${d.from} < s._from AND NOT (${same}) ${one key at a time}) r
                  WHERE s._overwritten) s
            """)
        .with(
            "write",
            writes
                .row("'update'")
                .from("s", new RowWrites(db).columns())
                .set("_revalued", "true")
                .set("_appended", "true"))
        .with("row", row)
        .with("same", Sql.all(kept));
  }
}
