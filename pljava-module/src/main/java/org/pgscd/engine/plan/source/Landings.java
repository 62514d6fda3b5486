package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.OnSameTime;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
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

  private Reading reading() {
    return db.options().reading();
  }

  @Override
  Set<BadRow> badRows() {
    Set<BadRow> kinds = EnumSet.copyOf(super.badRows());
    kinds.removeAll(Set.of(BadRow.NULL_TIME, BadRow.DELETION_TIE));
    return kinds;
  }

  @Override
  public boolean observesRowsAsTheyAre() {
    return false;
  }

  /** Rows below a mark are read where a key's times go back, to see which rows came before. */
  @Override
  Sieve sieve() {
    String goesBack =
        db.sql(
                """
                SELECT ${key} FROM (SELECT ${key}, _seen_at < lag(_seen_at) OVER (PARTITION BY ${key} ORDER BY ${landing}) AS _back FROM fresh) source WHERE _back
                """)
            .with("landing", Sql.list(LedgerSql.orderNames(reading())))
            .toString();
    List<Attribute> newer = db.dimension().addedLater();
    return new Sieve(
        join(rows("${d.current}"), "shown"),
        "CASE WHEN source._kind = 'live' THEN %s ELSE shown._from IS NULL END"
            .formatted(
                Sql.all(
                    agreesWithRow(),
                    Sql.when(!newer.isEmpty(), "num_nulls(" + News.SHOWN.values(newer) + ") = 0"))),
        db.text(
            "source._seen_at < (SELECT _seen_at FROM ${ledger} entry WHERE ${entry is source} AND _kind ${is observation} AND ${stands} ORDER BY _at DESC LIMIT 1)"),
        db.text("SELECT ${key} FROM ${ledger} WHERE _kind IN ('placeholder', 'patch')")
            + Sql.when(
                reading().incrementalBy() != null && !reading().fullExtract(),
                "\nUNION ALL " + goesBack));
  }

  private String agreesWithRow() {
    return Sql.all("shown._from IS NOT NULL", news.agreesWithRow(db.dimension().following()));
  }

  @Override
  String missing(Columns batch) {
    return reading().fullExtract() ? absences(batch, currentKeys()).toString() : "";
  }

  @Override
  Template observe(Batch batch) {
    Columns columns = batch.table().columns();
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
            .with("times", times(columns))
            .with("columns", Sql.list(columns.names()))
            .with("batch", batch.table());
    Columns.Row row =
        news.row(batch)
            .set("_ends", "shown._from IS NOT NULL AND (source._kind = 'absent' OR _in_place)")
            .set(
                "_swept",
                "_in_place AND (source._seen_at = last._seen_at OR source._seen_at < _own_at)")
            .set(
                "_load",
                db.sql(
                        "CASE WHEN _in_place THEN nullif((SELECT ${load}::text FROM @@source s ORDER BY ${load} DESC NULLS LAST LIMIT 1), source._load) END")
                    .with("load", batch.rows().values().load()));
    if (db.options().onSameTime() != OnSameTime.NEW_VERSION) {
      judge(row, Sql.all("_own_at = last._at", news.contradictsLast()), "false");
    }
    return news.query(row, FOLLOWS, rows, news.newest("last", "_overruled IS NULL"), "false");
  }

  /**
   * Ends in "unrecorded": the rows that landed after the last recorded one, each for the first
   * time.
   */
  private Template newRows(Batch batch) {
    List<Attribute> compared = db.dimension().following();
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
              FROM (SELECT *, max(_place) FILTER (WHERE NOT _copy) OVER (PARTITION BY ${key} ORDER BY _place) AS _original FROM landed${present rows}) source
              ${sent}
              WINDOW w AS (PARTITION BY ${source.key}, _original ORDER BY _place ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)),
            unrecorded AS (
              SELECT *, lead(_kind) OVER (PARTITION BY ${key} ORDER BY _place) IS NULL AS _final
              FROM (SELECT *, max(_place) FILTER (WHERE _recorded) OVER (PARTITION BY ${key}) AS _last_recorded FROM traced WHERE _again IS NOT TRUE) source
              WHERE CASE WHEN _place < _last_recorded THEN false WHEN _copy OR (_seen_at < _sent_at) IS NOT TRUE THEN true
                         ELSE NOT EXISTS (SELECT FROM observation entry WHERE ${entry is source} AND entry._seen_at = source._seen_at AND ${equals entry} ${one key at a time}) END)
            """)
        .with("batch", batch.table())
        .with("landing", String.join(" NULLS FIRST, ", batch.competingBy()) + ", _kind DESC")
        .with(
            "identity",
            Sql.list(
                "_kind, _seen_at",
                Sql.list(compared.stream().map(Alias.BARE::comparable).toList())))
        // Where nothing orders the rows they are the source's present ones, and a flagged one was
        // replaced.
        .when(
            "present rows",
            reading().sequence().isEmpty() && reading().loadedAt() == null,
            " WHERE _kind = 'live' OR NOT _some_live")
        .with("sent", news.newest("sent", "_run IS NOT NULL"))
        .with("equals sent", isRecordedAs("sent"))
        .with("equals entry", isRecordedAs("entry"));
  }

  /** Whether an entry was made of a source row, which may have gained columns since. */
  private String isRecordedAs(String entry) {
    List<String> tests = new ArrayList<>(List.of(entry + "._kind = 'live'"));
    for (Attribute attribute : db.dimension().following()) {
      tests.add(
          Sql.any(
              News.SOURCE.same(Alias.work(entry), List.of(attribute)),
              Sql.when(
                  attribute.carried().addedLater(),
                  db.ledger().isIn(attribute, entry + "._lacks"))));
    }
    return "CASE WHEN source._kind = 'live' THEN %s ELSE %s._kind <> 'live' END"
        .formatted(Sql.all(tests), entry);
  }

  /** Ends in "changed": those that differ from the row before them. */
  private Template changes() {
    Dimension dimension = db.dimension();
    return db.sql(
            """
            compared AS (
              SELECT source.*, last._at AS _last_at, last._kind AS _last_kind,
                     CASE WHEN source._kind = 'absent' THEN shown._from IS NULL WHEN source._kind = 'deleted' THEN last._kind <> 'live'
                          ELSE ${equals last} OR NOT _final AND last._kind = 'live' AND ${same values} OR ${agrees} AND NOT EXISTS (
                            SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands} ${one key at a time}) END AS _repeats,
                     -- A loader takes back a flag that it set only for the length of a sync.
                     _all_live AND last._kind = 'deleted' AND source._seen_at > last._seen_at
                       AND (source._load = last._load OR last._swept AND source._seen_at <= last._at) AS _unflags
              FROM unrecorded source
              ${shown}
              ${last}
              -- Without the last recorded row, nothing says that an old row is new, unless it is the last.
              WHERE CASE WHEN _place = _last_recorded THEN _final AND ${has more}
                         ELSE _last_recorded IS NOT NULL OR _final OR (greatest(source._at, source._seen_at) > last._at) IS NOT FALSE END),
            changed AS MATERIALIZED (
              SELECT *, row_number() OVER (ORDER BY ${key}, _place) AS _row, (lag(_kind) OVER w IS NULL AND (_unflags OR _place = _last_recorded)) IS TRUE AS _replaces,
                     (lag(_seen_at) OVER w = _seen_at${corrects}) IS TRUE AS _joins
              FROM (SELECT *, CASE WHEN lag(_kind) OVER w IS NULL THEN _repeats IS NOT TRUE WHEN _kind <> 'live' THEN lag(_kind) OVER w = 'live' ELSE ${differs} END AS _changes
                    FROM compared WINDOW w AS (PARTITION BY ${key} ORDER BY _place)) source
              WHERE _changes WINDOW w AS (PARTITION BY ${key} ORDER BY _place))
            """)
        .with("shown", news.shown())
        .with("same values", News.SOURCE.same(News.LAST, dimension.following()))
        .with(
            "has more",
            dimension.addedLater().isEmpty()
                ? "false"
                : "last._lacks IS NOT NULL AND last._run IS NOT NULL")
        .with("last", news.newest("last", "_overruled IS NULL"))
        .with("equals last", news.equal("last", dimension.following()))
        .with(
            "agrees",
            Sql.all(
                agreesWithRow(),
                Sql.when(!dimension.addedLater().isEmpty(), "last._lacks IS NULL")))
        .with(
            "differs",
            Alias.BARE.differsFromPrevious(
                dimension.following(), "_kind", Sql.when(dimension.inherits(), "_unstated")))
        .when(
            "corrects",
            db.options().onSameTime() == OnSameTime.CORRECT,
            " OR lag(_at, 1, _last_at) OVER w = _at AND _kind = 'live' AND lag(_kind, 1, _last_kind) OVER w = 'live'");
  }

  /** Ends in "timed". Each time depends on the one before it, which no window can give. */
  private Template times(Columns columns) {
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
        // A log has codes for its deletions. Other flags are set on the row that was live.
        .with(
            "in place",
            reading().deletedWhen().isEmpty() ? "_kind = 'deleted' AND NOT _some_live" : "false");
  }
}
