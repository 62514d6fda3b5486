package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Differences;
import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Derives versions again from what was observed, where a change of roles has left the rows as they
 * were. Its arguments are started_at, undone and, if that is 0, force.
 */
public record RebuildPlan(DimensionSql db) {
  private static final String RANK =
      "CASE WHEN @force THEN %s ELSE %s END".formatted(Origin.EDIT.rank(), Origin.ROLES.rank());

  private WorkTable touched() {
    return db.workTable("touched", new Columns());
  }

  public List<Step> steps() {
    return new Steps()
        .then(db.location().enter())
        .then(new LostWrites(db).refusal())
        .then(new RowWrites(db).begin())
        .then(Step.when("@@undone = 0", new Deferred(this::rebuild)))
        .then(Step.when("@@undone > 0", new Deferred(this::takeBack)))
        .then(new RepairLog(db).end("'rebuild'"));
  }

  private List<Step> rebuild() {
    Rederivation rederivation = new Rederivation(db);
    Writes writes = new Writes(db);
    String all = db.text("SELECT DISTINCT ${key} FROM ${ledger}");
    String adopted = all + db.text(" WHERE ${stands} AND _origin <= " + RANK);
    String keys = "TABLE " + touched();
    boolean spans = db.dimension().spansVersions();
    Steps steps =
        new Steps()
            .then(
                rederivation.adoptDiffering(
                    spans
                        ? all
                        : all + db.text(" WHERE @force OR _origin = " + Origin.ROLES.rank()),
                    Origin.EDIT))
            .then(
                db.fill(
                    "Find the keys to restate.",
                    touched(),
                    spans ? withStaleValues(adopted) : db.sql(adopted)));
    if (spans) {
      // An undo needs each row's own value in such a column.
      steps.then(new Adoption(db).ofKeys(keys, Origin.ROLES));
    }
    return steps
        .then(new Restoration(db).of(keys, RANK))
        .then(rederivation.cut(new Cuts(db).whole(keys)))
        .then(rederivation.derive("", new Differences(db, true)))
        .then(writes.count())
        .then(writes.write())
        .then(warnings());
  }

  /** Adds the keys whose rows have kept an old value in a column that spans versions. */
  private Template withStaleValues(String keys) {
    String unedited =
        db.text(
            "SELECT ${key} FROM ${ledger} WHERE ${stands} GROUP BY ${key} HAVING @force OR bool_or(_origin = "
                + Origin.EDIT.rank()
                + ") IS NOT TRUE");
    return db.sql(
            "${keys}\nUNION SELECT ${key} FROM (\n  ${differences}) difference WHERE ${differs}")
        .with("keys", keys)
        .with("differences", new Differences(db, true).of(new Cuts(db).whole(unedited), "true"))
        .with("differs", Differences.EDITED);
  }

  private List<Step> warnings() {
    return List.of(
        db.offenders(
            SqlState.WARNING,
            "the rebuild of " + db.named() + " leaves keys that were edited by hand",
            "Keys",
            db.sql(
                "SELECT DISTINCT ${key} FROM ${ledger} WHERE NOT @force AND ${stands} AND _origin = "
                    + Origin.EDIT.rank()),
            "To restate them too, and lose the edits, pass force => true."),
        new Step.Raise(
            SqlState.WARNING,
            "the rebuild of " + db.named() + " is not exact from the start",
            db.text(
                "SELECT format('It is exact from %s on.', since) AS detail FROM scd._progress, greatest(exact_from, pruned_before) since WHERE dimension = ${label} AND since IS NOT NULL"),
            "Earlier versions stay. The table was adopted, upgraded or pruned then, or the ledger had no reason to keep each change of a column."));
  }

  private List<Step> takeBack() {
    DimensionSql asBefore = new DimensionSql(db.dimension().withoutSpanning());
    Rederivation rederivation = new Rederivation(asBefore);
    Writes writes = new Writes(asBefore);
    WorkTable rebuilt = db.workTable("rebuilt", new Columns());
    String keys = db.text("SELECT ${key} FROM ") + " " + rebuilt;
    Template changed =
        db.sql(
                """
                SELECT * FROM ${rebuilt} wanted WHERE EXISTS (
                  SELECT FROM ${ledger} entry WHERE ${entry is wanted} AND CASE WHEN _retracted_by > @undone THEN coalesce(_run < @undone, true)
                    WHEN _retracted_by IS NULL THEN _origin IS NOT NULL AND _id > _last_id OR ${spans} AND _run > @undone END ${one key at a time})
                """)
            .with("rebuilt", rebuilt)
            .with("spans", db.dimension().spansVersions());
    return new Steps()
        .then(
            db.fill(
                "Find the keys that the rebuild restated.",
                rebuilt,
                db.sql(
                    "SELECT ${key}, max(_id) AS _last_id FROM ${ledger} WHERE _retracted_by = @undone GROUP BY ${key}")))
        .then(new Rederivation(db).adoptDiffering(keys, Origin.EDIT))
        .then(
            db.offenders(
                SqlState.WRONG_STATE,
                "cannot undo the rebuild of " + db.named(),
                "Keys that have changed since, so that their old rows would no longer be right",
                changed,
                "Undo the later runs first. Or declare the old roles, and rebuild again."))
        .then(
            db.run(
                "Let their adopted rows stand again.",
                db.ledger()
                    .update(
                        "_overruled = CASE WHEN _retracted_by = @undone THEN _overruled ELSE _restored[2] END, _retracted_by = nullif(_retracted_by, @undone)",
                        keys,
                        "@undone IN (_retracted_by, _restored[1])")))
        .then(rederivation.cut(new Cuts(asBefore).whole(keys)))
        .then(rederivation.derive("@undone"))
        .then(writes.deleteLeftOvers("@remove"))
        .then(writes.count())
        .then(writes.delete())
        .then(writes.write());
  }
}
