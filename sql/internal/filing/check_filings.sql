CREATE OR REPLACE FUNCTION scd._check_filings(r scd._registry, label text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._raise('55000', format('the declaration of dimension %s is filed, and not yet carried out', label), NULL, format('Run "scd apply" as role %I.', filed_by))
  FROM scd._waiting WHERE dimension = label AND error IS NULL AND NOT scd._same_options(r, request);
END $$;

COMMENT ON FUNCTION scd._check_filings IS 'Internal: refuses while a dimension waits for another declaration.';
