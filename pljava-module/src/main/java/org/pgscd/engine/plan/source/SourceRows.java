package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Reads source rows as observations: their values, time and kind, and what is wrong with each. */
public record SourceRows(DimensionSql db, SourceTable table) {
  /** A source row. */
  public Columns columns() {
    String time = db.term("time");
    boolean landed = db.options().reading().landed();
    Columns columns =
        db.columns(db.dimension().carried())
            .add("_kind", "text") // live or deleted
            .add("_at", time); // the time that it states, else the run's
    for (int i = 0; i < table.order().size(); i++) {
      columns.add(orderNames().get(i), table.order().get(i).baseType());
    }
    return columns
        .addIf(
            db.timing().timedDeletions(),
            "_ends_at",
            time) // when a deletion says that the key ended
        .addIf(db.timing().turns() || landed, "_seen_at", time)
        .addIf(landed, "_landed_at", time)
        .addIf(landed, "_load", "text")
        .addIf(db.dimension().inherits(), "_unstated", "smallint[]")
        .addIf(incremental(), "_doubted", "boolean") // whether a doubted mark would have skipped it
        .addIf(incremental(), "_fresh", "boolean") // whether no merge can have read it for sure
        .addIf(table.end() != null, "_until", time) // infinity if it is open
        .add("_problem", "text") // why it is a bad row
        .addIf(db.options().limits().rejects(), "_source_row", "jsonb");
  }

  SourceValues values() {
    return new SourceValues(db, table);
  }

  List<String> orderNames() {
    return LedgerSql.orderNames(db.options().reading());
  }

  /** Whether the rows below a mark are skipped. A full extract must be read whole in any case. */
  boolean incremental() {
    return table.mark() != null && !db.options().reading().fullExtract();
  }

  /** The rows of the variable source, which a whole history has read already. */
  public Template query() {
    return db.options().reading().wholeHistory()
        ? db.sql("SELECT * FROM @@source")
        : read(db.text("@@source"));
  }

  /** The rows of a table with the source's columns, less any with an unknown member's key. */
  Template read(String from) {
    Dimension dimension = db.dimension();
    Columns.Row row =
        columns()
            .row()
            .set(
                "_kind",
                table.deleted() == null
                    ? "'live'::text"
                    : "CASE WHEN " + values().isDeleted() + " THEN 'deleted' ELSE 'live' END")
            .set("_at", values().time())
            .setIfThere(
                "_unstated", db.ledger().setOf(dimension.inheriting(), values()::isUnstated))
            .setIfThere("_source_row", "to_jsonb(s.*)")
            .set("_problem", new RowProblems(db, this, values()).first());
    dimension
        .carried()
        .forEach(attribute -> row.set(Alias.BARE.value(attribute), values().value(attribute)));
    for (int i = 0; i < table.order().size(); i++) {
      row.set(orderNames().get(i), values().order(table.order().get(i)));
    }
    if (db.timing().timedDeletions()) {
      row.set("_ends_at", values().deletedAt());
    }
    if (table.capturedAt() == null) {
      row.setIfThere("_seen_at", values().seenAt());
    } else {
      row.set("_seen_at", values().capturedAt())
          .set("_landed_at", values().stamp(table.loadedAt()))
          .set("_load", values().load() + "::text");
    }
    if (table.end() != null) {
      row.set("_until", values().endsAt(table.end()));
    }
    Column mark = table.mark();
    if (mark != null && incremental()) {
      row.set("_fresh", values().reaches(mark, "@mark"))
          .set("_doubted", "NOT " + values().reaches(mark, "@doubted_mark"));
    }
    return db.sql("SELECT ${row}\nFROM ${from} s${members}")
        .with("from", from)
        .with("row", row)
        .with("members", withoutUnknownMembers());
  }

  private String withoutUnknownMembers() {
    String isMember =
        Sql.any(
            db.dimension().declaration().unknownMembers().stream()
                .map(member -> db.hasKeyOf(member, values()::value))
                .toList());
    return Sql.when(!isMember.equals("false"), " WHERE " + isMember + " IS NOT TRUE");
  }

  /** The type in which the source writes its times. */
  public String timeType() {
    Column effectiveAt = table.effectiveAt();
    return effectiveAt == null ? db.dimension().periods().type().sql() : effectiveAt.baseType();
  }

  /** Attributes of an adopted table that some values of the source's type would not fit. */
  public List<Attribute> tight() {
    List<Attribute> tight = new ArrayList<>();
    for (Attribute attribute : db.dimension().carried()) {
      if (!Capacity.holds(attribute.column().baseType(), values().source(attribute).baseType())) {
        tight.add(attribute);
      }
    }
    return tight;
  }

  public static String misfit(Attribute attribute) {
    return Sql.literal("too wide for " + attribute.name());
  }
}
