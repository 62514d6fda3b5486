package org.pgscd.installer.deploy;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.Loading;
import org.pgscd.extension.Host;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;

/** Compares what a database really has with what its release installed. A restore can lose some. */
record Inventory(Jdbc jdbc, Release release) {
  private static final String ABSENT =
      """
      SELECT name FROM unnest(?::text[]) name
      JOIN pg_namespace s ON nspname = split_part(name, '.', 1)
      WHERE NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = s.oid AND proname = split_part(name, '.', 2))
        AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = s.oid AND relname = split_part(name, '.', 2))
      ORDER BY 1
      """;

  /** The jar lists its own classes, after a line with its build. */
  private static final String JAR_IS_WHOLE =
      """
      EXISTS (SELECT FROM sqlj.jar_repository r
              JOIN sqlj.classpath_entry p ON p.jarid = r.jarid AND schemaname = 'scd'
              JOIN sqlj.jar_entry contents ON contents.jarid = r.jarid AND entryname = ?
              WHERE jarname = ?
                AND NOT EXISTS (
                  SELECT replace(unnest((string_to_array(convert_from(entryimage, 'UTF8'), chr(10)))[2:]), '.', '/') || '.class'
                  EXCEPT SELECT entryname FROM sqlj.jar_entry WHERE jarid = r.jarid))
      """;

  /**
   * The parts that are missing. Routines and views are known only of this installer's own build.
   */
  List<String> missing(Installation installed) throws SQLException {
    List<String> missing = new ArrayList<>();
    if (installed.host() == Host.PLJAVA) {
      if (!PlJava.isCreated(jdbc)) {
        missing.add("the extension pljava");
      } else if (jdbc.holds("has_schema_privilege('sqlj', 'USAGE')")
          && !jdbc.holds(JAR_IS_WHOLE, Loading.CONTENTS, Release.jarName(installed.build()))) {
        missing.add("the engine's jar");
      }
    }
    if (installed.build().equals(release.build())) {
      String[] names = release.viewsAndRoutines(installed.host()).toArray(String[]::new);
      missing.addAll(jdbc.texts(ABSENT, (Object) names));
    }
    return missing;
  }
}
