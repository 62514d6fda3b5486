package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.history.Patches;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** A source without effective_at: each row says what its key is at the run's time. */
sealed class Snapshots extends Source permits Extracts {

  Snapshots(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return Set.of(BadRow.TIE);
  }

  /**
   * The current row shows the last observation, except what that left unstated or was older than.
   */
  @Override
  Sieve sieve() {
    Dimension dimension = db.dimension();
    String live =
        dimension.inherits()
            ? "false"
            : Sql.all(
                db.text("shown._from <= ${run_at}"),
                News.SOURCE.same(News.SHOWN, dimension.outsideIgnore()),
                dimension.addedLater().isEmpty()
                    ? ""
                    : db.sql(
                            """
                            (num_nulls(${newer}) = 0 OR (SELECT _lacks IS NULL FROM ${ledger} entry WHERE ${entry is source} AND _kind = 'live' AND ${stands}
                                                         ORDER BY ${newest first} LIMIT 1))
                            """)
                        .with("newer", News.SHOWN.values(dimension.addedLater()))
                        .with("newest first", db.ledger().newestFirst())
                        .toString());
    return new Sieve(
        join(rows("${d.current}"), "shown"),
        db.options().reading().deleted() == null
            ? live
            : "CASE WHEN source._kind = 'live' THEN %s ELSE %s END"
                .formatted(live, db.timing().timedDeletions() ? "false" : "shown._from IS NULL"),
        "true",
        keysThatRowsHide());
  }

  /** The keys whose current rows are not what was last observed at the run's time. */
  String keysThatRowsHide() {
    return db.text("SELECT ${key} FROM ${ledger} WHERE _kind IN ('placeholder', 'patch')");
  }

  /** Whether a deletion counts although its key has ended, since an earlier run may yet change. */
  boolean keepsEachDeletion() {
    return false;
  }

  /** Which observations "entry" can be the last one of a source row's key. */
  String precedes() {
    return "_overruled IS NULL AND _at <= ${run_at}";
  }

  @Override
  Template observe(Batch batch) {
    Columns.Row row =
        news.row(batch)
            .set("_corrects", "last._at = source._at AND " + news.contradicts("last"))
            .set("_ends", "source._kind <> 'live' AND last._kind = 'live'");
    // A row that was edited by hand no longer shows its last observation.
    Template live =
        db.sql(
                """
                ${equal}
                AND (@backfill OR _agrees OR ${corrected})${patched alike}
                """)
            .with("equal", news.equal("last", db.dimension().following()))
            .with("corrected", differsOnlyByCorrections())
            // An extract observes its keys anew, and a correction may cover only one of the two
            // times.
            .when(
                "patched alike",
                db.options().reading().fullExtract(),
                " AND NOT EXISTS (SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands}\n"
                    + "    AND (last._at >= _at AND last._at < _ends_at) <> (source._at >= _at AND source._at < _ends_at) ${one key at a time})");
    Template repeats =
        !db.options().deletes()
            ? live
            : db.sql(
                    """
                    CASE WHEN source._kind = 'live' THEN ${live}
                         ${timed}
                         ELSE NOT coalesce(last._kind = 'live' AND ${last ends}, false) AND (@backfill OR shown._from IS NULL OR NOT ${row ends}) END
                    """)
                .with("live", live)
                .with(
                    "equal",
                    Sql.all(
                        news.equal("last", List.of()),
                        News.SOURCE.same(News.LAST, db.dimension().scope())))
                .when("timed", keepsEachDeletion(), "WHEN source._kind = 'deleted' THEN ${equal}")
                .with("last ends", ends(News.LAST))
                .with("row ends", ends(News.SHOWN));
    return news.query(
        row,
        db.text("NOT @backfill AND last._at < source._at"),
        rows(batch),
        news.newest("last", precedes()),
        repeats);
  }

  private boolean flagsInScopes() {
    return db.dimension().scoped() && db.options().reading().deleted() != null;
  }

  /** A flagged row ends its key in its own scope, and its twin is missing from the run's others. */
  private Template rows(Batch batch) {
    if (!flagsInScopes()) {
      return news.sorted(batch, "");
    }
    Columns.Row row =
        batch
            .table()
            .columns()
            .unchanged()
            .set("_kind", "CASE WHEN _twin THEN 'absent' ELSE _kind END")
            .setIfThere("_ends_at", "CASE WHEN NOT _twin THEN _ends_at END");
    return db.sql(
            "SELECT ${row}, _twin FROM ${batch}, unnest(ARRAY[false, true]) _twin WHERE CASE WHEN _twin THEN _kind = 'deleted' AND _problem IS NULL ELSE _kind IS NOT NULL END")
        .with("row", row)
        .with("batch", batch.table());
  }

  private Template differsOnlyByCorrections() {
    Patches patches = new Patches(db);
    List<Attribute> following = db.dimension().following();
    return db.sql(
            """
            (shown._from IS NOT NULL AND NOT EXISTS (
               SELECT FROM unnest(${names}::text[]) _name WHERE NOT ${agrees} AND NOT EXISTS (
                 SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands} AND _columns[1] = _name AND _patch[2] IS NOT DISTINCT FROM ${shown})))
            """)
        .with("names", Sql.array(following.stream().map(Attribute::name).toList()))
        .with(
            "agrees",
            patches.byName(
                "_name", attribute -> db.ledger().agrees("source", News.SHOWN, List.of(attribute))))
        .with(
            "shown", patches.byName("_name", attribute -> News.SHOWN.value(attribute) + "::text"));
  }

  /** Whether a deletion or an absence is of the scope that a row is in. */
  private String ends(Alias row) {
    String own = News.SOURCE.same(row, db.dimension().scope());
    return !db.dimension().scoped()
        ? "true"
        : "CASE WHEN source._kind = 'absent' THEN %s ELSE %s END"
            .formatted(
                Sql.all(inScope(row), Sql.when(flagsInScopes(), "NOT (_twin AND " + own + ")")),
                own);
  }
}
