package org.pgscd.engine.plan.history;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The one way from rows to observations. It serves a table that another loader wrote, a key that
 * was edited by hand, and a ledger that was migrated or redeclared.
 */
public record Adoption(DimensionSql db) {

  /**
   * A first load does not record a key whose one row says all that was observed of it. This records
   * such keys among those of a query, and needs the variables that begin a write.
   */
  public Step ofUnrecordedKeys(Object keys) {
    Dimension dimension = db.dimension();
    Columns columns =
        db.columns(dimension.carried())
            .add("_kind", "text")
            .add("_at", db.term("time"))
            .add("_run", "bigint")
            .addIf(!dimension.addedLater().isEmpty(), "_lacks", "smallint[]");
    Columns.Row entry =
        columns
            .row()
            .from("shown", columns)
            .set("_kind", "'live'")
            .set("_run", db.text("nullif(@first_run, '')::bigint"))
            .setIfThere("_lacks", lacks());
    return db.run(
        "Record the first observation of each key that has only its row.",
        db.ledger()
            .insert(
                columns,
                db.sql(
                        """
                        SELECT ${entry} FROM (${keys}) wanted,
                        LATERAL (SELECT ${d.carried}, ${at} AS _at FROM ${dimension} d
                                 WHERE ${d is wanted} AND ${d.version} AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} ${one key at a time})
                                 ${one key at a time}) shown
                        """)
                    .with("entry", entry)
                    .with("keys", keys)
                    .with(
                        "at",
                        db.text(
                            dimension.history()
                                ? "${d.from}"
                                : "@first_at::timestamptz::${time}"))));
  }

  /** A row's NULL is older than its column, unless the key was observed with that column. */
  private String lacks() {
    return db.ledger()
        .setOf(
            db.dimension().addedLater(),
            attribute ->
                db.sql(
                        "num_nulls(${value}) = 1 AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} AND _kind = 'live' AND ${stands} AND NOT ${lacks})")
                    .with("value", Alias.work("shown").value(attribute))
                    .with("lacks", db.ledger().isIn(attribute, "entry._lacks"))
                    .toString());
  }

  /** Checks a table of {@link Cuts}. If keys differ, it adopts them, and takes some more steps. */
  List<Step> ofEditedKeys(WorkTable cuts, Origin origin, Supplier<List<Step>> afterwards) {
    WorkTable edited = db.workTable("edited", new Columns());
    Function<String, Template> sql =
        template -> db.sql(template).with("cuts", cuts).with("edited", edited);
    // A key that is only appended to keeps its rows as they are, and a new key has none.
    String doubtful =
        "FROM ${cuts} wanted WHERE NOT _appends AND NOT _placeholder AND EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} ${one key at a time})";
    return List.of(
        db.count(
            "See whether stored versions will be derived again.",
            sql.apply(
                "SELECT count(*) AS doubtful FROM (SELECT " + doubtful + " LIMIT 1) some_key"),
            "doubtful"),
        Step.when(
            "@@doubtful > 0",
            new Deferred(
                () ->
                    List.of(
                        db.fill(
                            "Find the keys whose rows are not what their observations give.",
                            edited,
                            edited(sql.apply("SELECT * " + doubtful), "true")),
                        db.count(
                            "Count them.",
                            sql.apply("SELECT count(*) AS edited FROM ${edited}"),
                            "edited"),
                        Step.when(
                            "@@edited > 0",
                            new Deferred(
                                () ->
                                    new Steps()
                                        .then(
                                            ofKeys(
                                                "SELECT " + db.term("key") + " FROM " + edited,
                                                origin))
                                        .then(afterwards.get())))))));
  }

  /**
   * A query for the keys whose rows differ from their versions, and whether rows are only missing.
   */
  public Template edited(Object cuts, String counting) {
    return db.sql(
            """
            SELECT ${key}, bool_and(_write = 'insert') AS _missing FROM (
              ${differences}) difference
            WHERE ${edited} GROUP BY ${key}
            """)
        .with("differences", new Differences(db).of(cuts, counting))
        .with("edited", Differences.EDITED);
  }

  /**
   * Adopts the keys of a query from their rows. What was recorded of them stays, but is overruled.
   */
  public List<Step> ofKeys(Object keys, Origin origin) {
    Columns columns = db.ledger().observation().add("_origin", "smallint");
    WorkTable adopted = db.workTable("adopted", columns);
    return new Steps()
        .then(
            db.fill(
                "Read their rows as observations, and their gaps as deletions.",
                adopted,
                entries(keys, columns.row().set("_origin", origin.rank()))))
        .then(
            db.run(
                "Overrule what was recorded.",
                db.ledger()
                    .update(
                        "_overruled = " + origin.rank(),
                        keys,
                        "_retracted_by IS NULL AND coalesce(_overruled, 0) < "
                            + origin.rank()
                            + " AND _kind IN ('live', 'deleted', 'absent', 'pin', 'floor')")))
        .then(db.run("Record those in its place.", db.ledger().insert(columns, "TABLE " + adopted)))
        .then(
            markRetired(
                db.sql(
                        "SELECT shown.* FROM (${keys}) wanted, LATERAL (SELECT ${d.key}, ${d.from} AS _from FROM ${dimension} d WHERE ${d is wanted} AND ${d.retired} ${one key at a time}) shown")
                    .with("keys", keys)));
  }

  /**
   * The key's final state is recorded again as of its last observation, so that older rows stay
   * late.
   */
  private Template entries(Object keys, Columns.Row entry) {
    Dimension dimension = db.dimension();
    entry
        .from("shown", db.keyAndScope())
        .from("made", "_kind", "_at")
        .setIfThere("_lacks", "CASE WHEN made._kind = 'live' THEN " + lacks() + " END");
    for (Attribute attribute : dimension.attributes()) {
      if (!dimension.scope().contains(attribute)) {
        entry.set(
            Alias.BARE.value(attribute),
            "CASE WHEN made._kind = 'live' THEN " + Alias.work("shown").value(attribute) + " END");
      }
    }
    db.ledger()
        .order()
        .forEach(
            column ->
                entry.set(
                    column.name(), "CASE WHEN made._final THEN last." + column.name() + " END"));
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
        .with("keys", keys)
        .with("newest first", db.ledger().newestFirst())
        // Extracts without times go on confirming a key by themselves.
        .with("restated", db.timing().dated() || !db.options().reading().fullExtract())
        .with("history", dimension.history())
        .with("from", dimension.history() ? db.term("d.from") : ownTime())
        .with(
            "end",
            dimension.history()
                ? db.term("d.end")
                : db.sql(
                        "CASE WHEN NOT ${d.open} THEN greatest(${from} + interval '1 microsecond', '4713-01-01 BC') END")
                    .with("from", ownTime()));
  }

  /** A type 1 row that shows its effective_at must not be overwritten by an older one. */
  private String ownTime() {
    return db.dimension().attributes().stream()
        .filter(
            attribute ->
                attribute.carried().source().equalsIgnoreCase(db.options().reading().effectiveAt()))
        .filter(attribute -> TimeType.of(attribute.column().baseType()).isPresent())
        .findFirst()
        .map(
            attribute ->
                db.sql("CASE WHEN isfinite(${at}) THEN ${at}::${time} ELSE ${d.from} END")
                    .with("at", Alias.D.value(attribute))
                    .toString())
        .orElse(db.term("d.from"));
  }

  /** A retired row returns if its version does, so an append must know of it. */
  Step markRetired(Object rows) {
    return db.run(
        "Note where retired rows lie.",
        db.ledger()
            .insert(
                db.columns(db.dimension().key()).add("_kind", "text").add("_at", db.term("time")),
                db.sql(
                        """
                        SELECT DISTINCT ${key}, 'retired' AS _kind, _from AS _at FROM (${rows}) retired
                        WHERE NOT EXISTS (SELECT FROM ${ledger} mark WHERE ${mark is retired} AND mark._at = _from AND mark._kind = 'retired' AND ${stands} ${one key at a time})
                        """)
                    .with("rows", rows)));
  }
}
