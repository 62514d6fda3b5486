package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SourceKind;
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
    Columns columns =
        db.columns(db.dimension().carried())
            .add("_kind", "text") // live or deleted
            .add("_at", db.term("time")); // the time that it states, else the run's
    for (int i = 0; i < table.order().size(); i++) {
      columns.add(orderNames().get(i), table.order().get(i).baseType());
    }
    return columns
        .addIf(db.dimension().inherits(), "_unstated", "smallint[]")
        .addIf(
            db.kind().endsBeforeRun(),
            "_ended_at",
            db.term("time")) // when a deletion says that the key ended
        .addIf(hasRowTime(), "_row_at", db.term("time")) // the effective_at of such a deletion
        .addIf(
            table.mark() != null,
            "_doubted",
            "boolean") // whether a doubted mark would have skipped it
        .addIf(
            table.mark() != null, "_fresh", "boolean") // whether no merge can have read it for sure
        .addIf(table.end() != null, "_ends_at", db.term("time")) // infinity if it is open
        .add("_problem", "text") // why it is a bad row
        .addIf(db.options().limits().rejects(), "_source_row", "jsonb");
  }

  private SourceValues values() {
    return new SourceValues(db, table);
  }

  List<String> orderNames() {
    return LedgerSql.orderNames(db.options().reading());
  }

  /** Whether a deletion has an effective_at besides the time when it takes effect. */
  public boolean hasRowTime() {
    return db.kind().timing() == SourceKind.Timing.STATED_OR_DELETED_AT;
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
    if (db.kind().endsBeforeRun()) {
      row.set("_ended_at", values().deletedAt());
    } else if (hasRowTime()) {
      row.set(
          "_row_at",
          "CASE WHEN %s THEN %s::%s END"
              .formatted(
                  values().isDeleted(),
                  values().of(requireNonNull(table.effectiveAt())),
                  db.term("time")));
    }
    if (table.end() != null) {
      row.set("_ends_at", values().endsAt(table.end()));
    }
    Column mark = table.mark();
    if (mark != null) {
      row.set("_fresh", values().reaches(mark, "@mark"))
          .set("_doubted", "NOT " + values().reaches(mark, "@doubted_mark"));
    }
    return db.sql("SELECT ${row}\nFROM ${from} s${members}")
        .with("from", from)
        .with("row", row)
        .with("members", withoutUnknownMembers());
  }

  /** A row s with these columns, as an observation of this run. */
  public Columns.Row asObservation() {
    Columns.Row row =
        RunTimePlacement.columns(db)
            .row()
            .from("s", columns())
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .set("_run_at", db.term("run_at"));
    return db.options().deletes()
        ? RunTimePlacement.blankUnless("s._kind = 'live'", row, "s", db)
        : row;
  }

  /** The same for those rows s of a table that meet a condition. */
  public Template observations(Object rows, String condition) {
    return db.sql("SELECT ${row} FROM ${rows} s WHERE ${condition}")
        .with("row", asObservation())
        .with("rows", rows)
        .with("condition", Sql.likely(condition));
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
      if (!Capacity.fits(values().source(attribute).baseType(), attribute.column().baseType())) {
        tight.add(attribute);
      }
    }
    return tight;
  }

  public static String misfit(Attribute attribute) {
    return Sql.literal("too wide for " + attribute.name());
  }

  /**
   * An order of rows with equal key and time that puts the winner first, the same one every time.
   */
  String winnerFirst() {
    return Sql.list(
        Sql.when(table.loadedAt() != null, "_loaded_at DESC NULLS LAST"),
        "_kind",
        "ROW("
            + Sql.list(
                Alias.BARE.values(db.dimension().attributes()),
                "_at",
                Sql.when(db.dimension().inherits(), "_unstated"))
            + ")::text COLLATE \"C\"");
  }
}
