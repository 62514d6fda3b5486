CREATE OR REPLACE FUNCTION scd._grantee(given text) RETURNS regrole
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  grantee regrole := coalesce(to_regrole(quote_ident(given)), to_regrole(given));
BEGIN
  IF grantee IS NULL THEN
    PERFORM scd._raise('42704', format('role %s does not exist', quote_nullable(given)), NULL,
                       CASE lower(given) WHEN 'public' THEN 'Name a role. A plain GRANT opens the table to everyone.' ELSE 'Create it first.' END);
  END IF;
  RETURN grantee;
END $$;

COMMENT ON FUNCTION scd._grantee IS 'Internal: a role by its name, quoted or not, or a refusal.';
