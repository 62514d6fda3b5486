package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The work table of a run's new observations and its bad rows, and the parts of the query that
 * fills it. That sets each row of the batch, "source", against its key's "last" observation and its
 * current row, "shown".
 */
public record News(DimensionSql db) {
  /** The batch's rows. Lookups in the order of an index are faster. */
  static final String SORTED = "SELECT * FROM ${batch} WHERE _kind IS NOT NULL ORDER BY ${key}";

  private Columns columns() {
    return recorded()
        .add("_problem", "text")
        .addIf(db.options().limits().rejects(), "_source_row", "jsonb")
        .addIf(db.reading().incrementalBy() != null, "_doubted", "boolean")
        .add("_appends", "boolean") // whether the current row can stand in for its key's history
        .add("_confirms", "boolean") // whether it changes no row at all
        .add("_corrects", "boolean") // whether it replaces stored tracked values
        .add("_ends", "boolean"); // whether it ends its key, with no later time to show for that
  }

  private Columns recorded() {
    Columns columns = db.ledger().observation();
    return shares()
        ? columns.and("_like_at " + db.term("time"), "_like bigint")
        : columns.addIf(db.reading().fullExtract(), "_overruled", "smallint");
  }

  /** Where rows have neither a time nor a position, one that changes nothing is not recorded. */
  private boolean shares() {
    return db.reading().dated() || db.timing().sequenced();
  }

  /** Fills the table. */
  public Step observe(Batch batch) {
    return Step.of(
        db.fill("Drop the repeats.", WorkTable.NEWS, Source.of(db).observe(batch)),
        new PrunedRows(db).drop());
  }

  /** Joins a key's last observation. */
  Template last() {
    return newest("last", "_overruled IS NULL");
  }

  /** Joins a key's newest observation, of those named "entry" that meet a condition. */
  Template newest(String alias, String condition) {
    return first(alias, "true", condition, db.term("newest first"));
  }

  /**
   * The same for the source's last word. Of adopted rows that is the first, since a later one may
   * have been edited.
   */
  Template lastSent(String alias, String wanted, String condition) {
    String order =
        Sql.list(db.ledger().order("", " DESC NULLS LAST"), "_run DESC NULLS LAST, _kind, _id");
    return first(alias, wanted, condition, order);
  }

  /** A source row for which it is not wanted costs neither a lookup nor a sort. */
  Template first(String alias, String wanted, String condition, String order) {
    return db.sql(
            "LEFT JOIN LATERAL (SELECT * FROM (SELECT * FROM observation entry WHERE ${entry is source} AND ${condition}\n  ORDER BY ${order} LIMIT 1) entry WHERE ${wanted} OFFSET 0) ${alias} ON true")
        .with("wanted", Sql.all(db.text("NOT @first_load"), wanted))
        .with("condition", db.text(condition))
        .with("order", order)
        .with("alias", alias);
  }

  /** Joins a key's current row, unless that is an inferred member. */
  String shown() {
    return db.text(
        """
        LEFT JOIN LATERAL (SELECT ${d.carried}, ${d.from} AS _from FROM ${dimension} d WHERE NOT @first_load AND ${d is source} AND ${d.current}
                           AND NOT EXISTS (SELECT FROM ${ledger} mark WHERE ${mark is source} AND _kind = 'placeholder' AND ${stands}) ${one key at a time}) shown ON true
        """);
  }

  /**
   * The query.
   *
   * @param follows the template of whether a row comes after all that is stored of its key, and has
   *     its own time
   * @param rows the template of the batch's rows, in the order of their keys
   * @param lookups the joins, of which one is named "last"
   */
  Template query(
      Columns.Row row,
      String follows,
      CharSequence rows,
      CharSequence lookups,
      CharSequence repeats) {
    return db.sql(
            """
            WITH ${observations}
            SELECT ${row}
            FROM (${rows}) source
            ${shown}
            ${lookups}
            CROSS JOIN LATERAL (SELECT ${agrees} AS _agrees,
                                       ${continues} AS _continues ${one key at a time}) judged
            WHERE source._problem IS NOT NULL OR (${repeats}) IS NOT TRUE
            """)
        .with("row", row)
        .with("rows", db.sql(rows))
        .with("shown", shown())
        .with("lookups", lookups)
        .with("agrees", new Comparisons(db).agreesWithRow())
        .with("continues", continues(follows))
        .with("repeats", repeats);
  }

  /**
   * Whether a row comes after a last observation that the current row shows. That may have taken
   * effect when it was seen, which its row need not show.
   */
  private Template continues(String follows) {
    return db.sql(
            """
            ${follows} AND last._kind = 'live'${newer columns? AND last._lacks IS NULL}${inherits? AND last._unstated IS NULL}
              AND shown._from < ${slot of source._at}${coarse? AND last._at < ${slot of source._at}}
              ${turns?AND (SELECT max(greatest(_seen_at, _ends_at)) < ${slot of source._at} OR bool_and(_kind = 'live' AND _renews IS NULL)
                   FROM ${ledger} entry WHERE ${entry is source} AND _at = last._at AND _kind ${is observation})}
              AND ${last.following = shown.following}
            """)
        .with("follows", db.text(follows));
  }

  /** A source row as news. */
  Columns.Row row(Batch batch) {
    Columns.Row row = columns().row().from("source", batch.columns()).set("_appends", appends());
    if (db.options().deletes()) {
      row.setEach(db.dimension().attributes(), this::valueIfLive);
    }
    return !shares()
        ? row
        : row.set("_confirms", confirms())
            .set("_like_at", "coalesce(last._like_at, last._at)")
            .set("_like", "coalesce(last._like, last._id)");
  }

  /** Only a live row has values, but each has its scope. */
  private String valueIfLive(Attribute attribute) {
    return db.sql(
            db.dimension().scope().contains(attribute)
                ? "CASE WHEN source._kind <> 'absent' THEN source.${it} WHEN shown._from IS NULL${not dated? OR @backfill AND last._kind = 'live'} THEN last.${it} ELSE shown.${it} END"
                : "CASE WHEN source._kind = 'live' THEN source.${it} END")
        .with("it", Sql.workName(attribute))
        .toString();
  }

  private CharSequence appends() {
    List<Attribute> overwritten = db.dimension().withRole(Role.OVERWRITE);
    return db.dimension().withRole(Role.IGNORE).stream().anyMatch(Attribute::inherits)
        ? "false"
        : db.sql(
                "_continues${timed deletions? AND source._ends_at IS NULL}${overwrites? AND (${not inherits?source._kind <> 'live' OR }source._kind = 'live' AND ${agrees})}")
            .with("overwrites", !overwritten.isEmpty())
            .with("agrees", new Comparisons(db).agrees(overwritten));
  }

  /** A row may also confirm its key by being loaded again. */
  private Template confirms() {
    return db.sql(
            """
            source._kind = 'live'
              AND (_continues${ordered?${not sequenced? OR source._at = last._at${inherits? AND last._unstated IS NULL} AND ${source after last} AND ${equal}}})
              AND _agrees AND NOT EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is source} AND pin._at = ${slot of source._at} AND pin._kind = 'pin' ${one key at a time})
            """)
        .with("equal", new Comparisons(db).equal("last"));
  }

  /** The keys whose versions may change, as {@link Cuts#of} takes them. */
  public Template changes() {
    // A deletion time can lie before any earlier observation.
    String first =
        db.timing().timedDeletions()
            ? "CASE WHEN _ends_at IS NULL THEN _at ELSE '-infinity' END"
            : "_at";
    return db.sql(
            """
            SELECT ${key}, min(${first}) AS _first, bool_and(_appends IS TRUE${turns? AND _renews IS NULL}) AS _appends FROM ${news}
            WHERE _problem IS NULL GROUP BY ${key} HAVING NOT bool_and(_confirms IS TRUE)
            """)
        .with("first", first);
  }

  /** One that only confirms its key keeps no copy of the values that an earlier entry has. */
  public Step record() {
    List<Attribute> attributes = db.dimension().attributes();
    Columns columns = recorded().add("_run", "bigint");
    Columns.Row row = columns.from("news").set("_run", db.text("@run::bigint"));
    if (shares()) {
      row.set("_like_at", "base._at")
          .set("_like", "base._id")
          .setEach(attributes, News::unlessShared);
    }
    String sharable = "num_nulls(news.%1$s) <= num_nulls(base.%1$s)";
    Template entries =
        db.sql(
                """
                SELECT ${row}, news.ctid AS _place FROM ${news} news
                ${shares?LEFT JOIN LATERAL (SELECT * FROM ${ledger} base WHERE NOT @first_load AND news._confirms AND ${is base} ${one key at a time}) base ON ${sharable}}
                WHERE news._kind ${is observation}
                """)
            .with("row", row)
            .with("shares", shares())
            .with("is base", db.ledger().isBase("news"))
            .with("sharable", Sql.all(attributes, each -> sharable.formatted(Sql.workName(each))));
    return db.run(
        "Record the new observations.", db.ledger().insert(columns, entries, "_at, _place"));
  }

  private static String unlessShared(Attribute attribute) {
    Alias news = Alias.named("news");
    return Sql.onlyIf(
        "base._id IS NULL OR " + news.differs(Alias.named("base"), attribute),
        news.value(attribute));
  }
}
