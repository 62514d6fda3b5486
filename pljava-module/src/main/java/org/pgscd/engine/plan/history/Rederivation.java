package org.pgscd.engine.plan.history;

import java.util.function.Supplier;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * The one path by which history changes. A merge, an undo and a correction each change the ledger
 * for some keys, and the rows of those keys then follow.
 */
public record Rederivation(DimensionSql db) {
  /**
   * Finds the cuts, and adopts the keys that were edited by hand, before the ledger changes. After
   * an adoption it takes another step, and finds the cuts again.
   *
   * @param cuts a query from {@link Cuts}
   */
  public Step begin(Template cuts, Supplier<Step> afterAdoption) {
    Supplier<Step> again = () -> Step.of(afterAdoption.get(), cut(cuts));
    return Step.of(
        cut(cuts),
        Step.aside(
            "adopting again the keys that were edited by hand.",
            "true",
            () -> new Adoption(db).ofEditedKeys(Origin.EDIT, again)));
  }

  /** The same for the template of some keys, of which anything may change. */
  public Step begin(String keys) {
    return begin(new Cuts(db).whole(keys), () -> Step.NONE);
  }

  /** Adopts those of some keys whose rows are not what their observations give. */
  public Step adoptDiffering(String keys, Origin origin) {
    return Step.of(cut(keys), new Adoption(db).ofEditedKeys(origin, () -> Step.NONE));
  }

  /** Finds the cuts, with no check for edits by hand. */
  public Step cut(String keys) {
    return cut(new Cuts(db).whole(keys));
  }

  private Step cut(Template cuts) {
    return db.fill("Find from when on each key's versions may change.", WorkTable.CUTS, cuts);
  }

  /** Why keys are derived. */
  public enum Purpose {
    CHANGE,
    /** Rows go back to where they were before the run in the variable undone. */
    UNDO,
    /** The same for a rebuild. There a row's former start counts first. */
    UNDO_REBUILD,
    /** No row keeps a value that other roles gave it. */
    REBUILD
  }

  /** Once the ledger has changed, this fills the table of {@link Writes}. */
  public Step derive(Purpose purpose) {
    Template differences =
        new Differences(db, purpose == Purpose.REBUILD).of(db.sql("TABLE ${cuts}"), "");
    Step pairing =
        Step.rare(
            "pairing the versions that have moved, changed or come back with their rows.",
            "@@unpaired > 0",
            () -> new Pairing(db).steps(purpose));
    return Step.of(
        db.fill(
            "Derive their versions from there on, and compare them with the rows.",
            WorkTable.WRITES,
            differences),
        db.count(
            "See whether a version with no row might take one that is left over.",
            """
            SELECT count(*) FILTER (WHERE _write IN ('retire', 'spare', 'tombstone')) AS @=unpaired, count(*) FILTER (WHERE _inferred) AS @=inferred
            FROM ${writes}
            """),
        Step.rare(
            "giving inferred members their versions.",
            "@@inferred > 0",
            new InferredMembers(db)::steps),
        db.dimension().history() ? pairing : Step.NONE);
  }
}
