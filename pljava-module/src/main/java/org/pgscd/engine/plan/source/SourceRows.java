package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Carried;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.UnknownMember;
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

  /** The rows of a table with the source's columns, less any with the unknown member's key. */
  Template read(String from) {
    Dimension dimension = db.dimension();
    Columns.Row row =
        columns()
            .row()
            .set(
                "_kind",
                table.deleted() == null
                    ? "'live'::text"
                    : "CASE WHEN " + isDeleted() + " THEN 'deleted' ELSE 'live' END")
            .set("_at", time())
            .setIfThere("_unstated", db.ledger().setOf(dimension.inheriting(), this::isUnstated))
            .setIfThere("_source_row", "to_jsonb(s.*)")
            .set("_problem", problems());
    dimension
        .carried()
        .forEach(attribute -> row.set(Alias.BARE.value(attribute), value(attribute)));
    for (int i = 0; i < table.order().size(); i++) {
      row.set(orderNames().get(i), order(table.order().get(i)));
    }
    if (db.kind().endsBeforeRun()) {
      row.set("_ended_at", deletedAt());
    } else if (hasRowTime()) {
      row.set(
          "_row_at",
          "CASE WHEN %s THEN %s::%s END"
              .formatted(isDeleted(), of(requireNonNull(table.effectiveAt())), db.term("time")));
    }
    if (table.end() != null) {
      row.set("_ends_at", endsAt(table.end()));
    }
    Column mark = table.mark();
    if (mark != null) {
      row.set("_fresh", reaches(mark, "@mark"))
          .set("_doubted", "NOT " + reaches(mark, "@doubted_mark"));
    }
    return db.sql("SELECT ${row}\nFROM ${from} s${members}")
        .with("from", from)
        .with("row", row)
        .with("members", withoutUnknownMember());
  }

  /** A row s with these columns, as an observation of this run. */
  public Columns.Row asObservation() {
    Columns.Row row =
        Placement.columns(db)
            .row()
            .from("s", columns())
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .set("_run_at", db.term("run_at"));
    return db.options().deletes() ? Placement.blankUnless("s._kind = 'live'", row, "s", db) : row;
  }

  /** The same for those rows s of a table that meet a condition. */
  public Template observations(Object rows, String condition) {
    return db.sql("SELECT ${row} FROM ${rows} s WHERE ${condition}")
        .with("row", asObservation())
        .with("rows", rows)
        .with("condition", Sql.likely(condition));
  }

  /** Sources spell "no end" as NULL, or as some day in the year 2999 or later. */
  private Template endsAt(Column end) {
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
  private Template reaches(Column mark, String variable) {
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

  private String withoutUnknownMember() {
    UnknownMember unknown = db.dimension().declaration().unknown();
    if (unknown == null || unknown.key().isEmpty()) {
      return "";
    }
    List<String> tests = new ArrayList<>();
    for (Attribute part : db.dimension().key()) {
      String text = Sql.literal(unknown.key().get(tests.size()));
      tests.add(
          "(%s) %s %s::%s"
              .formatted(
                  value(part), Alias.operator(part.column(), "="), text, part.column().baseType()));
    }
    return " WHERE (" + Sql.all(tests) + ") IS NOT TRUE";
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
      if (!Capacity.fits(source(attribute).baseType(), attribute.column().baseType())) {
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

  private String problems() {
    Map<BadRow, String> tests = new EnumMap<>(BadRow.class);
    tests.put(BadRow.NULL_KEY, anyNull(db.dimension().key().stream().map(this::source).toList()));
    tests.put(
        BadRow.NOT_A_TIME,
        Sql.any(
            Stream.of(table.effectiveAt(), table.deleted(), table.end())
                .filter(Objects::nonNull)
                .map(new SourceTimes(table)::isUnreadable)
                .toList()));
    tests.put(BadRow.NULL_TIME, time() + " IS NULL");
    tests.put(BadRow.NULL_POSITION, anyNull(table.sequence()));
    tests.put(BadRow.NULL_MARK, anyNull(Stream.ofNullable(table.mark()).toList()));
    tests.put(BadRow.BAD_TIME, outOfRange());
    tests.put(
        BadRow.FUTURE,
        eitherTime(
            " > "
                + db.term("run_at")
                + " + interval "
                + Sql.literal(db.options().limits().maxFuture())));
    StringJoiner cases = new StringJoiner("\n     ", "CASE ", " END");
    tests.forEach(
        (problem, test) -> {
          if (problem.arisesIn(db) && !test.equals("false")) {
            cases.add("WHEN " + test + " THEN " + problem.literal());
          }
        });
    for (Attribute attribute : tight()) {
      Column source = source(attribute);
      cases.add(
          "WHEN (%1$s)::%2$s::%3$s %4$s %1$s THEN %5$s"
              .formatted(
                  stated(attribute),
                  attribute.column().baseType(),
                  source.baseType(),
                  Alias.operator(source, "<>"),
                  misfit(attribute)));
    }
    return cases.toString();
  }

  private String anyNull(List<Column> columns) {
    return "num_nulls(" + Sql.list(columns.stream().map(this::of).toList()) + ") > 0";
  }

  private String outOfRange() {
    Periods periods = db.dimension().periods();
    String end = db.periods().time(requireNonNullElse(periods.openEnd(), "infinity"));
    String floor = periods.minValidFrom();
    String early =
        floor == null ? " = " + db.periods().time("-infinity") : " < " + db.periods().time(floor);
    return Sql.any(time() + early, eitherTime(" >= " + end));
  }

  /** A test of a row's time, and of its loaded_at where the row can take effect then. */
  private String eitherTime(String test) {
    return Sql.any(
        time() + test,
        db.ledger().placesAtLoad() ? order(requireNonNull(table.loadedAt())) + test : "");
  }

  private String time() {
    Column effectiveAt = table.effectiveAt();
    if (effectiveAt == null) {
      return db.term("run_at");
    }
    String stated = of(effectiveAt) + "::" + db.term("time");
    return table.deletion() == SourceTable.Deletion.TIME
        ? "coalesce(" + deletedAt() + ", " + stated + ")"
        : stated;
  }

  private String deletedAt() {
    return of(requireNonNull(table.deleted())) + "::" + db.term("time");
  }

  private String isDeleted() {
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

  /** A soft delete with no loaded_at counts as loaded now. */
  private String order(Column column) {
    String value = of(column) + "::" + column.baseType();
    return db.kind().timing() != SourceKind.Timing.SOFT_AT_LOAD
        ? value
        : "coalesce(%s, CASE WHEN %s THEN %s::%s END)"
            .formatted(value, isDeleted(), db.term("run_at"), column.baseType());
  }

  private String isUnstated(Attribute attribute) {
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
  private String stated(Attribute attribute) {
    Carried.Marker marker = attribute.carried().unchanged();
    return marker == null || marker.text() == null
        ? of(source(attribute))
        : "CASE WHEN " + hasMarker(attribute) + " THEN NULL ELSE " + of(source(attribute)) + " END";
  }

  private String value(Attribute attribute) {
    Column source = source(attribute);
    Column target = attribute.column();
    String collation = target.collation();
    return stated(attribute)
        + Sql.when(!source.declaredType().equals(target.baseType()), "::" + target.baseType())
        + Sql.when(
            collation != null && !collation.equals(source.collation()), " COLLATE " + collation);
  }

  private Column source(Attribute attribute) {
    return table.source().require(attribute.carried().source());
  }

  private String of(Column source) {
    return new SourceTimes(table).of(source);
  }
}
