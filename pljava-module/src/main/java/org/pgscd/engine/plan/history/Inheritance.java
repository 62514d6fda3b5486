package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/**
 * The stages of the {@link Timeline} that give an observation values from another. PostgreSQL's lag
 * cannot skip rows, so each first finds the position of its donor.
 */
record Inheritance(DimensionSql db, TimeRules rules, Pipeline pipeline) {

  /** A value that is not stated is the key's previous one. A deletion states NULL. */
  void inherit() {
    List<Attribute> attributes = db.dimension().inheriting();
    if (attributes.isEmpty()) {
      return;
    }
    LedgerSql ledger = db.ledger();
    String inOrder =
        "PARTITION BY " + db.term("key") + ", _excluded ORDER BY _at, " + rules.strongestLast();
    Map<String, String> donors = new HashMap<>();
    Map<String, String> values = new HashMap<>();
    for (Attribute attribute : attributes) {
      // Where only some entries were gathered, they keep what they inherited before.
      String states =
          Sql.any(
              "NOT " + ledger.isIn(attribute, "_unstated"),
              "_excluded IS NOT NULL",
              Sql.when(pipeline.has("_partial"), "_partial"));
      String donor = "_donor" + ledger.number(attribute);
      donors.put(donor, "_position - max(_position) FILTER (WHERE " + states + ") OVER w");
      values.put(
          Alias.BARE.value(attribute),
          "lag(" + Alias.BARE.value(attribute) + ", " + donor + ") OVER w");
    }
    pipeline.stage(
        "positioned",
        "Number each key's observations.",
        Map.of("_position", "(row_number() OVER w)::int"),
        inOrder);
    pipeline.stage(
        "traced",
        "Find how far back each value was last stated.",
        donors,
        inOrder + Pipeline.RUNNING);
    pipeline.forget(donors.keySet());
    pipeline.stage("inherited", "Take it from there.", values, inOrder);
  }

  /**
   * An extract that only confirms its key has the ignore and fixed values of the row that it
   * confirms, just as if it had not been stored. It keeps its own if it falls in the slot of the
   * last change, or if a later row may inherit them.
   */
  void confirm() {
    Dimension dimension = db.dimension();
    List<Attribute> firsts = dimension.withRole(Role.IGNORE, Role.FIXED);
    if (firsts.isEmpty() || !rules.findsRunsByTime()) {
      return;
    }
    String inOrder =
        "PARTITION BY " + db.term("key") + ", _excluded ORDER BY _at, " + rules.strongestLast();
    String changes = Repeats.changes(db, pipeline);
    pipeline.stage(
        "confirming",
        "Find the new rows that only confirm the one before.",
        Map.of(
            "_confirms",
            Sql.all(
                db.text("_run = @run AND _kind = 'live' AND _excluded IS NULL"),
                "NOT (" + changes + ")",
                Sql.when(dimension.inherits(), "lead(true) OVER w IS NULL")),
            "_news",
            Sql.any(changes, Alias.BARE.differsFromPrevious(firsts))),
        inOrder);
    Map<String, String> values = new HashMap<>();
    for (Attribute attribute : firsts) {
      values.put(
          Alias.BARE.value(attribute),
          "CASE WHEN _confirms AND max(_at) FILTER (WHERE _news) OVER w < %s THEN lag(%2$s) OVER w ELSE %2$s END"
              .formatted(db.periods().slot("_at"), Alias.BARE.value(attribute)));
    }
    pipeline.forget(List.of("_confirms", "_news"));
    pipeline.stage(
        "confirmed",
        "They take its first values.",
        values,
        inOrder + " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING");
  }

  /**
   * An observation that is older than a column takes it from the one before that has it, else from
   * the first that does: in its stretch, or for a fixed column in its key.
   *
   * @param breaks whether an observation starts a stretch, whatever the late columns hold
   */
  void fill(String breaks) {
    List<Attribute> late = db.dimension().addedLater();
    if (late.isEmpty()) {
      return;
    }
    String byKey = "PARTITION BY " + db.term("key") + ", _visible";
    String inOrder = byKey + " ORDER BY " + Timeline.visibleOrder(db);
    Map<String, String> donors = new HashMap<>();
    Map<String, String> values = new HashMap<>();
    for (Attribute attribute : late) {
      String among = attribute.role().spansVersions() ? byKey : byKey + ", _older_stretch";
      String lacks = db.ledger().isIn(attribute, "_lacks");
      String has = db.text("FILTER (WHERE _kind ${is live} AND NOT ") + " " + lacks + ")";
      String donor = "_filler" + db.ledger().number(attribute);
      donors.put(
          donor,
          "CASE WHEN _visible AND %s THEN coalesce(max(_place) %s OVER (%s ORDER BY _place), min(_place) %s OVER (%s), _place) - _place ELSE 0 END"
              .formatted(lacks, has, among, has, among));
      values.put(
          Alias.BARE.value(attribute),
          "CASE WHEN %s <> 0 OR NOT %s THEN lead(%s, %1$s) OVER w END"
              .formatted(donor, lacks, Alias.BARE.value(attribute)));
    }
    pipeline.stage(
        "compared_without_new_columns",
        "Find where the older columns change.",
        Map.of(
            "_place",
            "(row_number() OVER w)::int",
            "_starts",
            Sql.any(breaks, newerColumnChanges())),
        inOrder);
    pipeline.stage(
        "stretched_without_new_columns",
        "Number those stretches.",
        Map.of("_older_stretch", "count(*) FILTER (WHERE _starts) OVER w"),
        inOrder + Pipeline.RUNNING);
    pipeline.stage("matched", "Find the observation that has each newer column.", donors, "");
    pipeline.forget(donors.keySet());
    pipeline.stage("filled", "Take it from there.", values, inOrder);
  }

  /** Versions that differ only in one added column stay apart when the next is filled in. */
  private String newerColumnChanges() {
    List<Attribute> late = db.dimension().addedLater();
    List<String> tests = new ArrayList<>();
    for (Attribute attribute : late) {
      if (late.size() > 1 && attribute.role() == Role.TRACK) {
        tests.add(
            "NOT %s AND NOT %s AND %s"
                .formatted(
                    db.ledger().isIn(attribute, "_lacks"),
                    db.ledger().isIn(attribute, "CAST(lag(_lacks) OVER w AS smallint[])"),
                    Alias.BARE.differsFromPrevious(List.of(attribute))));
      }
    }
    return Sql.any(tests);
  }
}
