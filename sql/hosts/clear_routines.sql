-- Notes who may run each routine, and drops them so that any can change its signature. Those that
-- something depends on, such as a user's view, stay to be replaced in place.
DO $$
DECLARE
  routine regprocedure;
BEGIN
  PERFORM set_config('scd.routines', coalesce(jsonb_agg(before), '[]')::text, true)
  FROM (SELECT oid, xmin::text AS written_by, pronamespace, proname, proowner,
               coalesce(proacl, acldefault('f', proowner))::text AS rights
        FROM pg_proc
        WHERE pronamespace = 'scd'::regnamespace
           OR pronamespace = to_regnamespace('public') AND proname IN ('scd1_merge', 'scd2_merge')
              AND prorettype = to_regtype('scd.merge_result')) before;

  -- A view's own file grants it to everyone each time that it is loaded.
  PERFORM set_config('scd.closed', coalesce(array_agg(relname), '{}')::text, true)
  FROM pg_class
  WHERE relnamespace = 'scd'::regnamespace AND relkind IN ('r', 'v') AND NOT starts_with(relname, '_')
    AND NOT has_table_privilege('public', oid, 'SELECT');

  FOR routine IN SELECT oid FROM pg_proc p
                 WHERE pronamespace = 'scd'::regnamespace
                   AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = p.oid)
  LOOP
    EXECUTE format('DROP ROUTINE %s', routine);
  END LOOP;
END $$;

-- Routines are loaded in order of name, so a body may call one that is not there yet.
SET LOCAL check_function_bodies = off;
