package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TimeRules;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** A dimension's own notions as SQL, such as "current" or "retired", and steps that use them. */
public final class DimensionSql {

  private final Dimension dimension;
  private final PeriodSql periods;
  private final Location location;
  private final String workSuffix;
  private final Map<String, String> terms = new HashMap<>();

  public DimensionSql(Dimension dimension) {
    this(dimension, null);
  }

  public DimensionSql(Dimension dimension, @Nullable SourceTable sourceTable) {
    this.dimension = dimension;
    periods = new PeriodSql(dimension);
    location =
        dimension
            .distributedBy()
            .<Location>map(by -> new Shards(dimension.options(), by, sourceTable))
            .orElseGet(Location.Here::new);
    workSuffix = workSuffix(sourceTable);
    List<Attribute> key = dimension.key();
    String time = dimension.periods().type().orderedAs();
    terms.put("dimension", location.table(dimension.options().table()));
    terms.put("ledger", location.table(dimension.ledger().name()));
    terms.put("journal", location.table(dimension.journal().name()));
    terms.put("label", Sql.literal(dimension.options().label()));
    terms.put("time", time);
    terms.put("step", periods.step());
    terms.put("run_at", Template.of("@run_at::" + time).toString());
    terms.put("key", Alias.BARE.values(key));
    terms.put("carried", Alias.BARE.values(dimension.carried()));
    terms.put("scope", scope(Alias.BARE));
    terms.put("d is addressed", "d.ctid = s._address AND d.tableoid = s._table");
    terms.put("stands", "_retracted_by IS NULL AND _overruled IS NULL");
    terms.put("is observation", "IN ('live', 'deleted', 'absent')");
    terms.put("is deletion", "IN ('deleted', 'absent')");
    // A subquery with an OFFSET is planned alone: here, as one index lookup for each outer row.
    terms.put("one key at a time", "OFFSET 0");
    // Here it keeps the columns of two wide rows from passing through a window or a hash together.
    terms.put("narrowed first", "OFFSET 0");
    putRowTerms();
  }

  private void putRowTerms() {
    boolean tombstones = dimension.has(Service.TOMBSTONE);
    String member =
        Sql.all(
            dimension.declaration().unknownMembers().stream()
                .map(
                    unknown ->
                        column("d.", Service.SURROGATE)
                            + " IS DISTINCT FROM "
                            + Sql.literal(unknown.surrogate()))
                .toList());
    String tombstone =
        tombstones
            ? "coalesce(lower("
                + column("d.", Service.TOMBSTONE)
                + "::text) IN ('true', 't', '1', 'y'), false)"
            : "false";
    String real = Sql.all(member, Sql.when(tombstones, "NOT " + tombstone));
    terms.put("d.member", member);
    terms.put("d.tombstone", tombstone);
    terms.put("d.retired", periods.retired());
    terms.put("d.open", periods.open("d."));
    terms.put("d.current", Sql.all(periods.indexedCurrent("d."), real));
    terms.put(
        "d.version", Sql.all(Sql.when(dimension.history(), "NOT " + periods.retired()), real));
    terms.put("d.from", periods.of(Service.VALID_FROM));
    terms.put(
        "d.to",
        "CASE WHEN NOT " + periods.open("d.") + " THEN " + periods.of(Service.VALID_TO) + " END");
    terms.put(
        "d.number",
        (dimension.has(Service.VERSION) ? column("d.", Service.VERSION) : "NULL") + "::bigint");
    terms.put(
        "d.status",
        (dimension.has(Service.STATUS) ? column("d.", Service.STATUS) : "NULL") + "::text");
    terms.put("d.end", end());
  }

  /** The end of row d's period without the gap, or NULL if it is open. */
  private String end() {
    Duration gap = dimension.periods().endGap();
    if (gap.compareTo(dimension.resolution()) <= 0) {
      return term("d.to") + Sql.when(!gap.isZero(), " + " + Sql.interval(gap));
    }
    // A period shorter than the gap was stored with valid_to = valid_from: its end is what follows.
    return sql("""
            CASE WHEN ${d.open} THEN NULL
                 WHEN ${to} <> ${d.from} THEN ${to} + ${gap}
                 ELSE least(${to} + ${gap},
                            (SELECT min(${next}) FROM ${dimension} n
                             WHERE ${n is d} AND ${next} > ${d.from} AND ${next to} IS DISTINCT FROM ${next} - ${gap}),
                            (SELECT min(${slot}) FROM ${ledger} l
                             WHERE ${d.status} IS DISTINCT FROM 'H' AND ${l is d} AND l._kind ${is deletion} AND ${stands} AND ${slot} > ${d.from})) END
            """)
        .with("to", periods.of(Service.VALID_TO))
        .with("gap", Sql.interval(gap))
        .with("next", column("n.", Service.VALID_FROM))
        .with("next to", column("n.", Service.VALID_TO))
        .with("n is d", new Alias("n", true).matches(Alias.D, dimension.key()))
        .with(
            "slot",
            periods.slot(
                "coalesce(l._ends_at, CASE WHEN l._at > "
                    + term("d.from")
                    + " THEN l._at ELSE greatest(l._seen_at, l._at + interval '1 microsecond') END)"))
        .toString();
  }

  /** Work tables outlast a call, so those of plans that may differ must not share a name. */
  private String workSuffix(@Nullable SourceTable sourceTable) {
    Options options = dimension.options();
    StringBuilder shape = new StringBuilder(options.label());
    List<Column> columns = new ArrayList<>(dimension.table().columns().values());
    columns.addAll(dimension.ledger().columns().values());
    if (sourceTable != null) {
      columns.addAll(sourceTable.source().columns().values());
      shape.append(sourceTable.steering());
    }
    for (Column column : columns) {
      shape.append(column.name()).append(column.declaredType()).append(column.collation());
    }
    for (Carried carried : dimension.carried().stream().map(Attribute::carried).toList()) {
      shape
          .append(carried.name())
          .append(carried.role())
          .append(carried.addedLater())
          .append(carried.unchanged() == null);
    }
    shape.append(
        Arrays.asList(
            dimension.timing().timedDeletions(),
            dimension.timing().turns(),
            options.reading().toString(),
            options.limits().rejects(),
            dimension.service().keySet()));
    return "_" + Integer.toHexString(shape.toString().hashCode());
  }

  public Dimension dimension() {
    return dimension;
  }

  public Options options() {
    return dimension.options();
  }

  public TimeRules timing() {
    return dimension.timing();
  }

  public PeriodSql periods() {
    return periods;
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

  /** A template that has the dimension's terms. */
  public Template sql(String template) {
    return new Template(template, this::term);
  }

  /** The same, for one that needs no others. */
  public String text(String template) {
    return sql(template).toString();
  }

  /** Besides the listed ones, there are "a is b", "a.key" and "a.carried" for any names of rows. */
  public String term(String name) {
    String listed = terms.get(name);
    if (listed != null) {
      return listed;
    } else if (name.equals("same order")) {
      return ledger().sameOrder("entry", "source");
    }
    String[] parts = name.split(" is |[.]", -1);
    if (name.contains(" is ")) {
      return Alias.named(parts[0]).matches(Alias.named(parts[1]), dimension.key());
    }
    List<Attribute> columns =
        Map.of("key", dimension.key(), "carried", dimension.carried()).get(parts[parts.length - 1]);
    return Alias.named(parts[0]).selected(requireNonNull(columns, name));
  }

  public String column(String prefix, Service role) {
    return prefix + Sql.name(dimension.column(role).name());
  }

  /** Whether two rows of work tables have the same key. */
  public String sameKey(String one, String other) {
    return Alias.work(one).matches(Alias.work(other), dimension.key());
  }

  /** Whether a row, whose key has those parts, has the key of an unknown member. */
  public String hasKeyOf(UnknownMember member, Function<Attribute, String> part) {
    List<String> tests = new ArrayList<>();
    for (String value : member.key()) {
      Attribute attribute = dimension.key().get(tests.size());
      Column column = attribute.column();
      tests.add(
          "(%s) %s %s::%s"
              .formatted(
                  part.apply(attribute),
                  Alias.operator(column, "="),
                  Sql.literal(value),
                  column.baseType()));
    }
    return tests.isEmpty() ? "false" : Sql.all(tests);
  }

  /** Attributes as work tables have them. */
  public Columns columns(List<Attribute> attributes) {
    Columns columns = new Columns();
    attributes.forEach(
        attribute -> columns.add(Alias.BARE.value(attribute), attribute.column().baseType()));
    return columns;
  }

  /** The key and the columns of missing_within, as work tables have them. */
  public Columns keyAndScope() {
    return columns(dimension.key()).add(columns(dimension.scope()));
  }

  /** The key of a row as JSON. */
  public String keyAsJson(Alias row) {
    return dimension.key().stream()
        .map(part -> Sql.literal(part.name()) + ", " + row.value(part))
        .collect(Collectors.joining(", ", "jsonb_build_object(", ")"));
  }

  /** The scope of a row as JSON, which is equal exactly when the values are. */
  public String scope(Alias row) {
    List<String> values = new ArrayList<>();
    for (Attribute part : dimension.scope()) {
      boolean caseless = part.column().baseType().endsWith("citext");
      values.add(caseless ? "lower(" + row.value(part) + "::text)" : row.value(part));
    }
    return "jsonb_build_array(" + Sql.list(values) + ")";
  }

  public WorkTable workTable(String role, Columns columns) {
    return new WorkTable(location.workTable("_scd_" + role + workSuffix), columns);
  }

  public Step run(String comment, Template statement) {
    return location.run(comment, statement.toString(), null);
  }

  public Step run(String comment, Template statement, String counter) {
    return location.run(comment, statement.toString(), counter);
  }

  public Step fill(String comment, WorkTable table, Template query) {
    return location.fill(comment, table, query.toString());
  }

  public Step count(String comment, Template statement, String... names) {
    return location.count(comment, statement.toString(), List.of(names));
  }

  /** A step that reads no rows of the dimension. */
  public Step let(String comment, String query) {
    return new Step.Let(comment, text(query));
  }

  /**
   * Work tables have neither statistics nor indexes, so a nested loop over two could take for ever.
   */
  public List<Step> joiningByHash(List<Step> steps) {
    return new Steps()
        .then(joinByHash())
        .then(steps)
        .then(
            let(
                "Allow lookups again.",
                "SELECT set_config('enable_nestloop', 'on', true) AS nestloop"));
  }

  public Step joinByHash() {
    return let(
        "Work tables have no statistics, so join them by hash.",
        "SELECT set_config('enable_nestloop', 'off', true) AS nestloop, set_config('enable_mergejoin', 'off', true) AS mergejoin");
  }

  /** Refuses or warns if there are such rows, with their number and up to five of their keys. */
  public Step.Raise offenders(
      SqlState state, String message, String counted, Object rows, String hint) {
    return new Step.Raise(state, message, offenders(counted, rows), hint);
  }

  public String offenders(String counted, Object rows) {
    List<String> names = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    for (Attribute part : dimension.key()) {
      names.add(part.name());
      texts.add(Alias.BARE.value(part) + "::text");
    }
    String first =
        sql("""
                SELECT ${key}, sum(count(*)) OVER () AS _rows, row_number() OVER (ORDER BY ${key}) AS _rank
                FROM (
                  ${rows}) offender
                GROUP BY ${key} ORDER BY ${key} LIMIT 5
                """)
            .with("rows", rows)
            .toString();
    return sql("""
            SELECT format(${wording}, sum(_rows) FILTER (WHERE _rank = 1), ${names},
                          array_to_string((array_agg('(' || array_to_string(ARRAY[${texts}], ', ', 'NULL') || ')' ORDER BY ${key}))[:5], ', ')) AS detail
            FROM (
              ${first}) first
            HAVING count(*) > 0
            """)
        .with(
            "first",
            location.rows(
                first, columns(dimension.key()).add("_rows", "numeric").add("_rank", "bigint")))
        .with("texts", Sql.list(texts))
        .with("wording", Sql.literal(counted + ": %s. First keys (%s): %s."))
        .with("names", Sql.literal(String.join(", ", names)))
        .toString();
  }

  /** The condition and the detail are templates. */
  public Step.Raise raiseIf(
      String condition, SqlState state, String message, String detail, String hint) {
    return new Step.Raise(
        state, message, text("SELECT " + detail + " AS detail WHERE " + condition), hint);
  }
}
