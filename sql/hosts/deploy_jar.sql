-- The installer passes the jar and its name as settings of the transaction. Each build has its own
-- name and old jars stay: replacing one would break the connections that have loaded it.

-- Java runs queries from here on, and the timer could end the backend under one.
SET LOCAL client_connection_check_interval = 0;

-- A dump has PL/Java's rows, but not its sequences.
SELECT setval(sequence, highest)
FROM (SELECT pg_get_serial_sequence('sqlj.jar_repository', 'jarid')::regclass, max(jarid) FROM sqlj.jar_repository
      UNION ALL
      SELECT pg_get_serial_sequence('sqlj.jar_entry', 'entryid')::regclass, max(entryid) FROM sqlj.jar_entry) used (sequence, highest)
WHERE highest > coalesce(pg_sequence_last_value(sequence), 0);

-- A parallel restore can bring back a jar without its entries.
SELECT sqlj.remove_jar(jarname, false)
FROM sqlj.jar_repository r
WHERE jarname = current_setting('scd.jar_name')
  AND (SELECT count(*) FROM sqlj.jar_entry e WHERE e.jarid = r.jarid) <> current_setting('scd.jar_entries')::int;

SELECT sqlj.install_jar(decode(current_setting('scd.jar'), 'base64'), current_setting('scd.jar_name'), false)
WHERE NOT EXISTS (SELECT FROM sqlj.jar_repository WHERE jarname = current_setting('scd.jar_name'));

SELECT sqlj.set_classpath('scd', current_setting('scd.jar_name'));
