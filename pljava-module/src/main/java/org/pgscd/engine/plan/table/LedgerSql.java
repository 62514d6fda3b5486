package org.pgscd.engine.plan.table;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * The ledger's format. An entry is an observation that the dimension's rows cannot give back, or a
 * mark. It borrows from the row that starts at its _version_from whatever values it can.
 */
public record LedgerSql(DimensionSql db) {
  public static final int FORMAT = 3;

  /** The entries that do not merely continue a version. They have an index of their own. */
  public static final String LANDMARK = "_opens IS NOT FALSE";

  /** The entries that keep a key's rows from being taken at face value. They have one too. */
  public static final String UNUSUAL =
      "(_stated_at IS NOT NULL OR _kind IN ('reopened', 'unobserved', 'placeholder', 'floor', 'older', 'erased'))";

  /** The names under which loaded_at, or the columns of sequence, are kept. */
  public static List<String> orderNames(Reading reading) {
    return reading.loadedAt() != null
        ? List.of("_loaded_at")
        : IntStream.rangeClosed(1, reading.sequence().size())
            .mapToObj(n -> "_sequence" + n)
            .toList();
  }

  /** Whether loaded_at or sequence is kept with each observation. */
  public boolean ordered() {
    return db.options().reading().ordered();
  }

  /** The columns that order the observations of one key and time. */
  public List<Column> order() {
    return !ordered()
        ? List.of()
        : orderNames(db.options().reading()).stream()
            .map(db.dimension().ledger()::require)
            .toList();
  }

  public String order(String prefix, String suffix) {
    return Sql.list(order().stream().map(column -> prefix + column.name() + suffix).toList());
  }

  /**
   * Whether a deletion says which row it ended, so that a later load of that row can undelete it.
   */
  public boolean keepsTimesOfDeletedRows() {
    return db.kind().undeletes();
  }

  /** Whether a deletion's place depends on when its key last changed. */
  public boolean datesDeletionsByLastChange() {
    return db.kind().endsBeforeRun();
  }

  /** Whether each load of a row has an entry, and not just the last. */
  public boolean keepsEachLoad() {
    return db.kind().keepsEachLoad();
  }

  /** Whether a row can take effect at its loaded_at, which is then a time. */
  public boolean placesAtLoad() {
    return db.kind().timing() == SourceKind.Timing.SOFT_AT_LOAD
        || (db.kind().undeletes() && TimeType.of(order().get(0).baseType()).isPresent());
  }

  /**
   * The column for a deletion's second time, if it is needed: when it says that the key ended, or
   * the effective_at of the row that it ends.
   */
  public List<String> deletionTimes() {
    return db.kind().endsBeforeRun()
        ? List.of("_ended_at")
        : db.kind().undeletes() ? List.of("_row_at") : List.of();
  }

  /** Whether two rows have the same loaded_at or position. */
  public String sameOrder(String one, String other) {
    List<String> tests = new ArrayList<>();
    for (Column column : order()) {
      String left = one + "." + column.name();
      String right = other + "." + column.name();
      tests.add(
          db.kind().sequenced()
              ? left + " " + Alias.operator(column, "=") + " " + right
              : Alias.notDistinct(column, left, right));
    }
    return Sql.all(tests);
  }

  /** Whether one row has a later loaded_at or position than another, NULL being lowest. */
  public String after(String later, String earlier) {
    List<Column> order = order();
    return order.isEmpty()
        ? "false"
        : "coalesce((%s) %s (%s), %s.%s IS NOT NULL)"
            .formatted(
                order(later + ".", ""),
                order.size() == 1 ? Alias.operator(order.get(0), ">") : ">",
                order(earlier + ".", ""),
                later,
                order.get(0).name());
  }

  /** An observation, with all of its values. */
  public Columns observation() {
    Columns columns =
        db.columns(db.dimension().carried())
            .add(
                "_kind",
                "text") // live, deleted, or what an extract showed: absent, reopened, unobserved
            .add("_at", db.term("time")) // when it takes effect
            .add("_stated_at", db.term("time")); // the time that its source gave it
    order().forEach(column -> columns.add(column.name(), column.baseType()));
    deletionTimes().forEach(name -> columns.add(name, db.term("time")));
    return columns
        .addIf(db.dimension().inherits(), "_unstated", "smallint[]") // the columns that it inherits
        .addIf(
            !db.dimension().addedLater().isEmpty(),
            "_lacks",
            "smallint[]") // those that it is older than
        .add("_run", "bigint"); // the run that brought it, or NULL if only the journal can tell
  }

  /** An observation as it is stored: a value that it borrows is NULL. */
  public Columns entry() {
    return observation()
        .add("_version_from", db.term("time")) // the start of a row with the same tracked values
        .add("_opens", "boolean") // whether it opens or continues a version; NULL if it shapes none
        .addIf(
            !db.dimension().keptInLedger().isEmpty(),
            "_nulls",
            "smallint[]"); // NULLs that are its own
  }

  /** A column's place in the ledger, which never changes. Sets of columns are arrays of these. */
  public int number(Attribute attribute) {
    return List.copyOf(db.dimension().ledger().columns().keySet())
            .indexOf(Alias.workName(attribute.name()))
        + 1;
  }

  /** The set of those attributes for which a condition holds, or NULL if there are none. */
  public String setOf(List<Attribute> attributes, Function<Attribute, String> condition) {
    List<String> numbers = new ArrayList<>();
    attributes.forEach(
        attribute ->
            numbers.add(
                "CASE WHEN " + condition.apply(attribute) + " THEN " + number(attribute) + " END"));
    return attributes.isEmpty()
        ? "NULL::smallint[]"
        : "nullif(array_remove(ARRAY[" + Sql.list(numbers) + "]::smallint[], NULL), '{}')";
  }

  public String isIn(Attribute attribute, String set) {
    return "(" + number(attribute) + " = ANY (" + set + ")) IS TRUE";
  }

  public String anyIn(List<Attribute> attributes, String set) {
    return attributes.isEmpty()
        ? "false"
        : attributes.stream()
            .map(attribute -> String.valueOf(number(attribute)))
            .collect(Collectors.joining(",", "(" + set + " && '{", "}') IS TRUE"));
  }

  /** A value of entry l, given the row that it borrows from. */
  public String value(Attribute attribute, Alias lender) {
    String own = Alias.L.value(attribute);
    if (attribute.carried().sharedWithLedger()) {
      return "CASE WHEN l._version_from IS NULL THEN "
          + own
          + " ELSE "
          + lender.value(attribute)
          + " END";
    }
    return db.sql(
            "CASE WHEN l._shares AND NOT ${null} THEN coalesce(${own}, ${lent}) ELSE ${own} END")
        .with("null", isIn(attribute, "l._nulls"))
        .with("own", own)
        .with("lent", lender.value(attribute))
        .toString();
  }

  /** Whether entry l has the untracked value of row d. */
  public String hasValueOfRow(Attribute attribute) {
    Column column = attribute.column();
    return Alias.notDistinct(
        column,
        Alias.D.comparable(attribute),
        Alias.comparable(column, "(" + value(attribute, Alias.D) + ")"));
  }

  /** Whether two observations agree on all of some values that the first one states. */
  public String sameWhereStated(Alias stating, Alias other, List<Attribute> attributes) {
    return holdsWhereStated(
        stating, attributes, attribute -> stating.same(other, List.of(attribute)));
  }

  /**
   * Whether a test holds for each of some values that a row states. It names _unstated once, since
   * the planner copies a source row's whole expression for it into each mention.
   */
  public String holdsWhereStated(
      Alias row, List<Attribute> attributes, Function<Attribute, String> test) {
    List<Attribute> optional =
        attributes.stream().filter(db.dimension().inheriting()::contains).toList();
    return Sql.all(
        Sql.all(
            attributes.stream()
                .filter(attribute -> !optional.contains(attribute))
                .map(test)
                .toList()),
        Sql.when(
            !optional.isEmpty(),
            "(%s <@ coalesce(%s._unstated, '{}')) IS NOT FALSE"
                .formatted(
                    setOf(optional, attribute -> "NOT (" + test.apply(attribute) + ")"),
                    row.name())));
  }

  /** The set of those attributes that one observation states, and in which another differs. */
  public String differingWhereStated(Alias stating, Alias other, List<Attribute> attributes) {
    String differing =
        setOf(attributes, attribute -> "NOT (" + stating.same(other, List.of(attribute)) + ")");
    return attributes.stream().noneMatch(db.dimension().inheriting()::contains)
        ? differing
        : "nullif(ARRAY(SELECT _n FROM unnest(%s) _n WHERE (_n = ANY (%s._unstated)) IS NOT TRUE), '{}')"
            .formatted(differing, stating.name());
  }

  /** Stores rows that have the columns of an {@link #entry}. */
  public Template insert(Object entries) {
    List<String> columns = new ArrayList<>(entry().names());
    List<String> values = new ArrayList<>(columns);
    values.set(columns.indexOf("_stated_at"), "nullif(_stated_at, _at)");
    columns.add("_shares");
    values.add("true");
    return db.sql(
            """
            INSERT INTO ${ledger} (${columns})
            SELECT ${values}
            FROM (${entries}) s
            """)
        .with("columns", Sql.list(columns))
        .with("values", Sql.list(values))
        .with("entries", entries);
  }

  /** Deletes the entries whose addresses a query gives. */
  public Template delete(Object addresses) {
    return db.sql("DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(${addresses}))")
        .with("addresses", addresses);
  }

  /**
   * Whether a type 1 dimension keeps only each key's last observation, and its first where a column
   * takes that. Nothing else can matter again if no key can end and no value is inherited.
   */
  public boolean keepsEndsOnly() {
    Dimension dimension = db.dimension();
    return !dimension.history()
        && !dimension.has(Service.CURRENT)
        && !db.dimension().inherits()
        && dimension.addedLater().isEmpty()
        // Any position may come again with another time.
        && !(db.kind().sequenced() && db.kind().dated());
  }

  /**
   * Whether a row can stand for an observation with no entry. In type 1 it has no time to give it.
   */
  public String rowImplies(String row, String from) {
    Dimension dimension = db.dimension();
    if (!dimension.history()
        && (db.kind().dated() || !keepsEndsOnly() || !dimension.keptInLedger().isEmpty())) {
      return "false";
    }
    return Sql.all(
        Sql.when(dimension.history(), row + "._at = " + from),
        Sql.when(ordered(), "num_nonnulls(" + order(row + ".", "") + ") = 0"),
        Sql.when(db.dimension().inherits(), row + "._unstated IS NULL"));
  }
}
