SELECT sqlj.remove_jar(jarname, false) FROM sqlj.jar_repository WHERE starts_with(jarname, 'pgscd_');
