-- Our own refusals name the dimension, and show only keys. PostgreSQL's may quote a value or a whole row.
CREATE OR REPLACE FUNCTION scd._without_values(error text, label text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN strpos(split_part(error, E'\n', 1), 'dimension ' || label) > 0 THEN error
            ELSE 'This error''s text is not kept, since it may quote erased values. Run the merge to see it.' END;

COMMENT ON FUNCTION scd._without_values IS 'Internal: an error''s text, unless it may hold erased values.';
