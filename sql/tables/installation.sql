CREATE TABLE scd.installation (
  version text NOT NULL,
  build text NOT NULL,
  host text NOT NULL CHECK (host IN ('pljava', 'portable')),
  installed_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX installation_is_one_row ON scd.installation ((true));
COMMENT ON TABLE scd.installation IS 'The installed release of pgscd, and the host that runs it.';

GRANT USAGE ON SCHEMA scd TO PUBLIC;
GRANT SELECT ON scd.installation TO PUBLIC;
