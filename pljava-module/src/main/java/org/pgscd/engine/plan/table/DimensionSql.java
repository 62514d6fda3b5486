package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TimeRules;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Draft;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Makes the SQL and the steps for one dimension. Where a method takes a template, a string is read
 * as one, with the dimension's {@link Terms}.
 */
public final class DimensionSql {
  private final Dimension dimension;
  private final Location location;
  private final String workSuffix;
  private final Map<String, String> terms = new HashMap<>();

  public DimensionSql(Dimension dimension) {
    this(dimension, null);
  }

  public DimensionSql(Dimension dimension, @Nullable SourceTable sourceTable) {
    this.dimension = dimension;
    location =
        dimension
            .distributedBy()
            .<Location>map(by -> new Shards(dimension.options(), by, sourceTable))
            .orElseGet(Location.Here::new);
    workSuffix = WorkTable.suffix(dimension, sourceTable);
  }

  public Dimension dimension() {
    return dimension;
  }

  public Options options() {
    return dimension.options();
  }

  public Reading reading() {
    return options().reading();
  }

  public TimeRules timing() {
    return dimension.timing();
  }

  public PeriodSql periods() {
    return new PeriodSql(dimension);
  }

  public LedgerSql ledger() {
    return new LedgerSql(this);
  }

  public JournalSql journal() {
    return new JournalSql(this);
  }

  public Location location() {
    return location;
  }

  /** For messages. */
  public String named() {
    return "dimension " + options().label();
  }

  public Template sql(CharSequence template) {
    return template instanceof Template ready
        ? ready
        : new Template(template.toString(), this::term);
  }

  /** The same, for one that needs no terms of its own. */
  public String text(String template) {
    return sql(template).toString();
  }

  public String term(String name) {
    if (!terms.containsKey(name)) {
      terms.put(name, new Terms(this).find(name));
    }
    return requireNonNull(terms.get(name));
  }

  public String name(WorkTable table) {
    return location.workTable("_scd_" + Spelling.word(table) + workSuffix);
  }

  public String column(String prefix, Service role) {
    return periods().column(prefix, role);
  }

  /** Whether two rows of work tables have the same key. */
  public String sameKey(String one, String other) {
    return term(one + " is " + other);
  }

  /** Whether a row, whose key has those parts, has the key of an unknown member. */
  public String hasKeyOf(UnknownMember member, Function<Attribute, String> part) {
    List<String> tests = new ArrayList<>();
    for (String value : member.key()) {
      Attribute attribute = dimension.key().get(tests.size());
      String given = Sql.literal(value) + "::" + attribute.type();
      tests.add(Alias.compare(attribute.column(), "(" + part.apply(attribute) + ")", "=", given));
    }
    return tests.isEmpty() ? "false" : Sql.all(tests);
  }

  /** The key and the columns of missing_within, as work tables have them. */
  public Columns keyAndScope() {
    return new Columns(dimension.key()).add(new Columns(dimension.scope()));
  }

  /** The key of a row as JSON. */
  public String keyAsJson(Alias row) {
    return "jsonb_build_object(%s)"
        .formatted(
            Sql.list(dimension.key(), part -> Sql.literal(part.name()) + ", " + row.value(part)));
  }

  /** The scope of a row as JSON, which is equal exactly when the values are. */
  String scope(Alias row) {
    Function<Attribute, String> value =
        part ->
            part.type().endsWith("citext")
                ? "lower(" + row.value(part) + "::text)"
                : row.value(part);
    return "jsonb_build_array(" + Sql.list(dimension.scope(), value) + ")";
  }

  /** A row of the values in a JSON variable. Unlike a cast, this never cuts one to fit. */
  public String given(String variable, List<Attribute> attributes) {
    return sql("(SELECT ${values} FROM jsonb_to_record(" + variable + ") given (${columns}))")
        .with(
            "values",
            Sql.list(
                attributes,
                each ->
                    Sql.name(each.name())
                        + Sql.collation(each.column())
                        + " AS "
                        + Sql.workName(each)))
        .with("columns", Sql.list(attributes, each -> Sql.name(each.name()) + " " + each.type()))
        .toString();
  }

  /** An expression that is another for each attribute, chosen by a name. */
  public String byName(String name, Function<Attribute, String> expression) {
    List<String> cases =
        dimension.attributes().stream()
            .map(each -> "WHEN " + Sql.literal(each.name()) + " THEN " + expression.apply(each))
            .toList();
    return cases.isEmpty() ? "NULL" : "CASE %s %s END".formatted(name, Sql.join(" ", cases));
  }

  /** This and the next three run where the rows lie. */
  public Draft run(String comment, CharSequence template) {
    return run(comment, null, template);
  }

  public Draft run(String comment, @Nullable String counter, CharSequence template) {
    return new Draft(sql(template), sql -> location.run(comment, sql, counter));
  }

  public Draft fill(String comment, WorkTable table, CharSequence template) {
    return new Draft(sql(template), sql -> location.fill(comment, name(table), sql));
  }

  public Draft count(String comment, CharSequence template) {
    return new Draft(sql(template), sql -> location.count(comment, sql));
  }

  /** This and the next two run on the caller's server. */
  public Draft execute(String comment, CharSequence template) {
    return new Draft(sql(template), sql -> new Step.Run(comment, sql));
  }

  /** Citus gives its workers the whole text of a call, so each change of a table needs its own. */
  public Step executeEach(String comment, CharSequence... templates) {
    return Step.of(Stream.of(templates).map(template -> execute(comment, template)).toList());
  }

  public Draft let(String comment, CharSequence template) {
    return new Draft(sql(template), sql -> new Step.Let(comment, sql));
  }

  public Draft raise(SqlState state, String message, CharSequence template, String hint) {
    return new Draft(sql(template), sql -> new Step.Raise(state, message, sql, hint));
  }

  /** The condition and the detail are templates. */
  public Step raiseIf(
      String condition, SqlState state, String message, String detail, String hint) {
    return raise(state, message, "SELECT " + detail + " AS detail WHERE " + condition, hint);
  }

  /** Ends a plan with its result. */
  public Draft leave(CharSequence template) {
    return new Draft(sql(template), location::leave);
  }

  /**
   * Work tables have neither statistics nor indexes, so a nested loop over two could take for ever.
   */
  public Step joiningByHash(Step... steps) {
    return Step.of(
        joinByHash(),
        Step.of(steps),
        let(
            "Allow lookups again.",
            "SELECT set_config('enable_nestloop', 'on', true) AS nestloop"));
  }

  public Step joinByHash() {
    return let(
        "Work tables have no statistics, so join them by hash.",
        "SELECT set_config('enable_nestloop', 'off', true) AS nestloop, set_config('enable_mergejoin', 'off', true) AS mergejoin");
  }

  /** Refuses or warns if a template gives rows, with their number and up to five of their keys. */
  public Draft offenders(
      SqlState state, String message, String counted, CharSequence template, String hint) {
    return new Draft(
        sql(template), rows -> new Step.Raise(state, message, firstKeys(counted, rows), hint));
  }

  /** The query for such a detail. Its rows are SQL, and no template. */
  public String firstKeys(String counted, CharSequence rows) {
    Template first =
        sql("""
                SELECT ${key}, sum(count(*)) OVER () AS _rows, row_number() OVER (ORDER BY ${key}) AS _rank
                FROM (
                  ${rows}) offender
                GROUP BY ${key} ORDER BY ${key} LIMIT 5
                """)
            .with("rows", rows);
    return sql("""
            SELECT format(${wording}, sum(_rows) FILTER (WHERE _rank = 1), ${names},
                          array_to_string((array_agg('(' || array_to_string(ARRAY[${texts}], ', ', 'NULL') || ')' ORDER BY ${key}))[:5], ', ')) AS detail
            FROM (
              ${first}) first
            HAVING count(*) > 0
            """)
        .with(
            "first",
            location.rows(first, new Columns(dimension.key()).and("_rows numeric", "_rank bigint")))
        .with("texts", Sql.list(dimension.key(), part -> Sql.workName(part) + "::text"))
        .with("wording", Sql.literal(counted + ": %s. First keys (%s): %s."))
        .with("names", Sql.literal(String.join(", ", dimension.declaration().key())))
        .toString();
  }
}
