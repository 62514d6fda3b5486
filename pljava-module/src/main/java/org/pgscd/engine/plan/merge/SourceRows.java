package org.pgscd.engine.plan.merge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/** Reads source rows as observations: work columns, time, kind, and what is wrong with each. */
record SourceRows(DimensionSql terms, Feed feed) {

  String observations() {
    Dimension dimension = terms.dimension();
    List<String> columns = new ArrayList<>();
    for (Attribute attribute : dimension.carried()) {
      columns.add(value(attribute) + " AS " + Alias.BARE.value(attribute));
    }
    Column deleted = feed.deleted();
    return terms.sql(
        """
        SELECT ${columns},
               ${at} AS _at, ${loaded} AS _loaded_at, ${kind} AS _kind,
               CASE ${problems} END AS _problem${whole row}
        FROM @@source s
        """,
        "columns",
        Sql.list(columns),
        "at",
        time(),
        "loaded",
        loadedAt(),
        "kind",
        deleted == null
            ? "'live'::text"
            : "CASE WHEN " + of(deleted) + " THEN 'deleted' ELSE 'live' END",
        "problems",
        problems(),
        "whole row",
        Sql.when(rejects(), ", to_jsonb(s.*) AS _source_row"));
  }

  /** The columns of {@link #observations} for the key of dimension row d, observed to be absent. */
  String absence() {
    List<String> columns = new ArrayList<>(List.of(terms.term("d.key")));
    for (Attribute attribute : terms.dimension().attributes()) {
      columns.add("NULL::" + attribute.column().baseType());
    }
    columns.addAll(
        List.of(
            terms.term("run_at"),
            "NULL::" + loadedType(),
            "'absent'::text",
            "NULL::text",
            Sql.when(rejects(), "NULL::jsonb")));
    return Sql.list(columns);
  }

  boolean rejects() {
    return terms.options().onBadRow() == Options.OnBadRow.REJECT;
  }

  /** Whether loaded_at is kept. Without effective_at it only orders the rows of one run. */
  boolean keepsLoadedAt() {
    return feed.loadedAt() != null && feed.effectiveAt() != null;
  }

  String loadedType() {
    Column loadedAt = feed.loadedAt();
    return loadedAt == null ? "int" : loadedAt.baseType();
  }

  String sameLoadedAt(String left, String right) {
    Column loadedAt = feed.loadedAt();
    return loadedAt == null || !keepsLoadedAt()
        ? "true"
        : Alias.notDistinct(loadedAt, left + "._loaded_at", right + "._loaded_at");
  }

  /** Whether one row was loaded after another, NULL being lowest. */
  String loadedAfter(String later, String earlier) {
    Column loadedAt = feed.loadedAt();
    if (loadedAt == null) {
      return "false";
    }
    return "coalesce("
        + later
        + "._loaded_at "
        + Alias.operator(loadedAt, ">")
        + " "
        + earlier
        + "._loaded_at, "
        + later
        + "._loaded_at IS NOT NULL)";
  }

  /** The type in which the source writes its times. */
  String timeType() {
    Column effectiveAt = feed.effectiveAt();
    return effectiveAt == null ? terms.dimension().periods().type().sql() : effectiveAt.baseType();
  }

  /** Attributes of an adopted table that some values of the source's type would not fit. */
  List<Attribute> tight() {
    List<Attribute> tight = new ArrayList<>();
    for (Attribute attribute : terms.dimension().carried()) {
      String from = source(attribute).baseType();
      String into = attribute.column().baseType();
      if (!from.equals(into) && !Capacity.fits(from, into)) {
        tight.add(attribute);
      }
    }
    return tight;
  }

  static String misfit(Attribute attribute) {
    return Sql.literal("too wide for " + attribute.name());
  }

  /**
   * An order of rows with equal key and time that puts the winner first, the same one every time.
   */
  String winnerFirst() {
    return terms.sql(
        "_loaded_at DESC NULLS LAST, _kind, CASE WHEN NOT _alone THEN ROW(${values})::text END COLLATE \"C\"",
        "values",
        Alias.BARE.values(terms.dimension().attributes()));
  }

  private String problems() {
    List<String> key = new ArrayList<>();
    for (Attribute part : terms.dimension().key()) {
      key.add(of(source(part)));
    }
    StringJoiner cases = new StringJoiner("\n     ");
    cases.add("WHEN num_nulls(" + Sql.list(key) + ") > 0 THEN " + BadRow.NULL_KEY.literal());
    if (BadRow.NULL_TIME.arisesWith(terms.options())) {
      cases.add("WHEN " + time() + " IS NULL THEN " + BadRow.NULL_TIME.literal());
    }
    Periods periods = terms.dimension().periods();
    String end = terms.time(requireNonNullElse(periods.openEnd(), "infinity"));
    String floor = periods.minValidFrom();
    String early = floor == null ? " = " + terms.time("-infinity") : " < " + terms.time(floor);
    String late = time() + " >= " + end;
    if (feed.softDelete() == Feed.SoftDelete.AT_LOADED_AT) {
      late += " OR " + loadedAt() + " >= " + end;
    }
    cases.add(
        "WHEN " + time() + early + " OR " + late + "\n     THEN " + BadRow.BAD_TIME.literal());
    for (Attribute attribute : tight()) {
      Column source = source(attribute);
      cases.add(
          "WHEN "
              + of(source)
              + "::"
              + attribute.column().baseType()
              + "::"
              + source.baseType()
              + " "
              + Alias.operator(source, "<>")
              + " "
              + of(source)
              + " THEN "
              + misfit(attribute));
    }
    return cases.toString();
  }

  private String time() {
    Column effectiveAt = feed.effectiveAt();
    return effectiveAt == null ? terms.term("run_at") : of(effectiveAt) + "::" + terms.term("time");
  }

  private String loadedAt() {
    Column loadedAt = feed.loadedAt();
    if (loadedAt == null) {
      return "NULL::int";
    }
    String value = of(loadedAt) + "::" + loadedAt.baseType();
    return feed.softDelete() != Feed.SoftDelete.AT_LOADED_AT
        ? value
        : terms.sql(
            "coalesce(${value}, CASE WHEN ${deleted} THEN ${run_at}::${type} END)",
            "value",
            value,
            "deleted",
            of(requireNonNull(feed.deleted())),
            "type",
            loadedAt.baseType());
  }

  private String value(Attribute attribute) {
    Column source = source(attribute);
    Column target = attribute.column();
    String collation = target.collation();
    return of(source)
        + Sql.when(!source.declaredType().equals(target.baseType()), "::" + target.baseType())
        + Sql.when(
            collation != null && !collation.equals(source.collation()), " COLLATE " + collation);
  }

  private Column source(Attribute attribute) {
    return feed.source().require(attribute.carried().source());
  }

  private static String of(Column source) {
    return "s." + Sql.name(source.name());
  }
}
