package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Takes from the source, in one statement, the rows of just those keys that may change something,
 * and gives each a route: one of the {@link Appends}, or "general".
 */
record Batch(DimensionSql terms, SourceRows intake) {

  List<Step> take() {
    return terms.dimension().key().size() > 1
        ? List.of(preferHashing(), compare())
        : List.of(compare());
  }

  /**
   * The planner costs a hash by one column's distinct values, and so shuns it for compound keys.
   */
  private Step preferHashing() {
    List<String> types = new ArrayList<>();
    for (Attribute part : terms.dimension().key()) {
      types.add(Sql.literal(part.column().baseType()) + "::regtype");
    }
    return new Step.Let(
        "Compare a compound key by hash, unless one of its types can only be sorted.",
        terms.sql(
            """
            SELECT set_config('enable_memoize', 'off', true) AS enable_memoize,
                   set_config('enable_mergejoin', (count(*) > 0)::text, true) AS enable_mergejoin
            FROM pg_catalog.pg_operator WHERE oprname = '=' AND oprleft IN (${types}) AND oprright = oprleft AND NOT oprcanhash
            """,
            "types",
            Sql.list(types)));
  }

  private Step compare() {
    return new Step.Run(
        "Compare the source with the current rows, and take every row of each key that differs.",
        terms.sql(
            """
            CREATE TEMP TABLE _scd_batch AS
            WITH observation AS NOT MATERIALIZED (
              ${observations}),
            differing AS MATERIALIZED (
              SELECT ${s.key}
              FROM observation s
              ${joins}
              WHERE CASE WHEN s._problem IS NULL AND (${known})
                         THEN 0 ELSE 1 END = 1
              UNION ALL
              SELECT ${l.key} FROM ${ledger} l WHERE l._kind = 'placeholder' OR @revisit AND l._kind = 'floor'${revived}),
            ${absent}
            taken AS (
              SELECT * FROM observation s
              WHERE EXISTS (SELECT FROM differing) AND EXISTS (SELECT FROM differing l WHERE ${l is s})
              UNION ALL
              SELECT * FROM observation
              WHERE EXISTS (SELECT FROM differing WHERE num_nulls(${key}) > 0) AND num_nulls(${key}) > 0
              ${with absent}),
            counted AS (
              SELECT *, dense_rank() OVER w AS _key, count(*) OVER w = 1 AS _alone
              FROM taken WINDOW w AS (ORDER BY ${key} RANGE CURRENT ROW)),
            routed AS (
              ${routed})
            SELECT (SELECT count(*) FROM observation) AS _rows_read, routed.* FROM (SELECT) always LEFT JOIN routed ON true
            """,
            "observations",
            intake.observations(),
            "joins",
            joins(),
            "known",
            terms.options().dated() ? knownAtItsTime() : knownAtRunTime(),
            "revived",
            revivalsFollowRows() ? "\n" + revived() : "",
            "absent",
            terms.options().closesMissing() ? absent() : "",
            "with absent",
            Sql.when(
                terms.options().closesMissing(),
                "UNION ALL\nSELECT * FROM absent" + unlessAllThere()),
            "routed",
            new Appends(terms, intake).routed()));
  }

  /** Whether a key whose rows are all stored, in whichever version, has nothing to say. */
  boolean dropsRepeats() {
    Options options = terms.options();
    return options.history()
        && options.dated()
        && !options.closesMissing()
        && intake.feed().softDelete() != Feed.SoftDelete.AT_RUN_TIME;
  }

  /** For a source that holds its whole history at each run. */
  Step dropRepeats() {
    return new Step.Run(
        "Drop the keys whose rows were all merged before.",
        terms.sql(
            """
            WITH keys AS MATERIALIZED (
              SELECT DISTINCT ON (_key) _key, ${key} FROM pg_temp._scd_batch WHERE NOT _alone),
            versions AS (
              SELECT d.* FROM keys s, LATERAL (SELECT ctid, * FROM ${dimension} d WHERE ${d is s} AND ${d.version} OFFSET 0) d),
            entries AS MATERIALIZED (
              SELECT l.* FROM keys s, LATERAL (SELECT * FROM ${ledger} l WHERE ${l is s} OFFSET 0) l),
            news AS MATERIALIZED (
              SELECT s._key FROM pg_temp._scd_batch s
              ${entry}
              LEFT JOIN versions d ON ${d is s} AND ${d.from} = coalesce(l._version_from, s._at)
              WHERE NOT s._alone AND (s._problem IS NULL AND ${known}) IS NOT TRUE
              UNION ALL
              SELECT s._key FROM keys s JOIN entries l ON ${l is s} AND l._kind = 'placeholder')
            DELETE FROM pg_temp._scd_batch s WHERE NOT _alone AND NOT EXISTS (SELECT FROM news WHERE news._key = s._key)
            """,
            "entry",
            entryJoin("entries"),
            "known",
            knownAtItsTime()));
  }

  /** Joins row s to the ledger entry of its time, if there is one. */
  private String entryJoin(String ledger) {
    return terms.sql(
        """
        LEFT JOIN ${entries} l ON ${l is s} AND l._at = s._at AND l._kind NOT IN ('pin', 'blank')
          ${loaded}
        """,
        "entries",
        ledger,
        "loaded",
        Sql.when(intake.keepsLoadedAt(), "AND " + intake.sameLoadedAt("l", "s")));
  }

  private boolean backfills() {
    return terms.options().closesMissing() && !terms.options().dated();
  }

  /** Whether row d is what the dimension says of its key at the run's time. */
  String standing() {
    if (!backfills()) {
      return terms.term("d.current");
    }
    if (!terms.dimension().history()) {
      return terms.sql("(@backfill OR ${d.current})");
    }
    return terms.sql(
        """
        CASE WHEN NOT @backfill THEN ${d.current}
             ELSE ${d.version} AND ${d.from} <= ${run_at} AND coalesce(${end} > ${run_at}, true)
                  AND NOT EXISTS (SELECT FROM ${ledger} l
                                  WHERE ${l is d} AND l._at > ${run_at} AND l._opens AND l._version_from = ${d.from}) END
        """,
        "end",
        terms.end());
  }

  private String joins() {
    return terms.sql(
        """
        LEFT JOIN ${dimension} d ON ${d is s} AND ${standing}
        ${entry}
        """,
        "standing",
        standing(),
        "entry",
        Sql.when(terms.options().dated(), entryJoin(terms.term("ledger"))));
  }

  /** Whether row s repeats a stored observation of version d. */
  private String knownAtItsTime() {
    Dimension dimension = terms.dimension();
    String floor = dimension.periods().minValidFrom();
    // With coarse periods, a row at the start of a step says nothing about when it was observed.
    // Where each load is kept, one with no loaded_at may be new although its version is not.
    boolean rowsImply =
        !(terms.coarse() && intake.feed().deleted() != null)
            && intake.feed().softDelete() != Feed.SoftDelete.AT_LOADED_AT;
    // A row may repeat an old observation, and yet be stale beside a value filled in since.
    List<Attribute> shown =
        terms.options().refusesStaleTimes() ? dimension.withRole(Role.TRACK) : dimension.shared();
    return terms.sql(
        """
        s._kind = 'live' AND d.ctid IS NOT NULL AND ${same shown}
          AND CASE WHEN l._kind IS NULL THEN ${implied}
                   ELSE ${kept} END
        """,
        "same shown",
        Alias.S.same(Alias.D, shown),
        "implied",
        Sql.all(
            String.valueOf(rowsImply),
            terms.sql("s._at = ${d.from} AND s._loaded_at IS NULL"),
            Sql.when(floor != null, "s._at > " + terms.time(floor)),
            Alias.S.same(Alias.D, dimension.observed())),
        "kept",
        Sql.all(
            terms.sql("l._kind = 'live' AND l._stated_at IS NULL AND l._version_from = ${d.from}"),
            Alias.S.same(Alias.L, dimension.observed())));
  }

  /** Whether row s says of its key only what the dimension already says at the run's time. */
  private String knownAtRunTime() {
    Dimension dimension = terms.dimension();
    List<Attribute> following = dimension.withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE);
    List<Attribute> first = dimension.withRole(Role.IGNORE, Role.FIXED);
    List<String> tests =
        new ArrayList<>(List.of("d.ctid IS NOT NULL", Alias.S.same(Alias.D, following)));
    if (!first.isEmpty()) {
      // A first value matters only to a run that may hold the version's first observation.
      String floor = dimension.periods().minValidFrom();
      tests.add(
          terms.sql(
              "(NOT @revisit OR ${opened earlier} OR ${same})",
              "opened earlier",
              !dimension.history()
                  ? "false"
                  : Sql.all(
                      terms.term("d.from") + " < " + terms.slot(terms.term("run_at")),
                      Sql.when(floor != null, terms.term("d.from") + " > " + terms.time(floor))),
              "same",
              Alias.S.same(Alias.D, first)));
    }
    for (Attribute attribute : first) {
      if (attribute.carried().late()) {
        tests.add(
            "num_nulls("
                + Alias.D.value(attribute)
                + ") <= num_nulls("
                + Alias.S.value(attribute)
                + ")");
      }
    }
    if (backfills() && !dimension.history()) {
      tests.add(terms.sql("NOT @backfill"));
    } else if (backfills() && !dimension.observed().equals(first)) {
      // A row shows its last values, which an earlier extract need not have had.
      tests.add(
          terms.sql(
              "NOT (@backfill AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'live'))"));
    }
    return intake.feed().deleted() == null
        ? Sql.all(tests)
        : terms.sql(
            """
            CASE WHEN s._kind = 'deleted' THEN d.ctid IS NULL
                 ELSE ${live} END
            """,
            "live",
            Sql.all(tests));
  }

  /** Whether a key that came back off its row's time takes its values from each later row. */
  private boolean revivalsFollowRows() {
    return terms.options().dated()
        && (terms.options().closesMissing()
            || intake.feed().softDelete() == Feed.SoftDelete.AT_RUN_TIME);
  }

  /** The keys that even a repeat of a stored row may change. */
  private String revived() {
    return terms.sql(
        """
        UNION ALL
        SELECT ${l.key} FROM ${ledger} l
        WHERE ${revival}${within}
          AND EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${d.current} AND ${d.from} = l._version_from OFFSET 0)
        """,
        // A revival that opens its version has no earlier row in it, unless they share a day.
        "within",
        Sql.when(terms.dimension().history() && !terms.coarse(), " AND NOT l._opens"));
  }

  /**
   * When no row differs, each live key has a standing row, so equal counts prove that none is
   * absent. Counting beats that search only for a key that sorts as a plain number does.
   */
  private String unlessAllThere() {
    List<Attribute> key = terms.dimension().key();
    if (key.size() > 1 || key.get(0).column().width() == 0) {
      return "";
    }
    return "\n"
        + terms.sql(
            """
            WHERE EXISTS (SELECT FROM differing)
               OR (SELECT count(DISTINCT ${key}) FROM observation WHERE _kind = 'live')
                  <> (SELECT count(*) FROM ${dimension} d WHERE ${standing})
            """,
            "standing",
            standing());
  }

  private String absent() {
    return terms.sql(
        """
        absent AS MATERIALIZED (
          SELECT ${absence}
          FROM ${dimension} d
          WHERE ${standing}
            AND NOT EXISTS (SELECT FROM observation s WHERE ${d is s})
            AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is d} AND l._kind = 'placeholder')),
        """,
        "absence",
        intake.absence(),
        "standing",
        standing());
  }
}
