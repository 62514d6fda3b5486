package org.pgscd.engine.plan.history;

import java.util.function.Supplier;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The one way from rows to observations. It serves a table that another loader wrote, a key that
 * was edited by hand, and a ledger that was migrated or redeclared. Keys are given as the template
 * of a query.
 */
public record Adoption(DimensionSql db) {
  /**
   * A first load does not record a key whose one row says all that was observed of it. This records
   * such keys, and needs the variables that begin a write.
   */
  public Step ofUnrecordedKeys(String keys) {
    Columns columns =
        new Columns(db.dimension().carried())
            .and("_kind text", "_at " + db.term("time"), "_run bigint")
            .addIf(!db.dimension().addedLater().isEmpty(), "_lacks", "smallint[]");
    Columns.Row entry =
        columns
            .from("shown")
            .set("_kind", "'live'")
            .set("_run", db.text("nullif(@first_run, '')::bigint"))
            .setIfThere("_lacks", lacks());
    Template entries =
        db.sql(
                """
                SELECT ${entry} FROM (${keys}) wanted,
                LATERAL (SELECT ${d.carried}, ${history?${d.from}}${not history?@first_at::timestamptz::${time}} AS _at FROM ${dimension} d
                         WHERE ${d is wanted} AND ${d.version} AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} ${one key at a time})
                         ${one key at a time}) shown
                """)
            .with("entry", entry)
            .with("keys", db.text(keys));
    return db.run(
        "Record the first observation of each key that has only its row.",
        db.ledger().insert(columns, entries));
  }

  /** A row's NULL is older than its column, unless the key was observed with that column. */
  private String lacks() {
    return db.ledger().setOf(db.dimension().addedLater(), this::lacks);
  }

  private Template lacks(Attribute attribute) {
    return db.sql(
            "num_nulls(shown.${name}) = 1 AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} AND _kind = 'live' AND ${stands} AND NOT ${lacks})")
        .with("name", Sql.workName(attribute))
        .with("lacks", db.ledger().isIn(attribute, "entry._lacks"));
  }

  /** Checks the table of {@link Cuts}. If keys differ, it adopts them, and takes another step. */
  Step ofEditedKeys(Origin origin, Supplier<Step> afterwards) {
    // A key that is only appended to keeps its rows as they are, and a new key has none.
    String doubtful =
        "FROM ${cuts} wanted WHERE NOT _appends AND NOT _placeholder AND EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} ${one key at a time})";
    return Step.of(
        db.count(
            "See whether stored versions will be derived again.",
            "SELECT count(*) AS @=doubtful FROM (SELECT " + doubtful + " LIMIT 1) some_key"),
        Step.when(
            "@@doubtful > 0",
            () -> adoptIfEdited(db.sql("SELECT * " + doubtful), origin, afterwards)));
  }

  private Step adoptIfEdited(Template cuts, Origin origin, Supplier<Step> afterwards) {
    return Step.of(
        db.fill(
            "Find the keys whose rows are not what their observations give.",
            WorkTable.EDITED,
            edited(cuts, "")),
        db.count("Count them.", "SELECT count(*) AS @=edited FROM ${edited}"),
        Step.when(
            "@@edited > 0",
            () -> Step.of(ofKeys("SELECT ${key} FROM ${edited}", origin), afterwards.get())));
  }

  /**
   * A query for the keys whose rows differ from their versions, and whether rows are only missing.
   */
  public Template edited(Template cuts, String counting) {
    return db.sql(
            """
            SELECT ${key}, bool_and(_write = 'insert') AS _missing FROM (
              ${differences}) difference
            WHERE ${differs} GROUP BY ${key}
            """)
        .with("differences", new Differences(db, false).of(cuts, counting))
        .with("differs", Differences.EDITED);
  }

  /** Adopts keys from their rows. What was recorded of them stays, but is overruled. */
  public Step ofKeys(String keys, Origin origin) {
    Columns columns = db.ledger().observation().add("_origin", "smallint");
    return Step.of(
        db.fill(
            "Read their rows as observations, and their gaps as deletions.",
            WorkTable.ADOPTED,
            entries(keys, columns.row().set("_origin", origin.rank()))),
        db.ledger()
            .update(
                "Overrule what was recorded.",
                "_overruled = " + origin.rank(),
                keys,
                "_retracted_by IS NULL AND coalesce(_overruled, 0) < %s AND _kind IN ('live', 'deleted', 'absent', 'pin', 'floor')"
                    .formatted(origin.rank())),
        db.run(
            "Record those in its place.", db.ledger().insert(columns, db.text("TABLE ${adopted}"))),
        markRetired(
            "SELECT shown.* FROM (%s) wanted, LATERAL (SELECT ${d.key}, ${d.from} AS _from FROM ${dimension} d WHERE ${d is wanted} AND ${d.retired} ${one key at a time}) shown"
                .formatted(keys)));
  }

  /**
   * The key's final state is recorded again as of its last observation, so that older rows stay
   * late.
   */
  private Template entries(String keys, Columns.Row entry) {
    boolean history = db.dimension().history();
    entry
        .setEach(
            db.dimension().attributes(),
            each -> Sql.onlyIf("made._kind = 'live'", "shown." + Sql.workName(each)))
        .from("shown", db.keyAndScope())
        .set("_kind", "made._kind")
        .set("_at", "made._at")
        .setIfThere("_lacks", Sql.onlyIf("made._kind = 'live'", lacks()));
    for (Column column : db.ledger().order()) {
      entry.set(column.name(), Sql.onlyIf("made._final", "last." + column.name()));
    }
    String end =
        history
            ? "${d.end}"
            : "CASE WHEN NOT ${d.open} THEN greatest(${from} + interval '1 microsecond', '4713-01-01 BC') END";
    return db.sql(
            """
            SELECT ${entry}
            FROM (${keys}) wanted
            LEFT JOIN LATERAL (SELECT *, max(_at) OVER () AS _latest FROM ${ledger} entry WHERE ${entry is wanted} AND _kind ${is observation} AND ${stands} ORDER BY ${newest first} LIMIT 1) last ON true,
            LATERAL (SELECT *, lead(_from) OVER (ORDER BY _from, _end) AS _next_from
                     FROM (SELECT ${d.carried}, ${from} AS _from, ${end} AS _end FROM ${dimension} d WHERE ${d is wanted} AND ${d.version}) shown) shown,
            LATERAL (SELECT 'live', _from, false
                     UNION ALL SELECT 'pin', _from, false WHERE ${history}
                     UNION ALL SELECT 'deleted', _end, false WHERE _end < coalesce(_next_from, 'infinity') AND _end > _from
                     UNION ALL SELECT CASE WHEN _end IS NULL THEN 'live' ELSE 'deleted' END, greatest(last._latest, _from, _end), true
                               WHERE _next_from IS NULL AND last._at IS NOT NULL AND ${restated}) made (_kind, _at, _final)
            WHERE made._at IS NOT NULL
            """)
        .with("entry", entry)
        .with("keys", db.text(keys))
        // Extracts without times go on confirming a key by themselves.
        .with("restated", db.reading().dated() || !db.reading().fullExtract())
        .with("from", history ? db.term("d.from") : ownTime())
        .with("end", db.sql(end).with("from", ownTime()));
  }

  /** A type 1 row that shows its effective_at must not be overwritten by an older one. */
  private CharSequence ownTime() {
    for (Attribute each : db.dimension().attributes()) {
      if (each.source().equalsIgnoreCase(db.reading().effectiveAt())
          && TimeType.of(each.type()).isPresent()) {
        return db.sql("CASE WHEN isfinite(${at}) THEN ${at}::${time} ELSE ${d.from} END")
            .with("at", Alias.D.value(each));
      }
    }
    return db.term("d.from");
  }

  /** A retired row returns if its version does, so an append must know of it. */
  Step markRetired(String rows) {
    Columns columns = new Columns(db.dimension().key()).and("_kind text", "_at " + db.term("time"));
    Template marks =
        db.sql(
                """
                SELECT DISTINCT ${key}, 'retired' AS _kind, _from AS _at FROM (${rows}) retired
                WHERE NOT EXISTS (SELECT FROM ${ledger} mark WHERE ${mark is retired} AND mark._at = _from AND mark._kind = 'retired' AND ${stands} ${one key at a time})
                """)
            .with("rows", db.text(rows));
    return db.run("Note where retired rows lie.", db.ledger().insert(columns, marks));
  }
}
