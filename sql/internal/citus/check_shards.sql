-- Tables can be distributed anew, and shards split, long after the declaration.
CREATE OR REPLACE FUNCTION scd._check_shards(label text, by_column text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  target regclass := scd._relation(r.schema_name, r.table_name);
  owner regrole := scd._owner(r.schema_name, r.table_name);
  control name := scd._beside('_scdrun_', r.table_name);
BEGIN
  IF NOT pg_has_role(owner, 'USAGE') THEN
    PERFORM scd._raise('42501', format('only the owner of distributed dimension %s can do this', label), NULL,
                       format('Call it as a member of role %s.', owner));
  END IF;
  -- A function or a table of that name made by anyone else is never used.
  IF scd._owner(r.schema_name, control) IS DISTINCT FROM owner
     OR (SELECT proowner FROM pg_proc WHERE oid = to_regprocedure(format('%I.%I(integer, jsonb)', r.schema_name, control))) IS DISTINCT FROM owner THEN
    PERFORM scd._raise('55000', format('the table or the function %I of dimension %s is missing, or has another owner', control, label), NULL,
                       'Declare the dimension again.');
  END IF;
  PERFORM scd._check_colocated(label, target, by_column, target);
  PERFORM scd._check_colocated(label, scd._relation(r.schema_name, scd._beside(prefix, r.table_name)), scd._work_name(by_column), target)
  FROM unnest('{_scd_,_scdlog_}'::text[]) prefix;
  IF NOT scd._covers_shards(scd._relation(r.schema_name, control), target) THEN
    PERFORM scd._raise('55000', format('the shards of dimension %s have changed', label), NULL, 'Declare the dimension again.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._check_shards IS 'Internal: refuses unless a plan would run exactly once on each shard of a dimension.';
