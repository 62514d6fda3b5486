CREATE OR REPLACE FUNCTION scd.unlink(fact text, surrogate text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._remove_link(fact, surrogate, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.unlink IS 'Forgets one link of a fact table. Its column stays as it is.';
