package org.pgscd.engine.plan.history;

import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Step;

/**
 * An inferred member is a placeholder whenever its key has no version. Its mark has its start. Once
 * a version has taken the row over, the mark is a floor, and has the values that the row had.
 */
record InferredMembers(DimensionSql db) {
  Step steps() {
    return db.joiningByHash(
        db.fill(
            "Find the first row and the first version of each key that was inferred.",
            WorkTable.INFERRED,
            """
            SELECT mark.*, wanted._row, wanted._address, wanted._table, wanted._version, wanted._has_version
            FROM (SELECT ${key}, bool_or(_write IN ('insert', 'update', 'same')) AS _has_version,
                         (array_agg(ctid ORDER BY _from) FILTER (WHERE _write = 'retire' OR _write = 'spare' AND NOT ${history}))[1] AS _row,
                         (array_agg(_address ORDER BY _from) FILTER (WHERE _write IN ('retire', 'update', 'same')))[1] AS _address, min(_table) AS _table,
                         (array_agg(ctid ORDER BY _from) FILTER (WHERE _write = 'insert'))[1] AS _version
                  FROM ${writes} GROUP BY ${key} HAVING bool_or(_inferred)) wanted,
            LATERAL (SELECT ctid AS _entry, ${carried}, _kind, _at FROM ${ledger} mark
                     WHERE ${mark is wanted} AND _kind IN ('placeholder', 'floor') AND ${stands} LIMIT 1) mark
            """),
        new Pairing(db)
            .round(
                "A key's first version takes over its placeholder.",
                "_version",
                "SELECT _version, _row FROM ${inferred} WHERE _kind = 'placeholder' AND _version IS NOT NULL"),
        db.run(
            "A placeholder that has no version stays as it is.",
            "DELETE FROM ${writes} WHERE ctid = ANY (ARRAY(SELECT _row FROM ${inferred} WHERE _kind = 'placeholder' AND NOT _has_version))"),
        db.run(
            "A key that loses its last version is a placeholder again.",
            """
            UPDATE ${writes} stored SET (${carried}, _write, _revalued, _from, _to, _status, _number) = (
              ${mark.carried}, CASE WHEN _was_open AND _from = mark._at AND ${stored.attributes = mark.attributes} THEN 'same' ELSE 'update' END, true, mark._at, NULL, 'C', 1)
            FROM ${inferred} mark WHERE stored.ctid = mark._row AND mark._kind = 'floor' AND NOT _has_version
            """),
        db.run(
            "Note that.",
            "UPDATE ${ledger} SET _kind = 'placeholder' WHERE ctid = ANY (ARRAY(SELECT _entry FROM ${inferred} WHERE _kind = 'floor' AND NOT _has_version))"),
        db.run(
            "Keep the values of the placeholders that were taken over.",
            """
            UPDATE ${ledger} entry SET (${carried}, _kind) = (${shown.carried}, 'floor')
            FROM ${inferred} mark,
            LATERAL (SELECT ${d.carried} FROM ${dimension} d WHERE d.ctid = mark._address AND d.tableoid = mark._table ${one key at a time}) shown
            WHERE entry.ctid = ANY (ARRAY(SELECT _entry FROM ${inferred})) AND entry.ctid = mark._entry AND mark._kind = 'placeholder' AND _has_version
            """));
  }
}
