CREATE OR REPLACE FUNCTION scd.link(fact text, dimension text, key text[], occurred_at text, surrogate text,
                                    infer boolean DEFAULT false, append_only boolean DEFAULT false, early_facts text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._add_link(pg_catalog.to_jsonb(given.*))
  FROM (SELECT fact, dimension, key, occurred_at, surrogate, infer, append_only, early_facts, pg_catalog.current_schemas(true) AS path) given;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.link IS 'Declares that a column of a fact table points at a dimension. scd.refresh keeps it right.';
