package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * A source with captured_at. A loader delivers each key's changes in order, so each new row gets a
 * time after its key's last observation, whatever the clocks say. Its _seen_at is its captured_at.
 */
final class Landings extends Events {
  Landings(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return badRows(BadRow.TIE);
  }

  /** Rows below a mark are read where a key's times go back, to see which rows came before. */
  @Override
  Sieve sieve() {
    String goesBack =
        "SELECT ${key} FROM (SELECT ${key}, _seen_at < lag(_seen_at) OVER (PARTITION BY ${key} ORDER BY %s) AS _back FROM fresh) source WHERE _back"
            .formatted(Sql.list(db.ledger().orderNames()));
    String live =
        Sql.all(compare.agreesWithRow(), db.text("${newer columns?num_nulls(${shown.newer}) = 0}"));
    return new Sieve(
        joinCurrentRow("", ""),
        Sql.either("source._kind = 'live'", live, "shown._from IS NULL"),
        "source._seen_at < (SELECT _seen_at FROM ${ledger} entry WHERE ${entry is source} AND _kind ${is observation} AND ${stands} ORDER BY _at DESC LIMIT 1)",
        Sql.unionAll(MARKED_KEYS, Sql.when(db.reading().incremental(), goesBack)));
  }

  @Override
  Template observe(Batch batch) {
    Template rows =
        db.sql(
                """
                WITH ${new rows},
                ${changes},
                ${times}
                SELECT ${columns}, _own_at, _in_place FROM timed WHERE _kind = 'live' OR NOT _joined
                UNION ALL SELECT *, NULL, false FROM ${batch} WHERE _problem IS NOT NULL
                """)
            .with("new rows", newRows(batch))
            .with("changes", changes())
            .with("times", times(batch.columns()))
            .with("columns", Sql.list(batch.columns().names()));
    Template load =
        db.sql(
            "CASE WHEN _in_place THEN nullif((SELECT ${load}::text FROM @@source s ORDER BY ${load} DESC NULLS LAST LIMIT 1), source._load) END");
    Columns.Row row =
        news.row(batch)
            .set("_ends", "shown._from IS NOT NULL AND (source._kind = 'absent' OR _in_place)")
            .set(
                "_swept",
                "_in_place AND (source._seen_at = last._seen_at OR source._seen_at < _own_at)")
            .set("_load", load.with("load", batch.rows().values().load()));
    if (db.options().onSameTime() != OnSameTime.NEW_VERSION) {
      judge(row, Sql.all("_own_at = last._at", compare.contradictsLast()), "false");
    }
    return news.query(row, FOLLOWS, rows, news.last(), "false");
  }

  /**
   * Ends in "unrecorded": the rows that landed after the last recorded one, each for the first
   * time.
   */
  private Template newRows(Batch batch) {
    String values = Sql.list(db.dimension().following(), Alias.BARE::comparable);
    return db.sql(
            """
            landed AS (
              SELECT *, row_number() OVER (PARTITION BY ${key} ORDER BY ${landing}) AS _place,
                     row_number() OVER (PARTITION BY ${key}, ROW(${identity}) ORDER BY ${landing}) > 1 AS _copy,
                     bool_or(_kind = 'live') OVER (PARTITION BY ${key}) AS _some_live, bool_and(_kind = 'live') OVER (PARTITION BY ${key}) AS _all_live
              FROM ${batch} WHERE _kind IS NOT NULL AND _problem IS NULL),
            traced AS (
              SELECT source.*, sent._seen_at AS _sent_at, sent._seen_at IS NOT DISTINCT FROM source._seen_at AND ${equals sent} AS _recorded,
                     _copy AND (source._seen_at < first_value(source._seen_at) OVER w
                                OR source._seen_at > first_value(source._seen_at) OVER w AND last_value(source._seen_at) OVER w = first_value(source._seen_at) OVER w) AS _again
              FROM (SELECT *, max(_place) FILTER (WHERE NOT _copy) OVER (PARTITION BY ${key} ORDER BY _place) AS _original FROM landed${unordered? WHERE _kind = 'live' OR NOT _some_live}) source
              ${sent}
              WINDOW w AS (PARTITION BY ${source.key}, _original ORDER BY _place ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)),
            unrecorded AS (
              SELECT *, lead(_kind) OVER (PARTITION BY ${key} ORDER BY _place) IS NULL AS _final
              FROM (SELECT *, max(_place) FILTER (WHERE _recorded) OVER (PARTITION BY ${key}) AS _last_recorded FROM traced WHERE _again IS NOT TRUE) source
              WHERE CASE WHEN _place < _last_recorded THEN false WHEN _copy OR (_seen_at < _sent_at) IS NOT TRUE THEN true
                         ELSE NOT EXISTS (SELECT FROM observation entry WHERE ${entry is source} AND entry._seen_at = source._seen_at AND ${equals entry} ${one key at a time}) END)
            """)
        .with("landing", String.join(" NULLS FIRST, ", batch.competingBy()) + ", _kind DESC")
        .with("identity", Sql.list("_kind, _seen_at", values))
        // Then the rows are the source's present ones, and a flagged one was replaced.
        .with("unordered", db.reading().sequence().isEmpty() && db.reading().loadedAt() == null)
        .with("sent", news.newest("sent", "_run IS NOT NULL"))
        .with("equals sent", isRecordedAs("sent"))
        .with("equals entry", isRecordedAs("entry"));
  }

  /** Whether an entry was made of a source row, which may have gained columns since. */
  private String isRecordedAs(String entry) {
    Function<Attribute, String> fits =
        each ->
            Sql.any(
                Comparisons.SOURCE.same(Alias.named(entry), each),
                Sql.when(each.addedLater(), db.ledger().isIn(each, entry + "._lacks")));
    String live = Sql.all(entry + "._kind = 'live'", Sql.all(db.dimension().following(), fits));
    return Sql.either("source._kind = 'live'", live, entry + "._kind <> 'live'");
  }

  /** Ends in "changed": those that differ from the row before them. */
  private Template changes() {
    List<Attribute> following = db.dimension().following();
    return db.sql(
            """
            compared AS (
              SELECT source.*, last._at AS _last_at, last._kind AS _last_kind,
                     CASE WHEN source._kind = 'absent' THEN shown._from IS NULL WHEN source._kind = 'deleted' THEN last._kind <> 'live'
                          ELSE ${equals last} OR NOT _final AND last._kind = 'live' AND ${source.following = last.following} OR ${agrees}${newer columns? AND last._lacks IS NULL} AND NOT EXISTS (
                            SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands} ${one key at a time}) END AS _repeats,
                     -- A loader takes back a flag that it set only for the length of a sync.
                     _all_live AND last._kind = 'deleted' AND source._seen_at > last._seen_at
                       AND (source._load = last._load OR last._swept AND source._seen_at <= last._at) AS _unflags
              FROM unrecorded source
              ${shown}
              ${last}
              -- Without the last recorded row, nothing says that an old row is new, unless it is the last.
              WHERE CASE WHEN _place = _last_recorded THEN _final AND ${newer columns?last._lacks IS NOT NULL AND last._run IS NOT NULL}${not newer columns?false}
                         ELSE _last_recorded IS NOT NULL OR _final OR (greatest(source._at, source._seen_at) > last._at) IS NOT FALSE END),
            changed AS MATERIALIZED (
              SELECT *, row_number() OVER (ORDER BY ${key}, _place) AS _row, (lag(_kind) OVER w IS NULL AND (_unflags OR _place = _last_recorded)) IS TRUE AS _replaces,
                     (lag(_seen_at) OVER w = _seen_at
                       ${corrects?OR lag(_at, 1, _last_at) OVER w = _at AND _kind = 'live' AND lag(_kind, 1, _last_kind) OVER w = 'live'}) IS TRUE AS _joins
              FROM (SELECT *, CASE WHEN lag(_kind) OVER w IS NULL THEN _repeats IS NOT TRUE WHEN _kind <> 'live' THEN lag(_kind) OVER w = 'live' ELSE ${differs} END AS _changes
                    FROM compared WINDOW w AS (PARTITION BY ${key} ORDER BY _place)) source
              WHERE _changes WINDOW w AS (PARTITION BY ${key} ORDER BY _place))
            """)
        .with("shown", news.shown())
        .with("last", news.last())
        .with("equals last", compare.equal("last", following))
        .with("agrees", compare.agreesWithRow())
        .with(
            "differs",
            Alias.BARE.differsFromPrevious(following, db.text("_kind${inherits?, _unstated}")))
        .with("corrects", db.options().onSameTime() == OnSameTime.CORRECT);
  }

  /** Ends in "timed". Each time depends on the one before it, which no window can give. */
  private Template times(Columns columns) {
    // A log has codes for its deletions. Other flags are set on the row that was live.
    String inPlace =
        db.reading().deletedWhen().isEmpty() ? "_kind = 'deleted' AND NOT _some_live" : "false";
    return db.sql(
            """
            steps AS (
              SELECT _first_row + _step - 1 AS _row, _time
              FROM (SELECT min(_row) AS _first_row, coalesce(max(_last_at), '-infinity') AS _last_at, array_agg(_joins OR _replaces ORDER BY _row) AS _joins,
                           array_agg(ARRAY[CASE WHEN _replaces THEN '-infinity' ELSE _at END, coalesce(_seen_at, '-infinity'), coalesce(_landed_at, '-infinity')] ORDER BY _row) AS _times
                    FROM changed GROUP BY ${key}) changes,
                   LATERAL (WITH RECURSIVE step (_step, _time) AS (
                              SELECT 0, _last_at
                              UNION ALL
                              SELECT _step + 1, CASE WHEN _times[_step + 1][1] > _time THEN _times[_step + 1][1] WHEN _joins[_step + 1] THEN _time
                                                     WHEN _times[_step + 1][2] > _time THEN _times[_step + 1][2] WHEN _times[_step + 1][3] > _time THEN _times[_step + 1][3]
                                                     ELSE greatest(${run_at}, _time + interval '1 microsecond') END
                              FROM step WHERE _step < cardinality(_joins))
                            SELECT * FROM step WHERE _step > 0) step),
            timed AS (
              SELECT ${row}, _at AS _own_at, ${in place} AS _in_place, (lead(_time) OVER (PARTITION BY ${key} ORDER BY _row) = _time) IS TRUE AS _joined
              FROM changed FULL JOIN steps USING (_row) ORDER BY _row)
            """)
        .with("row", columns.unchanged().set("_at", "_time"))
        .with("in place", inPlace);
  }
}
