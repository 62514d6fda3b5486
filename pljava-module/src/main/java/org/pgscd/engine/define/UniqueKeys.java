package org.pgscd.engine.define;

import java.sql.SQLException;
import java.util.List;
import org.pgscd.engine.catalog.Catalog;
import org.pgscd.engine.catalog.Session;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.Refusal;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** The unique indexes that a table's owner has made, which a redeclaration may outgrow. */
record UniqueKeys(Session session, Options options) {
  /**
   * Refuses if one has all of a key, and none of the columns that will tell its rows apart.
   *
   * @param refused what such an index would refuse
   */
  void refuseThoseWithout(List<String> key, List<String> others, String refused)
      throws SQLException {
    String drops =
        session
            .evaluate(
                Template.of(
                        """
                        SELECT string_agg(CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s;', indexrelid::regclass)
                                               ELSE format('ALTER TABLE %s DROP CONSTRAINT %I;', indrelid::regclass, conname) END, ' ') AS drops
                        FROM pg_index JOIN pg_class x ON x.oid = indexrelid LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid,
                             LATERAL (SELECT ARRAY(SELECT attname::text FROM pg_attribute
                                                   WHERE attrelid = indrelid AND attnum = ANY ((indkey::smallint[])[0:indnkeyatts - 1]))) c (names)
                        WHERE indrelid = ${table} AND indisunique AND x.relname !~ '^_scd(key|row)_' AND arraycontains(names, ${key}) AND NOT names && ${others}
                        """)
                    .with("table", Sql.oid(options.table()))
                    .with("key", Sql.array(key))
                    .with("others", Sql.array(others))
                    .toString())
            .find("drops");
    if (drops != null) {
      throw new Refusal(
          SqlState.WRONG_STATE,
          "a unique index of table " + options.label() + " would refuse " + refused,
          "Run: " + drops);
    }
    TableName identity = new Catalog(session).beside("_scdrow_", options.table());
    session.execute("DROP INDEX IF EXISTS " + Sql.name(identity));
  }
}
