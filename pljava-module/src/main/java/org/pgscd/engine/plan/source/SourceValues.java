package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
    } else if (table.capturedAt() != null) {
      return firstLandingTime();
    }
    String stated = of(effectiveAt) + "::" + db.term("time");
    if (table.deletion() != SourceTable.Deletion.TIME) {
      return stated;
    }
    return (table.timesDeletions() ? "coalesce(%s, %s)" : "coalesce(%2$s, %1$s)")
        .formatted(stated, deletedAt());
  }

  /** A loader's deletion carries the effective_at of the row that it ends, or none. */
  private String firstLandingTime() {
    String own = stamp(table.effectiveAt());
    return "coalesce(%s, %s, %s)"
        .formatted(
            table.deleted() == null
                ? own
                : "CASE WHEN %s THEN %s ELSE %s END"
                    .formatted(
                        isDeleted(),
                        stamp(
                            table.deletion() == SourceTable.Deletion.TIME ? table.deleted() : null),
                        own),
            capturedAt(),
            db.term("run_at"));
  }

  String capturedAt() {
    return "coalesce(%s, %s)".formatted(stamp(table.capturedAt()), stamp(table.loadedAt()));
  }

  /** A loader's time, if the column has one. Snapshots are stamped 1970 for want of any. */
  String stamp(@Nullable Column column) {
    return (column == null || TimeType.of(column.baseType()).isEmpty()
            ? "NULL"
            : "nullif(" + of(column) + ", 'epoch')")
        + "::"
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
        Sql.any(hasMarker(attribute), isListed(attribute)),
        table.deleted() == null ? "" : "(" + isDeleted() + ") IS NOT TRUE");
  }

  /** Whether a value is NULL, and the JSON column that unchanged gives for "?" names its column. */
  private String isListed(Attribute attribute) {
    String listing = db.options().reading().listing();
    return listing == null
        ? ""
        : "num_nulls(%s) = 1 AND jsonb_path_exists(lower(%s::text)::jsonb, '$.** ? (@ == $name)', jsonb_build_object('name', lower(%s)))"
            .formatted(
                of(source(attribute)),
                of(table.source().require(listing)),
                Sql.literal(attribute.carried().source()));
  }

  private String hasMarker(Attribute attribute) {
    Column source = source(attribute);
    String marker = requireNonNull(attribute.carried().unchanged()).text();
    return marker == null
        ? Sql.when(
            db.options().reading().leavesNullUnstated(source.name()),
            "num_nulls(" + of(source) + ") = 1")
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
    // A float stands for the number that it prints as. Other loaders have cast it bit by bit.
    boolean printed =
        db.dimension().declaration().created()
            && Capacity.of(source.baseType()).family().equals("float")
            && !source.baseType().equals(target.baseType());
    return stated(attribute)
        + Sql.when(printed, "::text")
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
