package org.pgscd.engine.plan.table;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Declaration;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SourceTable;

/** The tables that one step of a plan fills and later ones read. Each is a term of templates. */
public enum WorkTable {
  /** The source, if it is not read in place. */
  COPY,
  /** The source's rows that may be news. */
  BATCH,
  /** Those of them that compete with another. */
  RIVALS,
  NEWS,
  /** The keys that are derived again, and from when on. */
  CUTS,
  WRITES,
  /** The keys that were edited by hand. */
  EDITED,
  ADOPTED,
  INFERRED,
  /** What a later extract said, and did not record. */
  IMPLIED,
  /** The keys of a repair. */
  TOUCHED,
  RESTORED,
  REBUILT,
  /** The keys that only facts know. */
  UNSEEN,
  /** What a prune may forget, and then the keys that need it. */
  IDLE,
  NEEDED,
  UNRECORDED,
  FIRST_VERSIONS;

  /** Work tables outlast a call, so those of plans that may differ must not share a name. */
  static String suffix(Dimension dimension, @Nullable SourceTable source) {
    Declaration declaration = dimension.declaration();
    List<?> shape =
        List.of(
            declaration.carried(),
            declaration.service(),
            declaration.timing(),
            dimension.options().limits(),
            dimension.table(),
            dimension.ledger(),
            source == null ? "" : source.source());
    return "_" + Integer.toHexString(shape.toString().hashCode());
  }
}
