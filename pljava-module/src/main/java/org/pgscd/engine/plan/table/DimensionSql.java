package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * The SQL for a dimension's own notions, such as "current" or "retired", and templates that use it.
 */
public final class DimensionSql {
  private final Dimension dimension;
  private final Map<String, String> terms = new HashMap<>();

  public DimensionSql(Dimension dimension) {
    this.dimension = dimension;
    List<Attribute> key = dimension.key();
    String time = dimension.periods().type().orderedAs();
    terms.put("dimension", Sql.name(dimension.options().table()));
    terms.put("ledger", Sql.name(dimension.ledger()));
    terms.put("label", Sql.literal(dimension.options().label()));
    terms.put("time", time);
    terms.put("run_at", Sql.fill("@run_at::" + time, Map.of()));
    terms.put("key", Alias.BARE.values(key));
    terms.put("s.key", Alias.S.values(key));
    terms.put("l.key", Alias.L.values(key));
    terms.put("d.key", Alias.D.selected(key));
    terms.put("d is s", Alias.D.matches(Alias.S, key));
    terms.put("l is s", Alias.L.matches(Alias.S, key));
    terms.put("l is d", Alias.L.matches(Alias.D, key));
    terms.put("is observation", "IN ('live', 'reopened', 'deleted', 'absent')");
    terms.put("is live", "IN ('live', 'reopened')");
    terms.put("revival", "(_kind = 'reopened' OR _kind = 'live' AND _stated_at IS NOT NULL)");
    terms.put("is deletion", "IN ('deleted', 'absent')");
    terms.put("d.from", dimension.history() ? timeOf(Service.VALID_FROM) : time("-infinity"));
    terms.put("d.open", open("d."));
    terms.put(
        "d.tombstone",
        dimension.has(Service.TOMBSTONE)
            ? "coalesce(lower("
                + column("d.", Service.TOMBSTONE)
                + "::text) IN ('true', 't', '1', 'y'), false)"
            : "false");
    terms.put(
        "d.retired",
        dimension.history()
            ? "coalesce("
                + timeOf(Service.VALID_TO)
                + " = "
                + lessGap(timeOf(Service.VALID_FROM))
                + ", false)"
            : "false");
    terms.put(
        "d.current",
        Sql.all(
            indexedCurrent("d."),
            Sql.when(dimension.has(Service.TOMBSTONE), "NOT " + term("d.tombstone"))));
    terms.put(
        "d.version",
        "NOT "
            + term("d.retired")
            + Sql.when(dimension.has(Service.TOMBSTONE), " AND NOT " + term("d.tombstone")));
    terms.put(
        "d.number",
        dimension.has(Service.VERSION)
            ? column("d.", Service.VERSION) + "::bigint"
            : "NULL::bigint");
    terms.put(
        "d.status",
        dimension.has(Service.STATUS) ? column("d.", Service.STATUS) + "::text" : "NULL::text");
  }

  public Dimension dimension() {
    return dimension;
  }

  public Options options() {
    return dimension.options();
  }

  /**
   * Fills a template with the dimension's terms and further ones, given as name, text, name, text.
   */
  public String sql(String template, String... more) {
    Map<String, String> all = more.length == 0 ? terms : new HashMap<>(terms);
    for (int i = 0; i < more.length; i += 2) {
      all.put(more[i], more[i + 1]);
    }
    return Sql.fill(template, all);
  }

  public String term(String name) {
    return requireNonNull(terms.get(name), name);
  }

  public String column(String prefix, Service role) {
    return prefix + Sql.name(dimension.column(role).name());
  }

  /** One end of the period of row d, in the type that observations are ordered in. */
  public String timeOf(Service end) {
    return column("d.", end) + Sql.when(dimension.periods().type() == TimeType.DATE, "::timestamp");
  }

  public String time(@Nullable String iso) {
    return Sql.literal(iso) + "::" + dimension.periods().type().orderedAs();
  }

  /** Whether periods are coarser than observations, so that the last of each step stands for it. */
  public boolean coarse() {
    return dimension.resolution().toNanos() > 1000;
  }

  /** A time, cut to what a period can store. */
  public String slot(String time) {
    return coarse()
        ? "date_bin("
            + Sql.interval(dimension.resolution())
            + ", "
            + time
            + ", "
            + time("2000-01-01")
            + ")"
        : time;
  }

  /** The valid_from of a key's first version, given the time of its first observation. */
  public String firstStart(String time) {
    String floor = dimension.periods().minValidFrom();
    if (!dimension.history()) {
      return time("-infinity");
    }
    return floor == null ? slot(time) : "least(" + time(floor) + ", " + slot(time) + ")";
  }

  public String lessGap(String time) {
    Duration gap = dimension.periods().endGap();
    return gap.isZero() ? time : time + " - " + Sql.interval(gap);
  }

  /** The valid_to of a period, or NULL if it has no end. */
  public String validTo(String from, String end) {
    return dimension.periods().endGap().isZero()
        ? end
        : "CASE WHEN " + end + " IS NOT NULL THEN greatest(" + from + ", " + lessGap(end) + ") END";
  }

  /** The end of row d's period without the gap, or NULL if it is open. */
  public String end() {
    Duration gap = dimension.periods().endGap();
    if (gap.isZero()) {
      return sql("CASE WHEN NOT ${d.open} THEN ${to} END", "to", timeOf(Service.VALID_TO));
    }
    // A period shorter than the gap was stored with valid_to = valid_from: its end is what follows
    // it.
    return sql(
        """
        CASE WHEN ${d.open} THEN NULL
             WHEN ${to} <> ${d.from} THEN ${to} + ${gap}
             ELSE least(${to} + ${gap},
                        (SELECT min(${next}) FROM ${dimension} n
                         WHERE ${n is d} AND ${next} > ${d.from} AND ${next to} IS DISTINCT FROM ${next} - ${gap}),
                        (SELECT ${deletion} FROM ${ledger} l
                         WHERE ${l is d} AND l._kind ${is deletion} AND ${each} > ${d.from})) END
        """,
        "to",
        timeOf(Service.VALID_TO),
        "gap",
        Sql.interval(gap),
        "next",
        column("n.", Service.VALID_FROM),
        "next to",
        column("n.", Service.VALID_TO),
        "n is d",
        new Alias("n", true).matches(Alias.D, dimension.key()),
        "deletion",
        slot("min(l._at)"),
        "each",
        slot("l._at"));
  }

  /** Whether a row's period is open. Adopted tables may have NULL beside a far-future end. */
  private String open(String prefix) {
    if (!dimension.history()) {
      return flagged(prefix);
    }
    String to = column(prefix, Service.VALID_TO);
    String end = dimension.periods().openEnd();
    return "("
        + to
        + " IS NULL"
        + Sql.when(end != null, " OR " + to + " >= " + Sql.literal(end))
        + ")";
  }

  /** Whether a row says that it is current: by its flag, else by its status, else by its period. */
  public String flagged(String prefix) {
    if (dimension.has(Service.CURRENT)) {
      String flag = column(prefix, Service.CURRENT);
      return dimension.column(Service.CURRENT).baseType().equals("boolean")
          ? flag
          : "(" + flag + " = " + Sql.literal(dimension.declaration().flag().yes()) + ")";
    }
    if (dimension.has(Service.STATUS)) {
      return "(" + column(prefix, Service.STATUS) + " = 'C')";
    }
    return dimension.history() ? open(prefix) : "true";
  }

  /**
   * True for the current row and NULL for the others. One unique index on the key and this finds
   * all of a key's rows, goes straight to the current one, and refuses a second.
   */
  public String indexedCurrent(String prefix) {
    return dimension.history() ? "nullif(" + flagged(prefix) + ", false)" : flagged(prefix);
  }

  /**
   * A query for the detail of a message: the number of rows, if any, and up to five of their keys.
   */
  public String offenders(String counted, String rows) {
    List<String> names = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    for (Attribute part : dimension.key()) {
      names.add(part.name());
      texts.add(Alias.BARE.value(part) + "::text");
    }
    return sql(
        """
        WITH offender AS (
          ${rows})
        SELECT format(${wording}, count(*), ${names},
                      (SELECT string_agg('(' || array_to_string(ARRAY[${texts}], ', ', 'NULL') || ')', ', ')
                       FROM (SELECT DISTINCT ${key} FROM offender ORDER BY ${key} LIMIT 5) first)) AS detail
        FROM offender HAVING count(*) > 0
        """,
        "rows",
        rows,
        "texts",
        Sql.list(texts),
        "wording",
        Sql.literal(counted + ": %s. First keys (%s): %s."),
        "names",
        Sql.literal(String.join(", ", names)));
  }

  public Step.Raise raiseIf(
      String condition, SqlState state, String message, String detail, String hint) {
    return new Step.Raise(
        state, message, sql("SELECT " + detail + " AS detail WHERE " + condition), hint);
  }
}
