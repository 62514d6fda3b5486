CREATE OR REPLACE FUNCTION scd._declare(given_dimension text, given_source text, given anyelement, path name[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET IntervalStyle = 'postgres' AS $$
DECLARE
  target record := scd._resolve('dimension', given_dimension, path);
  source record := scd._resolve('source', given_source, path);
  options jsonb := to_jsonb(given);
  former record := scd._resolve('renamed_from', coalesce(given.renamed_from, given_dimension), path);
  zone text := coalesce(given.time_zone, scd._stored_zone(target.schema_name, target.table_name),
                        scd._stored_zone(former.schema_name, former.table_name), scd._database_zone(), scd._configured_zone());
  option text;
BEGIN
  IF date_trunc('month', given.end_gap) <> '0' THEN
    PERFORM scd._raise('22023', 'end_gap must have a fixed length', NULL, 'Give it in days, seconds or less.');
  END IF;
  IF jsonb_typeof(given.renamed_columns) <> 'object' OR jsonb_path_exists(given.renamed_columns, 'strict $.* ? (@.type() != "string")', silent => true) THEN
    PERFORM scd._raise('22023', 'renamed_columns is not a JSON object of names', NULL, 'Map old names to new ones, as in {"town": "city"}.');
  END IF;
  FOREACH option IN ARRAY '{retain,undo_for,max_future}'::text[] LOOP
    IF (options ->> option)::interval < '0' OR NOT isfinite((options ->> option)::interval) THEN
      PERFORM scd._raise('22023', format('%s is negative or infinite', option), NULL, 'Give a length such as ''30 days''.');
    END IF;
  END LOOP;
  IF zone IS NULL THEN
    PERFORM scd._raise('55000', format('dimension %s needs a time zone, and the server''s cannot be read', given_dimension),
                       'This client has replaced it with its own, as every JDBC client does. A dimension keeps its zone for good.',
                       format('Give the declaration a timeZone (in SQL, time_zone), such as UTC or Europe/Paris. '
                              'Or state the server''s zone once, from psql, which does not replace it. There, run: ALTER %sDATABASE %I SET timezone FROM CURRENT;',
                              CASE WHEN NOT pg_has_role(datdba, 'USAGE') THEN format('ROLE %I IN ', session_user) END, datname))
    FROM pg_database WHERE datname = current_database();
  END IF;
  PERFORM scd._raise('42501', format('role %I may not create tables in schema %I', current_user, nspname), NULL,
                     format('Name a schema of your own. Or, as role %s, run: GRANT USAGE, CREATE ON SCHEMA %I TO %I;',
                            coalesce(nullif(nspowner, 'pg_database_owner'::regrole), datdba)::regrole, nspname, current_user))
  FROM pg_namespace s, pg_database
  WHERE nspname = target.schema_name AND datname = current_database() AND NOT has_schema_privilege(s.oid, 'CREATE')
    AND scd._relation(target.schema_name, target.table_name) IS NULL AND NOT starts_with(nspname, 'pg_')
    AND NOT EXISTS (SELECT FROM scd._registry r WHERE (r.schema_name, r.table_name) = (target.schema_name, target.table_name));
  BEGIN
    PERFORM set_config('TimeZone', zone, true);
  EXCEPTION WHEN invalid_parameter_value THEN
    PERFORM scd._raise('22023', format('time_zone %L is not known', zone), NULL,
                       'Use a name from pg_timezone_names, such as UTC or Europe/Paris.');
  END;
  options := options || jsonb_build_object('dimension', scd._label(target.schema_name, target.table_name),
                                           'schema_name', target.schema_name, 'table_name', target.table_name,
                                           'source_schema', source.schema_name, 'source_name', source.table_name, 'time_zone', zone,
    'former_dimension', scd._label(former.schema_name, former.table_name));
  PERFORM scd._engine_define(scd._expand_feed(options)::text, scd._hold_release());
END $$;

COMMENT ON FUNCTION scd._declare IS 'Internal: fixes the schemas of a declaration, and hands it to the engine.';
