package org.pgscd.engine.plan.history;

import java.util.List;
import java.util.function.Supplier;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The one path by which history changes. A merge, an undo and a correction each change the ledger
 * for some keys, and the rows of those keys then follow.
 */
public record Rederivation(DimensionSql db) {

  private WorkTable keys() {
    return db.workTable("keys", new Columns());
  }

  /**
   * Finds the cuts, and adopts the keys that were edited by hand, before the ledger changes.
   *
   * @param cuts a query from {@link Cuts}
   */
  public List<Step> begin(Template cuts) {
    return begin(cuts, List::of);
  }

  /** After an adoption it takes some more steps, and finds the cuts again. */
  public List<Step> begin(Template cuts, Supplier<List<Step>> afterAdoption) {
    return List.of(
        cut(cuts),
        Step.aside(
            "adopting again the keys that were edited by hand.",
            "true",
            () ->
                new Adoption(db)
                    .ofEditedKeys(
                        keys(),
                        Origin.EDIT,
                        () -> new Steps().then(afterAdoption.get()).then(cut(cuts)))));
  }

  /** Adopts those of some keys whose rows are not what their observations give. */
  public List<Step> adoptDiffering(Object keys, Origin origin) {
    return new Steps()
        .then(cut(new Cuts(db).whole(keys)))
        .then(new Adoption(db).ofEditedKeys(keys(), origin, List::of));
  }

  /** Finds the cuts, with no check for edits by hand. */
  public Step cut(Template cuts) {
    return db.fill("Find from when on each key's versions may change.", keys(), cuts);
  }

  /**
   * Once the ledger has changed, this fills the table of {@link Writes}.
   *
   * @param undone the run that is being undone, or ""
   */
  public List<Step> derive(String undone) {
    return derive(undone, new Differences(db));
  }

  public List<Step> derive(String undone, Differences differences) {
    Writes writes = new Writes(db);
    return new Steps()
        .then(
            db.fill(
                "Derive their versions from there on, and compare them with the rows.",
                writes.table(),
                differences.of("TABLE " + keys(), "true")))
        .then(writes.countUnpaired())
        .then(
            Step.rare(
                "giving inferred members their versions.",
                "@@inferred > 0",
                () -> new InferredMembers(db, writes.table()).steps()))
        .then(
            !db.dimension().history()
                ? List.of()
                : List.of(
                    Step.rare(
                        "pairing the versions that have moved, changed or come back with their rows.",
                        "@@unpaired > 0",
                        () -> new Pairing(db, writes.table()).steps(undone))));
  }
}
