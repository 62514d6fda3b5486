package org.pgscd.engine.plan.repair;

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
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Derives versions again from what was observed, where a change of roles has left the rows as they
 * were. If the argument undone is not 0, it takes that rebuild back.
 */
public record RebuildPlan(DimensionSql db) {
  private static final String RANK = Sql.either("@force", Origin.EDIT.rank(), Origin.ROLES.rank());
  private static final String EDITED = "_origin = " + Origin.EDIT.rank();

  public Step steps() {
    return Step.of(
        db.location().enter(),
        new LostWrites(db).refusal(),
        new RowWrites(db).begin(),
        Step.when("@@undone = 0", this::rebuild),
        Step.when("@@undone > 0", this::takeBack),
        new RepairLog(db).end("'rebuild'"));
  }

  private Step rebuild() {
    Rederivation rederivation = new Rederivation(db);
    String all = "SELECT DISTINCT ${key} FROM ${ledger}";
    String adopted = all + " WHERE ${stands} AND _origin <= " + RANK;
    String keys = "TABLE ${touched}";
    boolean spans = db.dimension().spansVersions();
    return Step.of(
        rederivation.adoptDiffering(
            spans ? all : all + " WHERE @force OR _origin = " + Origin.ROLES.rank(), Origin.EDIT),
        db.fill(
            "Find the keys to restate.",
            WorkTable.TOUCHED,
            spans ? withStaleValues(adopted) : adopted),
        // An undo needs each row's own value in such a column.
        spans ? new Adoption(db).ofKeys(keys, Origin.ROLES) : Step.NONE,
        new Restoration(db).of(keys, RANK),
        rederivation.cut(keys),
        rederivation.derive(Rederivation.Purpose.REBUILD),
        new Writes(db).write(),
        db.offenders(
            SqlState.WARNING,
            "the rebuild of " + db.named() + " leaves keys that were edited by hand",
            "Keys",
            all + " WHERE NOT @force AND ${stands} AND " + EDITED,
            "To restate them too, and lose the edits, pass force => true."),
        db.raise(
            SqlState.WARNING,
            "the rebuild of " + db.named() + " is not exact from the start",
            "SELECT format('It is exact from %s on.', since) AS detail FROM scd._progress, greatest(exact_from, pruned_before) since WHERE dimension = ${label} AND since IS NOT NULL",
            "Earlier versions stay. The table was adopted, upgraded or pruned then, or the ledger had no reason to keep each change of a column."));
  }

  /** Adds the keys whose rows have kept an old value in a column that spans versions. */
  private Template withStaleValues(String keys) {
    String unedited =
        "SELECT ${key} FROM ${ledger} WHERE ${stands} GROUP BY ${key} HAVING @force OR bool_or(%s) IS NOT TRUE"
            .formatted(EDITED);
    return db.sql(
            keys + "\nUNION SELECT ${key} FROM (\n  ${differences}) difference WHERE ${differs}")
        .with("differences", new Differences(db, true).of(new Cuts(db).whole(unedited), ""))
        .with("differs", Differences.EDITED);
  }

  private Step takeBack() {
    DimensionSql asBefore = new DimensionSql(db.dimension().withoutSpanning());
    String keys = "SELECT ${key} FROM ${rebuilt}";
    return Step.of(
        db.fill(
            "Find the keys that the rebuild restated.",
            WorkTable.REBUILT,
            "SELECT ${key}, max(_id) AS _last_id FROM ${ledger} WHERE _retracted_by = @undone GROUP BY ${key}"),
        new Rederivation(db).adoptDiffering(keys, Origin.EDIT),
        db.offenders(
                SqlState.WRONG_STATE,
                "cannot undo the rebuild of " + db.named(),
                "Keys that have changed since, so that their old rows would no longer be right",
                """
                SELECT * FROM ${rebuilt} wanted WHERE EXISTS (
                  SELECT FROM ${ledger} entry WHERE ${entry is wanted} AND CASE WHEN _retracted_by > @undone THEN coalesce(_run < @undone, true)
                    WHEN _retracted_by IS NULL THEN _origin IS NOT NULL AND _id > _last_id OR ${spans} AND _run > @undone END ${one key at a time})
                """,
                "Undo the later runs first. Or declare the old roles, and rebuild again.")
            .with("spans", db.dimension().spansVersions()),
        db.ledger()
            .update(
                "Let their adopted rows stand again.",
                "_overruled = CASE WHEN _retracted_by = @undone THEN _overruled ELSE _restored[2] END, _retracted_by = nullif(_retracted_by, @undone)",
                keys,
                "@undone IN (_retracted_by, _restored[1])"),
        new Rederivation(asBefore).cut(keys),
        new Rederivation(asBefore).derive(Rederivation.Purpose.UNDO_REBUILD),
        new Writes(asBefore).writeAndDelete(db.dimension().history() ? "@remove" : "true"));
  }
}
