package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Flag;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.sql.Sql;

/** A dimension's periods as SQL. Times are in the type that observations are ordered in. */
public record PeriodSql(Dimension dimension) {
  public String time(@Nullable String iso) {
    return Sql.literal(iso) + "::" + dimension.periods().type().orderedAs();
  }

  /** Whether periods are coarser than observations, so that the last of each slot stands for it. */
  public boolean coarse() {
    return dimension.resolution().toNanos() > 1000;
  }

  /** The time from which on no period can start. */
  public String openEnd() {
    return time(requireNonNullElse(dimension.periods().openEnd(), "infinity"));
  }

  /** The length of a slot. */
  public String step() {
    return Sql.interval(dimension.resolution());
  }

  /** A time, cut to what a period can store. */
  public String slot(String time) {
    return coarse() ? "date_bin(" + step() + ", " + time + ", " + time("2000-01-01") + ")" : time;
  }

  /** The valid_from of a key's first version, given the time of its first observation. */
  public String firstStart(String time) {
    String floor = dimension.periods().minValidFrom();
    if (!dimension.history()) {
      return time("-infinity");
    }
    return floor == null ? slot(time) : "least(" + time(floor) + ", " + slot(time) + ")";
  }

  /**
   * The start of a row that is older than any fact. Every client can read the year 1900, in every
   * zone.
   */
  public String beginning() {
    return beginning(dimension.periods());
  }

  String beginning(Periods periods) {
    return time(requireNonNullElse(periods.minValidFrom(), "1900-01-01"));
  }

  /** The valid_to of a period, or NULL if it has no end. */
  public String validTo(String from, String end) {
    return dimension.periods().endGap().isZero()
        ? end
        : "CASE WHEN " + end + " IS NOT NULL THEN greatest(" + from + ", " + lessGap(end) + ") END";
  }

  /** A time less the end gap. Of a row's start, that is the valid_to that retires it. */
  public String lessGap(String time) {
    Duration gap = dimension.periods().endGap();
    return gap.isZero() ? time : time + " - " + Sql.interval(gap);
  }

  /**
   * One end of the period of row d. A type 1 row lasts from minus infinity, and ends at infinity.
   */
  public String of(Service end) {
    if (!dimension.history()) {
      return time(end == Service.VALID_FROM ? "-infinity" : "infinity");
    }
    return column("d.", end) + Sql.when(dimension.periods().type() == TimeType.DATE, "::timestamp");
  }

  String retired() {
    return dimension.history()
        ? "coalesce(" + of(Service.VALID_TO) + " = " + lessGap(of(Service.VALID_FROM)) + ", false)"
        : "false";
  }

  /** Whether a row's period is open. Adopted tables may have NULL beside a far-future end. */
  String open(String prefix) {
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

  /** The value of the current column for a condition. */
  String flag(String condition) {
    Flag flag = dimension.declaration().flag();
    String type = dimension.column(Service.CURRENT).baseType();
    return type.equals("boolean")
        ? condition
        : "(CASE WHEN %s THEN %s ELSE %s END)::%s"
            .formatted(condition, Sql.literal(flag.yes()), Sql.literal(flag.no()), type);
  }

  /**
   * True for the current row and NULL for the others. One unique index on the key and this finds
   * all of a key's rows, goes straight to the current one, and refuses a second.
   */
  public String indexedCurrent(String prefix) {
    return dimension.history() ? "nullif(" + flagged(prefix) + ", false)" : flagged(prefix);
  }

  String column(String prefix, Service role) {
    return prefix + Sql.name(dimension.column(role).name());
  }
}
