package org.pgscd.engine.definition;

import org.jspecify.annotations.Nullable;

/**
 * What a declaration finds in the database.
 *
 * @param prior the declaration that the table and its ledger were last kept under
 * @param malleable whether the table is ours and empty, so that a new declaration may remake it
 */
public record ExistingTable(
    @Nullable Table table, boolean filled, @Nullable Declaration prior, boolean malleable) {
  /** Whether some options add effective_at to a dimension whose rows are dated by their runs. */
  public boolean gainsTimes(Options options) {
    return prior != null && !prior.options().reading().dated() && options.reading().dated();
  }

  /** The table, if its columns are given and not ours to choose. */
  public @Nullable Table given() {
    return malleable ? null : table;
  }
}
