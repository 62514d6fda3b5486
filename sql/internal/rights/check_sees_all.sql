CREATE OR REPLACE FUNCTION scd._check_sees_all(label text, target regclass) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._raise('42501', format('row security hides part of dimension %s', label), 'This must see every row of a key.',
                    'Do it as a role with BYPASSRLS, or as its owner while row security is not forced.')
  WHERE row_security_active(target)
$$;
COMMENT ON FUNCTION scd._check_sees_all IS 'Internal: refuses a role that would take hidden rows for missing ones.';
