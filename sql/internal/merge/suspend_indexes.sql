-- Only where dropping and building again loses nothing: the indexes have no comment, tablespace,
-- setting or dependent, and the table has no trigger or foreign key that could need them.
CREATE OR REPLACE FUNCTION scd._suspend_indexes(named text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target regclass;
  drops text;
  builds text;
BEGIN
  -- A cast could not read the escapes of a name with a line break.
  EXECUTE format('SELECT typrelid FROM pg_type WHERE oid = pg_typeof(NULL::%s)', named) INTO target;
  SELECT string_agg(CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s;', i.indexrelid::regclass)
                         ELSE format('ALTER TABLE %s DROP CONSTRAINT %I;', target, k.conname) END, ' '),
         string_agg(CASE WHEN k.oid IS NULL THEN pg_get_indexdef(i.indexrelid) || ';'
                         ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s;', target, k.conname,
                                     pg_get_constraintdef(k.oid)) END, ' ')
  INTO drops, builds
  FROM pg_class t
  JOIN pg_index i ON i.indrelid = t.oid
  JOIN pg_class x ON x.oid = i.indexrelid
  LEFT JOIN pg_constraint k ON k.conindid = x.oid AND k.conrelid = t.oid
  WHERE t.oid = target AND t.relkind = 'r' AND NOT t.relispartition AND NOT t.relhastriggers
    AND pg_has_role(t.relowner, 'USAGE') AND has_schema_privilege(t.relnamespace, 'CREATE')
    AND current_setting('default_tablespace') = ''
    AND i.indisvalid AND NOT i.indisreplident AND NOT i.indisclustered
    AND x.reltablespace = 0 AND x.reloptions IS NULL
    AND NOT EXISTS (SELECT FROM pg_description WHERE objoid IN (x.oid, k.oid))
    AND NOT EXISTS (SELECT FROM pg_depend
                    WHERE refclassid IN ('pg_class'::regclass, 'pg_constraint'::regclass)
                      AND refobjid IN (x.oid, k.oid) AND deptype <> 'i');
  EXECUTE coalesce(drops, '');
  RETURN coalesce(builds, '');
EXCEPTION WHEN object_in_use THEN
  RETURN '';
END $$;

COMMENT ON FUNCTION scd._suspend_indexes IS
  'Internal: drops the indexes of an empty table before a large first load, and returns the SQL that builds them.';
