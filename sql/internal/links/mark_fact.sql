-- After a rename and a restore, neither its name nor its object id finds a fact table. A statistics object does:
-- it is dumped with its table and dropped with it, and making one holds up no reader or writer.
CREATE OR REPLACE FUNCTION scd._mark_fact(target regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  link record;
BEGIN
  FOR link IN
    SELECT marker, format('%I.%I', fact_schema, marker) AS name, relowner::regrole AS owner FROM scd._link JOIN pg_class t ON t.oid = fact_oid
    WHERE t.oid = target AND home_oid = 'scd._all_links'::regclass AND has_schema_privilege(relowner, relnamespace, 'CREATE')
      AND NOT EXISTS (SELECT FROM pg_statistic_ext WHERE stxname = marker AND stxrelid = target)
  LOOP
    PERFORM scd._drop_marker(link.marker);
    CONTINUE WHEN EXISTS (SELECT FROM pg_statistic_ext WHERE stxname = link.marker);
    EXECUTE format('CREATE STATISTICS %1$s ON (0) FROM %2$s; ALTER STATISTICS %1$s SET STATISTICS 0; COMMENT ON STATISTICS %1$s IS %3$L',
                   link.name, target, 'Made by pgscd: marks this table as the one that a link means. It gathers nothing.');
    PERFORM scd._execute(format('ALTER STATISTICS %s OWNER TO %s', link.name, link.owner));
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._mark_fact IS 'Internal: gives a fact table the markers of its links.';
