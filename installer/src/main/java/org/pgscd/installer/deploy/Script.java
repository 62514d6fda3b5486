package org.pgscd.installer.deploy;

/** Statements that a deployment runs, under the name that a dry run gives them. */
record Script(String name, String sql) {

  String printed() {
    return "\n-- " + name + "\n" + sql.strip().replaceFirst(";$", "") + ";\n";
  }
}
