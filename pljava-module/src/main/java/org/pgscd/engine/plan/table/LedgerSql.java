package org.pgscd.engine.plan.table;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The ledger's format. An entry is an observation or a mark, and docs/architecture.md lists the
 * columns. An entry stands unless a run has retracted it, or an adoption has overruled it.
 */
public record LedgerSql(DimensionSql db) {
  public static final int FORMAT = 4;

  /** The few entries that bear on the whole of their key's history. They have their own index. */
  public static final String UNUSUAL =
      "(_kind IN ('patch', 'placeholder', 'floor', 'retired', 'erased', 'unplaced') OR _ends_at IS NOT NULL OR _renews)";

  /** The names under which loaded_at, or the columns of sequence, are kept. */
  public List<String> orderNames() {
    Reading reading = db.reading();
    return reading.sequence().isEmpty() && (reading.loadedAt() != null || reading.landed())
        ? List.of("_loaded_at")
        : IntStream.rangeClosed(1, reading.sequence().size())
            .mapToObj(n -> "_sequence" + n)
            .toList();
  }

  /** The columns that order the observations of one key and time. */
  public List<Column> order() {
    return !db.reading().ordered()
        ? List.of()
        : orderNames().stream().map(db.dimension().ledger()::require).toList();
  }

  public String order(String prefix, String suffix) {
    return Sql.list(order(), column -> prefix + column.name() + suffix);
  }

  /** The order of a key's observations. At one time, a deletion comes after the run's live row. */
  public String oldestFirst() {
    return ranking(" NULLS FIRST", "_at", "_run NULLS FIRST, _kind DESC, _id NULLS FIRST");
  }

  public String newestFirst() {
    return ranking(" DESC NULLS LAST", "_at DESC", "_run DESC NULLS LAST, _kind, _id DESC");
  }

  private String ranking(String direction, String time, String arrival) {
    return db.timing().ordersByPosition()
        ? Sql.list(order("", direction), time, arrival)
        : Sql.list(time, order("", direction), arrival);
  }

  /** Whether two rows have the same loaded_at or position. */
  public String sameOrder(String one, String other) {
    return Sql.all(
        order(),
        column -> {
          String left = one + "." + column.name();
          String right = other + "." + column.name();
          return db.timing().sequenced()
              ? Alias.compare(column, left, "=", right)
              : Alias.notDistinct(column, left, right);
        });
  }

  /** Whether one row has a later loaded_at or position than another, NULL being lowest. */
  public String after(String later, String earlier) {
    return order().isEmpty()
        ? "false"
        : "coalesce(%s, %s.%s IS NOT NULL)"
            .formatted(compare(later, ">", earlier), later, order().get(0).name());
  }

  /** Compares two positions in a form that an index serves. */
  public String compare(String one, String symbol, String other) {
    String operator = order().size() == 1 ? Alias.operator(order().get(0), symbol) : symbol;
    return "(%s) %s (%s)".formatted(order(one + ".", ""), operator, order(other + ".", ""));
  }

  /** What an observation says, apart from its key and its values. */
  public Columns facts() {
    String time = db.term("time");
    boolean landed = db.reading().landed();
    Columns columns = new Columns("_kind text", "_at " + time);
    order().forEach(column -> columns.add(column.name(), column.baseType()));
    return columns
        .addIf(db.timing().timedDeletions(), "_ends_at", time)
        .addIf(db.timing().turns() || landed, "_seen_at", time)
        .addIf(landed, "_swept", "boolean")
        .addIf(landed, "_load", "text")
        .addIf(db.timing().turns(), "_renews", "boolean")
        .addIf(db.dimension().inherits(), "_unstated", "smallint[]")
        .addIf(!db.dimension().addedLater().isEmpty(), "_lacks", "smallint[]");
  }

  /** An observation with all of its values. */
  public Columns observation() {
    return new Columns(db.dimension().carried()).add(facts());
  }

  /** The same with its run. */
  public Columns entry() {
    return observation().add("_run", "bigint");
  }

  /**
   * Whether an observation says something else than the one before in window w, in some columns.
   */
  public String differsFromPrevious(List<Attribute> attributes) {
    return Alias.BARE.differsFromPrevious(
        attributes, db.text("_kind${inherits?, _unstated}${newer columns?, _lacks}"));
  }

  /**
   * A WITH query named observation, for lookups by key. It has what no run has retracted. An entry
   * that names another in _like has that one's values wherever its own are NULL.
   */
  Template observations() {
    return db.sql(
            """
            observation AS NOT MATERIALIZED (
              SELECT ${whole}
              FROM ${ledger} entry
              LEFT JOIN LATERAL (SELECT * FROM ${ledger} base WHERE entry._like IS NOT NULL AND ${is base} ${one key at a time}) base ON true
              WHERE entry._kind ${is observation} AND entry._retracted_by IS NULL)
            """)
        .with("whole", whole())
        .with("is base", isBase("entry"));
  }

  /** The same rows as a subquery, for joins. */
  public Template allObservations() {
    return db.sql(
            """
            (SELECT ${whole}
             FROM ${ledger} entry LEFT JOIN ${ledger} base ON (@few_rows OR @@sharing > 0) AND ${is base}
             WHERE entry._kind ${is observation} AND entry._retracted_by IS NULL)
            """)
        .with("whole", whole())
        .with("is base", isBase("entry"));
  }

  /** Whether the entry named base is the one whose values another shares. */
  public String isBase(String sharing) {
    return "%1$s AND base._at = %2$s._like_at AND base._id = %2$s._like"
        .formatted(db.sameKey("base", sharing), sharing);
  }

  /** The values of "entry", with those that it shares with "base". */
  public String whole() {
    return observation()
            .from("entry")
            .setEach(
                db.dimension().attributes(),
                each -> "coalesce(entry.%1$s, base.%1$s)".formatted(Sql.workName(each)))
        + ",\n  entry.ctid AS _entry, entry._run, entry._id, entry._overruled, entry._origin, entry._like_at, entry._like";
  }

  /** A column's place in the ledger, which never changes. Sets of columns are arrays of these. */
  public int number(Attribute attribute) {
    return List.copyOf(db.dimension().ledger().columns().keySet()).indexOf(attribute.workName())
        + 1;
  }

  public boolean has(Attribute attribute) {
    return number(attribute) > 0;
  }

  /** The set of those attributes for which a condition holds, or NULL if there are none. */
  public String setOf(List<Attribute> attributes, Function<Attribute, CharSequence> condition) {
    String numbers =
        Sql.list(attributes, each -> Sql.onlyIf(condition.apply(each), "" + number(each)));
    return attributes.isEmpty()
        ? "NULL::smallint[]"
        : "nullif(array_remove(ARRAY[" + numbers + "]::smallint[], NULL), '{}')";
  }

  public String isIn(Attribute attribute, String set) {
    return "(" + number(attribute) + " = ANY (" + set + ")) IS TRUE";
  }

  /** Whether an observation has no value of its own for a column. */
  public String isSilent(Attribute attribute, String row) {
    return Sql.any(
        Sql.when(attribute.inherits(), isIn(attribute, row + "._unstated")),
        Sql.when(attribute.addedLater(), isIn(attribute, row + "._lacks")));
  }

  /** Stores the rows of a query, which has those columns. */
  public Template insert(Columns columns, CharSequence rows) {
    return insert(columns, rows, "_at");
  }

  /** The same, with an order in which each key's entries are numbered. */
  public Template insert(Columns columns, CharSequence rows, String order) {
    // The sort also ends every lookup in the ledger before it starts to grow.
    return db.sql(
            """
            INSERT INTO ${ledger} (${columns})
            SELECT ${columns} FROM (
              ${rows}) entry
            ORDER BY ${key}, ${order}
            """)
        .with("order", order)
        .with("columns", Sql.list(columns.names()))
        .with("rows", rows);
  }

  /**
   * Updates the entries of some keys that meet a condition. The last three are templates, in which
   * the key is "wanted".
   */
  public Step update(String comment, String assignments, CharSequence keys, String condition) {
    return db.run(
            comment,
            """
            UPDATE ${ledger} SET ${assignments}
            WHERE ctid = ANY (ARRAY(
              SELECT entry.ctid FROM (${keys}) wanted,
                LATERAL (SELECT ctid FROM ${ledger} entry WHERE ${entry is wanted} AND ${condition} ${one key at a time}) entry))
            """)
        .with("assignments", db.text(assignments))
        .with("keys", db.sql(keys))
        .with("condition", db.text(condition));
  }

  /**
   * Deletes the entries for which a template holds, but keeps the values that others still share.
   */
  public Step forget(String comment, String condition) {
    return db.run(
            comment,
            """
            WITH spent AS MATERIALIZED (SELECT ctid AS _entry, ${key}, _id, _like FROM ${ledger} WHERE ${condition}),
            sharing AS (
              SELECT entry.* FROM (SELECT DISTINCT ${key} FROM spent) wanted,
                LATERAL (SELECT ctid, ${key}, _like FROM ${ledger} entry WHERE ${entry is wanted} AND _like IS NOT NULL ${one key at a time}) entry
              EXCEPT SELECT _entry, ${key}, _like FROM spent),
            shared AS MATERIALIZED (
              SELECT DISTINCT _entry FROM spent FULL JOIN sharing ON ${sharing is spent} AND sharing._like = spent._id WHERE num_nulls(spent._id, sharing._like) = 0),
            kept AS (UPDATE ${ledger} SET _kind = 'values', _run = NULL, _retracted_by = NULL WHERE ctid = ANY (ARRAY(TABLE shared)) AND (_kind <> 'values' OR _retracted_by IS NOT NULL))
            DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(SELECT _entry FROM spent EXCEPT TABLE shared))
            """)
        .with("condition", db.text(condition));
  }

  /** Comes at the end of a write. What a run retracted lasts as long as the run can be undone. */
  public Step expire() {
    return Step.of(
        db.let(
            "Find the oldest run in the journal.",
            "SELECT coalesce(min(run_id), 9223372036854775807) AS @=oldest FROM scd._change WHERE dimension = ${label}"),
        db.count(
            "Look for such entries.",
            "SELECT count(*) AS @=expired FROM (SELECT FROM ${ledger} WHERE _retracted_by < @@oldest ORDER BY _retracted_by LIMIT 1) entry"),
        Step.when("@@expired > 0", () -> forget("Delete them.", "_retracted_by < @@oldest")));
  }
}
