package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * The row of a declared unknown member.
 *
 * @param declared its entry in unknown_member
 */
public record UnknownRow(DimensionSql db, String surrogate, List<Document.Member> declared) {
  public static List<UnknownRow> declared(DimensionSql db) {
    List<UnknownRow> rows = new ArrayList<>();
    for (UnknownMember member : db.dimension().declaration().declaredMembers()) {
      rows.add(
          new UnknownRow(db, member.surrogate(), db.options().unknownMembers().get(rows.size())));
    }
    return rows;
  }

  /** Its declared values by column, in a form that refuses any that would not fit. */
  private Map<String, String> values() {
    Table table = db.dimension().table();
    Map<String, String> values = new LinkedHashMap<>();
    for (Document.Member given : declared) {
      Column column = table.require(given.name());
      values.put(
          column.name(),
          "(SELECT v FROM jsonb_to_record(%s) m (v %s))"
              .formatted(Sql.literal("{\"v\": " + given.json() + "}"), column.baseType()));
    }
    return values;
  }

  /** Inserts it unless it is there. Needs the variables run and run_time. */
  public Step insert() {
    Dimension dimension = db.dimension();
    Map<String, String> values = values();
    Column column = dimension.column(Service.SURROGATE);
    values.put(column.name(), Sql.literal(surrogate) + "::" + column.baseType());
    if (dimension.has(Service.RUN_ID)) {
      values.put(dimension.column(Service.RUN_ID).name(), "NULL");
    }
    RowWrites writes = new RowWrites(db);
    Columns.Row row =
        writes
            .columns()
            .row()
            .set("_from", db.periods().beginning())
            .set("_stated_at", db.periods().beginning())
            .set("_status", "'C'")
            .set("_number", "1");
    List<Attribute> given =
        dimension.carried().stream()
            .filter(attribute -> values.containsKey(attribute.name()))
            .toList();
    given.forEach(
        attribute ->
            row.set(Alias.BARE.value(attribute), requireNonNull(values.get(attribute.name()))));
    return db.run(
        "Add the unknown member.",
        writes.given(
            db.sql(
                    "SELECT * FROM ${row} s WHERE NOT EXISTS (SELECT FROM ${dimension} d WHERE ${unknown})")
                .with("row", db.location().own("(SELECT " + row + ")"))
                .with("unknown", isIt()),
            values,
            given),
        "added");
  }

  private String isIt() {
    return db.column("d.", Service.SURROGATE) + " = " + Sql.literal(surrogate);
  }

  /** Follows a changed declaration. A row that the one before did not declare keeps its values. */
  public List<Step> redeclare(Declaration prior) {
    boolean wasDeclared =
        prior.declaredMembers().stream().anyMatch(member -> member.surrogate().equals(surrogate));
    return new Steps()
        .then(wasDeclared ? List.of(update()) : List.of())
        .then(db.let("Note how many rows are new so far.", "SELECT @@added AS added_before"))
        .then(insert())
        .then(record());
  }

  private Step record() {
    return Step.when(
        "@@added > @@added_before",
        db.run(
            "Note it in the journal.",
            db.journal()
                .inserted(
                    db.sql(
                            "(SELECT ${d.key}, ${row} AS _row FROM ${dimension} d WHERE ${unknown}) s")
                        .with("row", db.journal().row())
                        .with("unknown", isIt()))));
  }

  /** Moves its start with min_valid_from, unless it is an adopted row with a start of its own. */
  public Step moveStart(Periods before) {
    RowWrites writes = new RowWrites(db);
    return writes.update(
        "Move the unknown member's start.",
        db.sql("SELECT ${row} FROM ${dimension} d WHERE ${unknown} AND ${d.from} = ${before}")
            .with("row", writes.row().set("_from", db.periods().beginning()))
            .with("unknown", isIt())
            .with("before", db.periods().beginning(before)),
        List.of(),
        true);
  }

  /** Release 2 started it in the year 1, which is 1 BC for a reader further west. */
  public List<Step> leaveYearOne() {
    Dimension dimension = db.dimension();
    List<String> given = declared.stream().map(Document.Member::name).toList();
    // pgscd cannot have made a row whose key it was not given.
    if (!dimension.history()
        || dimension.key().stream()
            .anyMatch(part -> Spelling.match(part.name(), given).isEmpty())) {
      return List.of();
    }
    List<String> assignments = new ArrayList<>();
    for (Service role : List.of(Service.VALID_FROM, Service.UPDATED_AT)) {
      if (dimension.has(role)) {
        assignments.add(
            "%1$s = CASE WHEN %1$s = '0001-01-01' THEN %2$s ELSE %1$s END"
                .formatted(db.column("", role), db.periods().beginning()));
      }
    }
    return List.of(
        db.run(
            "Move the unknown member out of the year 1.",
            db.sql(
                    "UPDATE ${dimension} d SET ${assignments} WHERE ${unknown} AND ${d.from} = '0001-01-01'")
                .with("assignments", Sql.list(assignments))
                .with("unknown", isIt())));
  }

  private Step update() {
    Map<String, String> values = values();
    RowWrites writes = new RowWrites(db);
    List<Attribute> given =
        db.dimension().attributes().stream()
            .filter(attribute -> values.containsKey(attribute.name()))
            .toList();
    Columns.Row row = writes.row();
    given.forEach(
        attribute ->
            row.set(Alias.BARE.value(attribute), requireNonNull(values.get(attribute.name()))));
    return writes.update(
        "Give the unknown member its declared values.",
        db.sql("SELECT ${row} FROM ${dimension} d WHERE ${unknown}")
            .with("row", row)
            .with("unknown", isIt()),
        given,
        false);
  }
}
