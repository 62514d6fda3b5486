-- The installer passes the jar and its name as settings of the transaction. Each build has its own
-- name and old jars stay: replacing one would break the connections that have loaded it.
SELECT sqlj.install_jar(decode(current_setting('scd.jar'), 'base64'), current_setting('scd.jar_name'), false)
WHERE NOT EXISTS (SELECT FROM sqlj.jar_repository WHERE jarname = current_setting('scd.jar_name'));

SELECT sqlj.set_classpath('scd', current_setting('scd.jar_name'));
