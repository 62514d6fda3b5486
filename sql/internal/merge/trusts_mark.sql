CREATE OR REPLACE FUNCTION scd._trusts_mark(source regclass, column_name text, mark text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  counter regclass := scd._sequence_of(source, column_name);
BEGIN
  -- A time is never trusted: now() is when the message arrived, which may be long before its transaction began.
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
      AND atttypid = ANY ('{smallint,integer,bigint,numeric}'::regtype[]) AND current_setting('track_counts')::boolean
      AND (attidentity <> '' OR pg_get_expr(adbin, adrelid) ~ '^nextval\([^()]*\)$')
      AND seqcache = 1 AND seqincrement > 0 AND NOT seqcycle
      -- A mark that the sequence has not reached came from somewhere else.
      AND CASE WHEN has_sequence_privilege(counter, 'SELECT, USAGE') AND mark ~ '^[0-9.]+$' THEN pg_sequence_last_value(counter) >= mark::numeric ELSE true END);
END $$;
COMMENT ON FUNCTION scd._trusts_mark IS 'Internal: whether the catalog shows that new rows always land at or above the mark.';
