-- sqlj.remove_jar does the same, but it needs a JVM, and one that no longer starts is a reason to leave.
DELETE FROM sqlj.jar_repository WHERE starts_with(jarname, 'pgscd_');
