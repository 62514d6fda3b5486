-- A model that gets another name would start an empty table, and leave its history and its erasures behind.
CREATE OR REPLACE FUNCTION scd._check_models(options jsonb, models text[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._raise('55000', format('model %s would start an empty table, and dimension %s has no model', wanted.table_name, r.dimension),
                    'If the model was renamed, its history would stay behind.',
                    format('To rename it, add renamed_from: %I to meta.pgscd. To keep both, pass --vars ''{pgscd_force: %s}'' once.', r.table_name, wanted.table_name))
  FROM scd._resolve('dimension', options ->> 'dimension', '{}') wanted, scd._resolve('source', options ->> 'source', '{}') s, scd._registry r
  WHERE r.declared AND r.schema_name = wanted.schema_name AND r.source_name LIKE '%\_\_pgscd' AND r.table_name <> ALL (models)
    AND format('%I.%I', r.schema_name, r.table_name) IS DISTINCT FROM options ->> 'renamed_from'
    AND scd._relation(r.schema_name, r.table_name) IS NOT NULL AND scd._relation(wanted.schema_name, wanted.table_name) IS NULL
    AND NOT EXISTS (SELECT FROM jsonb_to_recordset(r.settled -> 'carried') c (source text)
                    WHERE c.source NOT IN (SELECT name FROM scd._columns(scd._relation(s.schema_name, s.table_name))))
$$;
COMMENT ON FUNCTION scd._check_models IS 'Internal: refuses a new dbt model that has the columns of a dimension whose model is gone.';
