package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The work table of a run's new observations and its bad rows, and the parts of the query that
 * fills it. That sets each row of the batch, "source", against its key's "last" observation and its
 * current row, "shown".
 */
public record News(DimensionSql db) {

  static final Alias SOURCE = Alias.work("source");
  static final Alias LAST = Alias.work("last");
  static final Alias SHOWN = Alias.work("shown");

  public WorkTable table() {
    return db.workTable(
        "news",
        recorded()
            .add("_problem", "text")
            .addIf(db.options().limits().rejects(), "_source_row", "jsonb")
            .addIf(db.options().reading().incrementalBy() != null, "_doubted", "boolean")
            .add(
                "_appends", "boolean") // whether the current row can stand in for its key's history
            .add("_confirms", "boolean") // whether it changes no row at all
            .add("_corrects", "boolean") // whether it replaces stored tracked values
            .add(
                "_ends",
                "boolean")); // whether it ends its key, with no later time to show for that
  }

  private Columns recorded() {
    return db.ledger()
        .observation()
        .addIf(shares(), "_like_at", db.term("time"))
        .addIf(shares(), "_like", "bigint");
  }

  /** Where rows have neither a time nor a position, one that changes nothing is not recorded. */
  private boolean shares() {
    return db.timing().dated() || db.timing().sequenced();
  }

  /** Fills the table. */
  public Step observe(Batch batch) {
    return db.fill("Drop the repeats.", table(), Source.of(db).observe(batch));
  }

  /** Joins a key's newest observation, of those named "entry" that meet a condition. */
  String newest(String alias, String condition) {
    return first(alias, "true", condition, db.ledger().newestFirst());
  }

  /**
   * The same for the source's last word. Of adopted rows that is the first, since a later one may
   * have been edited.
   */
  String lastSent(String alias, String wanted, String condition) {
    return first(
        alias,
        wanted,
        condition,
        Sql.list(db.ledger().order("", " DESC NULLS LAST"), "_run DESC NULLS LAST, _kind, _id"));
  }

  /** A source row for which it is not wanted costs neither a lookup nor a sort. */
  String first(String alias, String wanted, String condition, String order) {
    return db.sql(
            "LEFT JOIN LATERAL (SELECT * FROM (SELECT * FROM observation entry WHERE ${entry is source} AND ${condition}\n  ORDER BY ${order} LIMIT 1) entry WHERE ${wanted} OFFSET 0) ${alias} ON true")
        .with("wanted", Sql.all(db.text("NOT @first_load"), wanted))
        .with("condition", db.text(condition))
        .with("order", order)
        .with("alias", alias)
        .toString();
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
   * @param follows whether a row comes after all that is stored of its key, and has its own time
   * @param rows the batch's rows, in the order of their keys
   * @param lookups the joins, of which one is named "last"
   */
  Template query(Columns.Row row, String follows, Object rows, String lookups, Object repeats) {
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
        .with("observations", db.ledger().observations())
        .with("row", row)
        .with("rows", rows)
        .with("shown", shown())
        .with("lookups", lookups)
        .with(
            "agrees", Sql.all("shown._from IS NOT NULL", agreesWithRow(db.dimension().following())))
        .with("continues", continues(follows))
        .with("repeats", repeats);
  }

  /** The batch's rows, with more columns. Lookups in the order of an index are faster. */
  Template sorted(Batch batch, String more) {
    return db.sql("SELECT ${columns} FROM ${batch} WHERE _kind IS NOT NULL ORDER BY ${key}")
        .with("columns", Sql.list("*", more))
        .with("batch", batch.table());
  }

  /** A source row as news. Only a live one has values, but each has its scope. */
  Columns.Row row(Batch batch) {
    Dimension dimension = db.dimension();
    String backfill = db.timing().dated() ? "false" : db.text("@backfill");
    Columns.Row row = table().row().from("source", batch.table().columns());
    for (Attribute attribute :
        db.options().deletes() ? dimension.attributes() : List.<Attribute>of()) {
      String value = SOURCE.value(attribute);
      row.set(
          Alias.BARE.value(attribute),
          !dimension.scope().contains(attribute)
              ? "CASE WHEN source._kind = 'live' THEN " + value + " END"
              : "CASE WHEN source._kind <> 'absent' THEN %s WHEN shown._from IS NULL OR %s AND last._kind = 'live' THEN %s ELSE %s END"
                  .formatted(value, backfill, LAST.value(attribute), SHOWN.value(attribute)));
    }
    row.set(
        "_appends",
        dimension.inheriting().stream().anyMatch(attribute -> attribute.role() == Role.IGNORE)
            ? "false"
            : Sql.all(
                "_continues",
                Sql.when(db.timing().timedDeletions(), "source._ends_at IS NULL"),
                Sql.when(
                    !dimension.withRole(Role.OVERWRITE).isEmpty(),
                    Sql.any(
                        Sql.when(!dimension.inherits(), "source._kind <> 'live'"),
                        "source._kind = 'live' AND "
                            + db.ledger()
                                .agrees("source", SHOWN, dimension.withRole(Role.OVERWRITE))))));
    if (shares()) {
      String reloads =
          Sql.all(
              "source._at = last._at",
              Sql.when(dimension.inherits(), "last._unstated IS NULL"),
              db.ledger().after("source", "last"),
              equal("last", dimension.attributes()));
      row.set(
              "_confirms",
              Sql.all(
                  "source._kind = 'live'",
                  Sql.any(
                      "_continues",
                      Sql.when(db.ledger().ordered() && !db.timing().sequenced(), reloads)),
                  "_agrees",
                  db.sql(
                          "NOT EXISTS (SELECT FROM ${ledger} pin WHERE ${pin is source} AND pin._at = ${slot} AND pin._kind = 'pin' ${one key at a time})")
                      .with("slot", db.periods().slot("source._at"))
                      .toString()))
          .set("_like_at", "coalesce(last._like_at, last._at)")
          .set("_like", "coalesce(last._like, last._id)");
    }
    return row;
  }

  /** Whether a row comes after a last observation that the current row shows. */
  private String continues(String follows) {
    Dimension dimension = db.dimension();
    String slot = db.periods().slot("source._at");
    return Sql.all(
        follows,
        "last._kind = 'live'",
        Sql.when(!dimension.addedLater().isEmpty(), "last._lacks IS NULL"),
        Sql.when(dimension.inherits(), "last._unstated IS NULL"),
        "shown._from < " + slot,
        Sql.when(db.periods().coarse(), "last._at < " + slot),
        Sql.when(db.timing().turns(), lastTookEffectBefore(slot)),
        LAST.same(SHOWN, dimension.following()));
  }

  /** The last observation may have taken effect when it was seen, which its row need not show. */
  private String lastTookEffectBefore(String time) {
    return db.sql(
            "(SELECT max(greatest(_seen_at, _ends_at)) < ${this} OR bool_and(_kind = 'live' AND _renews IS NULL) FROM ${ledger} entry WHERE ${entry is source} AND _at = last._at AND _kind ${is observation})")
        .with("this", time)
        .toString();
  }

  /** Whether a source row would leave some columns of its key's current row as they are. */
  String agreesWithRow(List<Attribute> attributes) {
    return db.ledger().agrees("source", SHOWN, attributes);
  }

  /** Whether a source row says just what an observation does, in some columns. */
  String equal(String other, List<Attribute> attributes) {
    String live =
        Sql.all(
            other + "._kind = 'live'",
            SOURCE.same(Alias.work(other), attributes),
            Sql.when(
                db.dimension().inherits(),
                other + "._unstated IS NOT DISTINCT FROM source._unstated"),
            Sql.when(!db.dimension().addedLater().isEmpty(), other + "._lacks IS NULL"));
    return !db.options().deletes()
        ? live
        : "CASE WHEN source._kind = 'live' THEN %s\n  ELSE %s END"
            .formatted(
                live,
                Sql.all(
                    other + "._kind <> 'live'",
                    Sql.when(
                        db.timing().timedDeletions(),
                        other + "._ends_at IS NOT DISTINCT FROM source._ends_at")));
  }

  /**
   * Whether a live source row and a live observation state different values of a tracked column.
   */
  String contradicts(String other) {
    LedgerSql ledger = db.ledger();
    List<String> tests = new ArrayList<>();
    for (Attribute attribute : db.dimension().declaredAsTracked()) {
      String silent =
          Sql.any(
              Sql.when(
                  attribute.carried().unchanged() != null,
                  ledger.isIn(attribute, "source._unstated")),
              ledger.isSilent(attribute, other));
      tests.add(
          Sql.all(
              SOURCE.differs(Alias.work(other), attribute),
              Sql.when(!silent.equals("false"), "NOT " + silent)));
    }
    return Sql.all("source._kind = 'live'", other + "._kind = 'live'", Sql.any(tests));
  }

  /** The same for its key's last observation, unless the current row has been put right already. */
  String contradictsLast() {
    return Sql.all(
        contradicts("last"),
        "NOT ("
            + Sql.all(
                "shown._from IS NOT NULL",
                db.ledger().agrees("source", SHOWN, db.dimension().declaredAsTracked()))
            + ")");
  }

  /** The keys whose versions may change, as {@link Cuts#of} takes them. */
  public Template changes() {
    return db.sql(
            """
            SELECT ${key}, min(${first}) AS _first, bool_and(_appends IS TRUE${renews}) AS _appends FROM ${news}
            WHERE _problem IS NULL GROUP BY ${key} HAVING NOT bool_and(_confirms IS TRUE)
            """)
        // A deletion time can lie before any earlier observation.
        .with(
            "first",
            db.timing().timedDeletions()
                ? "CASE WHEN _ends_at IS NULL THEN _at ELSE '-infinity' END"
                : "_at")
        .when("renews", db.timing().turns(), " AND _renews IS NULL")
        .with("news", table());
  }

  /** One that only confirms its key keeps no copy of the values that an earlier entry has. */
  public Step record() {
    Columns columns = recorded().add("_run", "bigint");
    Columns.Row row = columns.row().from("news", recorded()).set("_run", db.text("@run::bigint"));
    Alias news = Alias.work("news");
    Alias base = Alias.work("base");
    List<String> sharable = new ArrayList<>();
    if (shares()) {
      row.set("_like_at", "base._at").set("_like", "base._id");
      for (Attribute attribute : db.dimension().attributes()) {
        sharable.add(
            "num_nulls(%s) <= num_nulls(%s)"
                .formatted(news.value(attribute), base.value(attribute)));
        row.set(
            Alias.BARE.value(attribute),
            "CASE WHEN base._id IS NULL OR %s THEN %s END"
                .formatted(news.differs(base, attribute), news.value(attribute)));
      }
    }
    return db.run(
        "Record the new observations.",
        db.ledger()
            .insert(
                columns,
                db.sql(
                        "SELECT ${row}, news.ctid AS _place FROM ${news} news\n${base}\nWHERE news._kind ${is observation}")
                    .with("row", row)
                    .with("news", table())
                    .with("is base", db.ledger().isBase("news"))
                    .with("sharable", Sql.all(sharable))
                    .when(
                        "base",
                        shares(),
                        "LEFT JOIN LATERAL (SELECT * FROM ${ledger} base WHERE NOT @first_load AND news._confirms AND ${is base} ${one key at a time}) base ON ${sharable}"),
                "_at, _place"));
  }
}
