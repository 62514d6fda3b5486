package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Set;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.history.Origin;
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
    Template live =
        db.sql(
                db.dimension().inherits()
                    ? "false"
                    : """
            shown._from <= ${run_at} AND ${same}
              ${newer columns?AND (num_nulls(${shown.newer}) = 0 OR (SELECT _lacks IS NULL FROM ${ledger} entry
                   WHERE ${entry is source} AND _kind = 'live' AND ${stands} ORDER BY ${newest first} LIMIT 1))}
            """)
            .with(
                "same",
                Comparisons.SOURCE.same(Alias.named("shown"), db.dimension().outsideIgnore()));
    String deleted = db.timing().timedDeletions() ? "false" : "shown._from IS NULL";
    return new Sieve(
        joinCurrentRow("", ""),
        db.reading().deleted() == null ? live : Sql.either("source._kind = 'live'", live, deleted),
        "true",
        keysThatRowsHide());
  }

  /** The keys whose current rows are not what was last observed at the run's time. */
  String keysThatRowsHide() {
    return MARKED_KEYS;
  }

  /**
   * Joins the last observation that meets a condition. A deletion counts only in the scope of the
   * last live one.
   */
  final Template last(String condition) {
    return news.newest(
        "last",
        """
        %1$s
          ${scoped?AND (_kind = 'live' OR coalesce(${scope} = (SELECT ${scope} FROM observation live
            WHERE ${live is source} AND _kind = 'live' AND %1$s ORDER BY _at DESC, _run DESC NULLS LAST LIMIT 1), true))}
        """
            .formatted(condition));
  }

  @Override
  Template observe(Batch batch) {
    Columns.Row row =
        news.row(batch)
            .set("_corrects", "last._at = source._at AND " + compare.contradicts("last"))
            .set("_ends", "source._kind <> 'live' AND last._kind = 'live'");
    CharSequence repeats = db.options().deletes() ? repeatsEither() : repeatsLive();
    if (db.reading().fullExtract()) {
      // A rebuild needs a backfill that only repeats what a change of roles has adopted.
      String adopted = db.text("@backfill AND last._origin < " + Origin.EDIT.rank());
      row.set("_confirms", Sql.all(adopted, "(" + repeats + ")"));
      row.set("_overruled", Sql.onlyIf(row.get("_confirms"), "last._origin"));
      repeats = "(" + repeats + ") AND (" + adopted + ") IS NOT TRUE";
    }
    return news.query(
        row,
        "NOT @backfill AND last._at < source._at",
        flagsInScopes() ? withTwins(batch) : News.SORTED,
        last("_overruled IS NULL AND _at <= ${run_at}"),
        repeats);
  }

  /**
   * A row that was edited by hand no longer shows its last observation. An extract observes its
   * keys anew, and a correction may cover only one of the two times.
   */
  private Template repeatsLive() {
    List<Attribute> following = db.dimension().following();
    return db.sql(
            """
            ${equal} AND (@backfill OR _agrees OR (shown._from IS NOT NULL AND NOT EXISTS (
              SELECT FROM unnest(${names}::text[]) _name
              WHERE NOT ${agrees} AND NOT EXISTS (
                SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands} AND _columns[1] = _name
                  AND _patch[2] IS NOT DISTINCT FROM ${shown}))))
            ${full extract?AND NOT EXISTS (SELECT FROM ${ledger} patch WHERE ${patch is source} AND _kind = 'patch' AND ${stands}
              AND (last._at >= _at AND last._at < _ends_at) <> (source._at >= _at AND source._at < _ends_at) ${one key at a time})}
            """)
        .with("equal", compare.equal("last", following))
        .with("names", Sql.array(following.stream().map(Attribute::name).toList()))
        .with("agrees", db.byName("_name", each -> compare.agrees(List.of(each))))
        .with("shown", db.byName("_name", each -> "shown." + Sql.workName(each) + "::text"));
  }

  /**
   * An extract's deletion time counts although its key has ended, since an earlier run may yet
   * change.
   */
  private Template repeatsEither() {
    return db.sql(
            """
            CASE WHEN source._kind = 'live' THEN ${live}
                 ${full extract?${timed deletions?WHEN source._kind = 'deleted' THEN ${equal} AND ${source.scope = last.scope}}}
                 ELSE NOT coalesce(last._kind = 'live' AND ${last ends}, false) AND (@backfill OR shown._from IS NULL OR NOT ${row ends}) END
            """)
        .with("live", repeatsLive())
        .with("equal", compare.equal("last", List.of()))
        .with("last ends", ends("last"))
        .with("row ends", ends("shown"));
  }

  private boolean flagsInScopes() {
    return db.dimension().scoped() && db.reading().deleted() != null;
  }

  /** A flagged row ends its key in its own scope, and its twin is missing from the run's others. */
  private Template withTwins(Batch batch) {
    Columns.Row row =
        batch
            .columns()
            .unchanged()
            .set("_kind", "CASE WHEN _twin THEN 'absent' ELSE _kind END")
            .setIfThere("_ends_at", "CASE WHEN NOT _twin THEN _ends_at END");
    return db.sql(
            "SELECT ${row}, _twin FROM ${batch}, unnest(ARRAY[false, true]) _twin WHERE CASE WHEN _twin THEN _kind = 'deleted' AND _problem IS NULL ELSE _kind IS NOT NULL END")
        .with("row", row);
  }

  /** Whether a deletion or an absence is of the scope that a row is in. */
  private String ends(String row) {
    String own = "${source.scope = " + row + ".scope}";
    String absent = inScope(row) + Sql.when(flagsInScopes(), " AND NOT (_twin AND " + own + ")");
    return db.dimension().scoped()
        ? db.text(Sql.either("source._kind = 'absent'", absent, own))
        : "true";
  }
}
