package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Expressions for what a source row s says: its time, whether it is a deletion, and its values. */
record SourceValues(DimensionSql db, SourceTable table) {
  /** Sources spell "no end" as NULL, or as some day in the year 2999 or later. */
  Template endsAt(Column end) {
    return db.sql(
            "CASE WHEN ${given} < ${year 2999} AND ${given} < ${open end} THEN ${end} ELSE 'infinity' END")
        .with("given", of(end) + "::" + db.term("time"))
        .with("year 2999", db.periods().time("2998-12-31 12:00"))
        .with(
            "open end",
            db.periods().time(requireNonNullElse(db.dimension().periods().openEnd(), "infinity")))
        .with(
            "end",
            (db.options().reading().effectiveThrough() == null
                    ? of(end)
                    : "(" + of(end) + "::date + 1)")
                + "::"
                + db.term("time"));
  }

  /** Whether a row is at or past the mark in a variable. As text, 10 would come before 9. */
  Template reaches(Column mark, String variable) {
    return db.sql(
            "(${given} = '' OR ${mark} ${from} nullif(${given}, '')::${type} OR ${mark} IS NULL${longer})")
        .with("given", db.text(variable))
        .with("mark", of(mark))
        .with("from", Alias.operator(mark, ">="))
        .with("type", mark.baseType())
        .when(
            "longer",
            Capacity.related(mark.baseType(), "text"),
            " OR length(${mark}) <> length(${given})");
  }

  String time() {
    Column effectiveAt = table.effectiveAt();
    if (effectiveAt == null) {
      return db.term("run_at");
    }
    String stated = of(effectiveAt) + "::" + db.term("time");
    if (table.deletion() != SourceTable.Deletion.TIME) {
      return stated;
    }
    return (table.timesDeletions() ? "coalesce(%s, %s)" : "coalesce(%2$s, %1$s)")
        .formatted(stated, deletedAt());
  }

  /** Whether a row can take effect at its loaded_at. */
  boolean seenWhenLoaded() {
    Column loadedAt = table.loadedAt();
    return db.timing().turns() && loadedAt != null && TimeType.of(loadedAt.baseType()).isPresent();
  }

  String seenAt() {
    return !seenWhenLoaded()
        ? db.term("run_at")
        : "coalesce(%s::%s, %s)"
            .formatted(of(requireNonNull(table.loadedAt())), db.term("time"), db.term("run_at"));
  }

  String deletedAt() {
    return of(requireNonNull(table.deleted())) + "::" + db.term("time");
  }

  String isDeleted() {
    Column deleted = requireNonNull(table.deleted());
    return switch (table.deletion()) {
      case NONE, FLAG -> of(deleted);
      case NUMBER -> of(deleted) + " <> 0";
      case TIME -> of(deleted) + " IS NOT NULL";
      case CODE ->
          Sql.any(
              db.options().reading().deletedWhen().stream()
                  .map(
                      code ->
                          "%s::%s %s %s"
                              .formatted(
                                  of(deleted),
                                  deleted.baseType(),
                                  Alias.operator(deleted, "="),
                                  Sql.literal(code)))
                  .toList());
    };
  }

  /** A deletion with no loaded_at counts as loaded now. */
  String order(Column column) {
    String value = of(column) + "::" + column.baseType();
    return !seenWhenLoaded() || table.deleted() == null
        ? value
        : "coalesce(%s, CASE WHEN %s THEN %s::%s END)"
            .formatted(value, isDeleted(), db.term("run_at"), column.baseType());
  }

  String isUnstated(Attribute attribute) {
    return Sql.all(
        hasMarker(attribute), table.deleted() == null ? "" : "(" + isDeleted() + ") IS NOT TRUE");
  }

  private String hasMarker(Attribute attribute) {
    Column source = source(attribute);
    String marker = requireNonNull(attribute.carried().unchanged()).text();
    return marker == null
        ? "num_nulls(" + of(source) + ") = 1"
        : "%s %s %s"
            .formatted(
                Alias.comparable(source, of(source) + "::" + source.baseType()),
                Alias.operator(source, "="),
                Alias.comparable(source, Sql.literal(marker) + "::" + source.baseType()));
  }

  /** A value in the source's type, or NULL if it is not stated. */
  String stated(Attribute attribute) {
    Carried.Marker marker = attribute.carried().unchanged();
    return marker == null || marker.text() == null
        ? of(source(attribute))
        : "CASE WHEN " + hasMarker(attribute) + " THEN NULL ELSE " + of(source(attribute)) + " END";
  }

  String value(Attribute attribute) {
    Column source = source(attribute);
    Column target = attribute.column();
    String collation = target.collation();
    return stated(attribute)
        + Sql.when(!source.declaredType().equals(target.baseType()), "::" + target.baseType())
        + Sql.when(
            collation != null && !collation.equals(source.collation()), " COLLATE " + collation);
  }

  Column source(Attribute attribute) {
    return table.source().require(attribute.carried().source());
  }

  String of(Column source) {
    return new SourceTimes(table).of(source);
  }
}
