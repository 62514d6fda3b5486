-- The cast cuts a long name to 63 bytes; the hash in front keeps it unique.
CREATE OR REPLACE FUNCTION scd._beside(prefix text, table_name text) RETURNS name
LANGUAGE sql IMMUTABLE
RETURN (prefix
        || CASE WHEN octet_length(prefix || table_name) > 63
                THEN left(encode(sha256(convert_to(table_name, 'UTF8')), 'hex'), 8) || '_' ELSE '' END
        || table_name)::name;

COMMENT ON FUNCTION scd._beside IS 'Internal: the name of an object kept beside a dimension.';
