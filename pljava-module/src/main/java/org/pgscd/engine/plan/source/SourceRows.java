package org.pgscd.engine.plan.source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Reads source rows as observations: their values, time and kind, and what is wrong with each. */
public record SourceRows(DimensionSql db, SourceTable table) {
  /** A source row. */
  public Columns columns() {
    String time = db.term("time");
    boolean landed = db.reading().landed();
    boolean incremental = db.reading().incremental();
    Columns columns =
        new Columns(db.dimension().carried())
            .add("_kind", "text") // live or deleted
            .add("_at", time); // the time that it states, else the run's
    order().forEach((name, column) -> columns.add(name, column.baseType()));
    return columns
        .addIf(db.timing().timedDeletions(), "_ends_at", time) // the time that a deletion gives
        .addIf(db.timing().turns() || landed, "_seen_at", time)
        .addIf(landed, "_landed_at", time)
        .addIf(landed, "_load", "text")
        .addIf(db.dimension().inherits(), "_unstated", "smallint[]")
        .addIf(incremental, "_doubted", "boolean") // whether a doubted mark would have skipped it
        .addIf(incremental, "_fresh", "boolean") // whether no merge can have read it for sure
        .addIf(table.end() != null, "_until", time) // infinity if it is open
        .add("_problem", "text") // why it is a bad row
        .addIf(db.options().limits().rejects(), "_source_row", "jsonb");
  }

  SourceValues values() {
    return new SourceValues(db, table);
  }

  /** The source's columns that order a key's rows, by our names for them. */
  public Map<String, Column> order() {
    Map<String, Column> order = new LinkedHashMap<>();
    table.order().forEach(column -> order.put(db.ledger().orderNames().get(order.size()), column));
    return order;
  }

  /** The rows of the variable source, which a whole history has read already. */
  public Template query() {
    return db.reading().wholeHistory()
        ? db.sql("SELECT * FROM @@source")
        : read(db.text("@@source"));
  }

  /** The rows of a table with the source's columns, less any with an unknown member's key. */
  Template read(String from) {
    SourceValues values = values();
    Columns.Row row =
        columns()
            .row()
            .setEach(db.dimension().carried(), values::value)
            .set(
                "_kind",
                table.deleted() == null
                    ? "'live'::text"
                    : Sql.either(values.isDeleted(), "'deleted'", "'live'"))
            .set("_at", values.time())
            .setIfThere(
                "_unstated", db.ledger().setOf(db.dimension().inheriting(), values::isUnstated))
            .setIfThere("_source_row", "to_jsonb(s.*)")
            .setIfThere("_seen_at", values.seenAt())
            .set("_problem", new RowProblems(db, this, values).first());
    order().forEach((name, column) -> row.set(name, values.order(column)));
    if (db.timing().timedDeletions()) {
      row.set("_ends_at", values.deletedAt());
    }
    if (db.reading().landed()) {
      row.set("_seen_at", values.capturedAt())
          .set("_landed_at", values.stamp(table.loadedAt()))
          .set("_load", values.load() + "::text");
    }
    if (table.end() != null) {
      row.set("_until", values.endsAt(table.end()));
    }
    if (db.reading().incremental()) {
      row.set("_fresh", values.reaches("@mark"))
          .set("_doubted", "NOT " + values.reaches("@doubted_mark"));
    }
    String isMember =
        Sql.any(
            db.dimension().declaration().unknownMembers(),
            each -> db.hasKeyOf(each, values::value));
    return db.sql("SELECT ${row}\nFROM ${from} s${members}")
        .with("from", from)
        .with("row", row)
        .with(
            "members", Sql.when(!isMember.equals("false"), " WHERE " + isMember + " IS NOT TRUE"));
  }

  /** The type in which the source writes its times. */
  public String timeType() {
    Column effectiveAt = table.effectiveAt();
    return effectiveAt == null ? db.dimension().periods().type().sql() : effectiveAt.baseType();
  }

  /** Attributes of an adopted table that some values of the source's type would not fit. */
  public List<Attribute> tight() {
    return db.dimension().carried().stream()
        .filter(each -> !Capacity.holds(each.type(), values().source(each).baseType()))
        .toList();
  }

  public static String misfit(Attribute attribute) {
    return Sql.literal("too wide for " + attribute.name());
  }
}
