package org.pgscd.engine.plan.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.definition.UnknownMember;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The row of a declared unknown member.
 *
 * @param declared its entry in unknown_member
 */
public record UnknownRow(DimensionSql db, String surrogate, List<Document.Member> declared) {
  /** A step for each that is declared. */
  public static Step each(DimensionSql db, Function<UnknownRow, Step> step) {
    List<Step> steps = new ArrayList<>();
    for (UnknownMember member : db.dimension().declaration().declaredMembers()) {
      steps.add(
          step.apply(
              new UnknownRow(
                  db, member.surrogate(), db.options().unknownMembers().get(steps.size()))));
    }
    return Step.of(steps);
  }

  private Template sql(String template) {
    return db.sql(template)
        .with("unknown", db.term("d.surrogate") + " = " + Sql.literal(surrogate));
  }

  /** Its declared values by column, in a form that refuses any that would not fit. */
  private Map<String, String> values() {
    Map<String, String> values = new LinkedHashMap<>();
    for (Document.Member given : declared) {
      Column column = db.dimension().table().require(given.name());
      values.put(
          column.name(),
          "(SELECT v FROM jsonb_to_record(%s) m (v %s))"
              .formatted(Sql.literal("{\"v\": " + given.json() + "}"), column.baseType()));
    }
    return values;
  }

  private List<Attribute> declaredAmong(List<Attribute> attributes) {
    return attributes.stream().filter(each -> values().containsKey(each.name())).toList();
  }

  private String value(Attribute attribute) {
    return requireNonNull(values().get(attribute.name()));
  }

  /** Inserts it unless it is there. Needs the variables run and run_time. */
  public Step insert() {
    Map<String, String> values = values();
    Column column = db.dimension().column(Service.SURROGATE);
    values.put(column.name(), Sql.literal(surrogate) + "::" + column.baseType());
    new ServiceValues(db).put(values, Service.RUN_ID, "NULL");
    RowWrites writes = new RowWrites(db);
    List<Attribute> given = declaredAmong(db.dimension().carried());
    Columns.Row row =
        writes
            .columns()
            .row()
            .set("_from", db.periods().beginning())
            .set("_stated_at", db.periods().beginning())
            .set("_status", "'C'")
            .set("_number", "1")
            .setEach(given, this::value);
    Template missing =
        sql("SELECT * FROM ${row} s WHERE NOT EXISTS (SELECT FROM ${dimension} d WHERE ${unknown})")
            .with("row", db.location().own("(SELECT " + row + ")"));
    return db.run("Add the unknown member.", "added", writes.given(missing, values, given));
  }

  /** Follows a changed declaration. A row that the one before did not declare keeps its values. */
  public Step redeclare(Declaration prior) {
    boolean wasDeclared =
        prior.declaredMembers().stream().anyMatch(member -> member.surrogate().equals(surrogate));
    Template added =
        sql("(SELECT ${d.key}, ${d.row} AS _row FROM ${dimension} d WHERE ${unknown}) s");
    return Step.of(
        wasDeclared ? update() : Step.NONE,
        db.let("Note how many rows are new so far.", "SELECT @@added AS @=added_before"),
        insert(),
        Step.when(
            "@@added > @@added_before",
            db.run("Note it in the journal.", db.journal().inserted(added.toString()))));
  }

  private Step update() {
    RowWrites writes = new RowWrites(db);
    List<Attribute> given = declaredAmong(db.dimension().attributes());
    Template row =
        sql("SELECT ${row} FROM ${dimension} d WHERE ${unknown}")
            .with("row", writes.row().setEach(given, this::value));
    return writes.update("Give the unknown member its declared values.", row, given, false);
  }

  /** Moves its start with min_valid_from, unless it is an adopted row with a start of its own. */
  public Step moveStart(Periods before) {
    RowWrites writes = new RowWrites(db);
    Template row =
        sql("SELECT ${row} FROM ${dimension} d WHERE ${unknown} AND ${d.from} = ${before}")
            .with("row", writes.row().set("_from", db.periods().beginning()))
            .with("before", db.periods().beginning(before));
    return writes.update("Move the unknown member's start.", row, List.of(), true);
  }

  /** Release 2 started it in the year 1, which is 1 BC for a reader further west. */
  public Step leaveYearOne() {
    Dimension dimension = db.dimension();
    List<String> given = declared.stream().map(Document.Member::name).toList();
    // pgscd cannot have made a row whose key it was not given.
    if (!dimension.history()
        || dimension.key().stream()
            .anyMatch(part -> Spelling.match(part.name(), given).isEmpty())) {
      return Step.NONE;
    }
    String assignments =
        Sql.list(
            Stream.of(Service.VALID_FROM, Service.UPDATED_AT).filter(dimension::has).toList(),
            role ->
                "%1$s = CASE WHEN %1$s = '0001-01-01' THEN %2$s ELSE %1$s END"
                    .formatted(db.column("", role), db.periods().beginning()));
    return db.run(
            "Move the unknown member out of the year 1.",
            sql(
                "UPDATE ${dimension} d SET ${assignments} WHERE ${unknown} AND ${d.from} = '0001-01-01'"))
        .with("assignments", assignments);
  }
}
