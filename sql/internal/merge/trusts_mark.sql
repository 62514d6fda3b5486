CREATE OR REPLACE FUNCTION scd._trusts_mark(source regclass, column_name text, mark text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  counter regclass := scd._sequence_of(source, column_name);
BEGIN
  -- Views, foreign tables, subscriptions and BEFORE INSERT triggers can all supply values of their own.
  IF EXISTS (SELECT FROM scd._source_relations(source) part JOIN pg_class c ON c.oid = part
             WHERE relkind NOT IN ('r', 'p') OR c.oid <> source AND NOT relispartition
                OR EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = part)
                OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = part AND tgtype & 7 = 7 AND tgenabled <> 'D')) THEN
    RETURN false;
  END IF;
  RETURN EXISTS (
    SELECT FROM pg_attribute
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    LEFT JOIN pg_sequence ON seqrelid = counter
    WHERE attrelid = source AND attname = column_name
      AND CASE WHEN atttypid = 'timestamptz'::regtype
               THEN pg_get_expr(adbin, adrelid) ~ '^(CURRENT_TIMESTAMP(\(\d\))?|(now|(clock|statement|transaction)_timestamp)\(\))$'
               WHEN atttypid = ANY ('{smallint,integer,bigint,numeric}'::regtype[])
               THEN (attidentity <> '' OR pg_get_expr(adbin, adrelid) ~ '^nextval\([^()]*\)$')
                    AND seqcache = 1 AND seqincrement > 0 AND NOT seqcycle
                    -- A mark that the sequence has not reached came from somewhere else.
                    AND CASE WHEN has_sequence_privilege(counter, 'SELECT, USAGE')
                             THEN pg_sequence_last_value(counter) >= mark::numeric ELSE true END END);
END $$;
COMMENT ON FUNCTION scd._trusts_mark IS 'Internal: whether the catalog shows that new rows always land at or above the mark.';
