package org.pgscd.engine.plan.source;

import java.util.Optional;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/**
 * How to tell the source rows s that say nothing new. It may miss some, and never errs the other
 * way.
 *
 * @param joins joins row s to a row d, and to the entry l that it may repeat
 * @param joinsStandingRow whether d is the key's standing row, and not that of the row's version
 * @param known whether row s is stored already
 * @param needsFullHistory whether an entry l means that row s must be judged although it is known
 * @param companions which other rows of its key a row that is not known needs beside it
 */
public record Comparison(
    String joins,
    boolean joinsStandingRow,
    String known,
    String needsFullHistory,
    Companions companions) {

  /** Half of PostgreSQL's 1664 columns in a row of a query, less those that a merge adds. */
  private static final int MAX_HASHED_COLUMNS = 790;

  /** The known rows that must be judged beside a key's new ones. */
  public sealed interface Companions {
    /** All of the key's rows. */
    record All() implements Companions {}

    /**
     * None, unless two rows share their place.
     *
     * @param competes whether a row may share it with a stored one, which may lie below the
     *     high-water mark
     */
    record Competitors(String competes) implements Companions {}

    /**
     * All, unless the new rows are older than the key's _newest, and a second test knows them.
     *
     * @param competes as for competitors, if rows below the high-water mark matter only then
     */
    record AllUnlessOlder(String joins, String known, Optional<String> competes)
        implements Companions {}
  }

  /** The ledger's marks that a key's next row must be judged with, even if it is a repeat. */
  static String marksOr(String meetsFloor, String others) {
    return Sql.any(
        "l._kind IN ('placeholder', 'older')", "l._kind = 'floor' AND " + meetsFloor, others);
  }

  /** Looks very wide rows up one by one, since two of them do not fit in an entry of a hash. */
  static String join(DimensionSql db, String table, String alias, String... conditions) {
    return db.sql(
            db.dimension().attributes().size() > MAX_HASHED_COLUMNS
                ? "LEFT JOIN LATERAL (SELECT tableoid, ctid, * FROM ${table} ${alias} WHERE ${on} ${one key at a time}) ${alias} ON true"
                : "LEFT JOIN ${table} ${alias} ON ${on}")
        .with("table", db.term(table))
        .with("alias", alias)
        .with("on", Sql.all(conditions))
        .toString();
  }
}
