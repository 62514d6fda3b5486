package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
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
            "CASE WHEN ${given}::${time} < '2998-12-31 12:00'::${time} AND ${given}::${time} < ${open end} THEN ${end}::${time} ELSE 'infinity' END")
        .with("given", of(end))
        .with("open end", db.periods().openEnd())
        .with(
            "end",
            db.reading().effectiveThrough() == null ? of(end) : "(" + of(end) + "::date + 1)");
  }

  /** Whether a row is at or past the mark in a variable. As text, 10 would come before 9. */
  Template reaches(String variable) {
    Column mark = requireNonNull(table.mark());
    return db.sql(
            "(${given} = '' OR ${mark} ${from} nullif(${given}, '')::${type} OR ${mark} IS NULL${text? OR length(${mark}) <> length(${given})})")
        .with("given", db.text(variable))
        .with("mark", of(mark))
        .with("from", Alias.operator(mark, ">="))
        .with("type", mark.baseType())
        .with("text", Capacity.related(mark.baseType(), "text"));
  }

  String time() {
    if (table.effectiveAt() == null) {
      return db.term("run_at");
    } else if (table.capturedAt() != null) {
      return firstLandingTime();
    }
    String stated = asTime(table.effectiveAt());
    return table.deletion() != SourceTable.Deletion.TIME
        ? stated
        : table.timesDeletions() ? coalesce(stated, deletedAt()) : coalesce(deletedAt(), stated);
  }

  /** A loader's deletion carries the effective_at of the row that it ends, or none. */
  private String firstLandingTime() {
    String own = stamp(table.effectiveAt());
    String ended = stamp(table.deletion() == SourceTable.Deletion.TIME ? table.deleted() : null);
    return coalesce(
        table.deleted() == null ? own : Sql.either(isDeleted(), ended, own),
        capturedAt(),
        db.term("run_at"));
  }

  private static String coalesce(String... values) {
    return "coalesce(" + String.join(", ", values) + ")";
  }

  private String asTime(@Nullable Column column) {
    return of(requireNonNull(column)) + "::" + db.term("time");
  }

  String capturedAt() {
    return coalesce(stamp(table.capturedAt()), stamp(table.loadedAt()));
  }

  /** A loader's time, if the column has one. Snapshots are stamped 1970 for want of any. */
  String stamp(@Nullable Column column) {
    boolean timed = column != null && TimeType.of(column.baseType()).isPresent();
    return (timed ? "nullif(" + of(requireNonNull(column)) + ", 'epoch')::" : "NULL::")
        + db.term("time");
  }

  String load() {
    return "(" + of(requireNonNull(table.load())) + ")";
  }

  /** Whether a row can take effect at its loaded_at. */
  boolean seenWhenLoaded() {
    Column loadedAt = table.loadedAt();
    return db.timing().turns() && loadedAt != null && TimeType.of(loadedAt.baseType()).isPresent();
  }

  String seenAt() {
    return seenWhenLoaded()
        ? coalesce(asTime(table.loadedAt()), db.term("run_at"))
        : db.term("run_at");
  }

  String deletedAt() {
    return asTime(table.deleted());
  }

  String isDeleted() {
    Column deleted = requireNonNull(table.deleted());
    String typed = of(deleted) + "::" + deleted.baseType();
    return switch (table.deletion()) {
      case NONE, FLAG -> of(deleted);
      case NUMBER -> of(deleted) + " <> 0";
      case TIME -> of(deleted) + " IS NOT NULL";
      case CODE ->
          Sql.any(
              db.reading().deletedWhen(),
              code -> Alias.compare(deleted, typed, "=", Sql.literal(code)));
    };
  }

  /** A deletion with no loaded_at counts as loaded now. */
  String order(Column column) {
    String type = "::" + column.baseType();
    return !seenWhenLoaded() || table.deleted() == null
        ? of(column) + type
        : coalesce(of(column) + type, Sql.onlyIf(isDeleted(), db.term("run_at") + type));
  }

  String isUnstated(Attribute attribute) {
    return Sql.all(
        Sql.any(hasMarker(attribute), isListed(attribute)),
        table.deleted() == null ? "" : "(" + isDeleted() + ") IS NOT TRUE");
  }

  /** Whether a value is NULL, and the JSON column that unchanged gives for "?" names its column. */
  private String isListed(Attribute attribute) {
    String listing = db.reading().listing();
    return listing == null
        ? ""
        : "num_nulls(%s) = 1 AND jsonb_path_exists(lower(%s::text)::jsonb, '$.** ? (@ == $name)', jsonb_build_object('name', lower(%s)))"
            .formatted(
                of(source(attribute)),
                of(table.source().require(listing)),
                Sql.literal(attribute.source()));
  }

  private String hasMarker(Attribute attribute) {
    Column source = source(attribute);
    String marker = requireNonNull(attribute.carried().unchanged()).text();
    UnaryOperator<String> typed =
        value -> Alias.comparable(source, value + "::" + source.baseType());
    return marker == null
        ? Sql.when(
            db.reading().leavesNullUnstated(source.name()), "num_nulls(" + of(source) + ") = 1")
        : Alias.compare(source, typed.apply(of(source)), "=", typed.apply(Sql.literal(marker)));
  }

  /** A value in the source's type, or NULL if it is not stated. */
  String stated(Attribute attribute) {
    Carried.Marker marker = attribute.carried().unchanged();
    String value = of(source(attribute));
    return marker == null || marker.text() == null
        ? value
        : Sql.either(hasMarker(attribute), "NULL", value);
  }

  String value(Attribute attribute) {
    Column source = source(attribute);
    String collation = attribute.column().collation();
    // A float stands for the number that it prints as. Other loaders have cast it bit by bit.
    boolean printed =
        db.dimension().declaration().created()
            && Capacity.of(source.baseType()).family().equals("float")
            && !source.baseType().equals(attribute.type());
    return stated(attribute)
        + Sql.when(printed, "::text")
        + Sql.when(!source.declaredType().equals(attribute.type()), "::" + attribute.type())
        + Sql.when(
            collation != null && !collation.equals(source.collation()), " COLLATE " + collation);
  }

  Column source(Attribute attribute) {
    return table.source().require(attribute.source());
  }

  String of(Column source) {
    return new SourceTimes(table).of(source);
  }
}
