CREATE OR REPLACE VIEW scd._filing WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_filings WHERE filed_by = current_user;
COMMENT ON VIEW scd._filing IS 'Internal: the declarations that the calling role has filed. Only that role carries them out.';
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._filing TO PUBLIC;

-- What a stranger files for another role's dimension holds nobody up.
CREATE OR REPLACE VIEW scd._waiting WITH (security_barrier) AS
SELECT f.id, f.dimension, filed_by, error, request
FROM scd._all_filings f LEFT JOIN scd._registry r USING (dimension) LEFT JOIN scd._access a USING (dimension)
WHERE filed_by = current_user
   OR a.may_read AND pg_has_role(to_regrole(quote_ident(filed_by)), scd._owner(r.schema_name, r.table_name), 'USAGE');
COMMENT ON VIEW scd._waiting IS 'Internal: the filed declarations that bear on the calling role''s dimensions.';
GRANT SELECT ON scd._waiting TO PUBLIC;
