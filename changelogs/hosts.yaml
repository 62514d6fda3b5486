# Where the engine runs. The context is the host.
databaseChangeLog:
  - changeSet:
      id: pljava
      author: pgscd
      runAlways: true
      runOnChange: true
      contextFilter: pljava
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/deploy_jar.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java_define.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java_run.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java_resume.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/java_load.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/load.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/depth.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/converse.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/engine_define.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/engine_run.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/pljava/engine_jvm.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/drop_plans.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: portable
      author: pgscd
      runAlways: true
      runOnChange: true
      contextFilter: portable
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/portable/engine_define.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/portable/engine_run.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/hosts/drop_jars.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: release
      author: pgscd
      runAlways: true
      runOnChange: true
      changes:
        - sqlFile: {path: org/pgscd/sql/hosts/record_release.sql, splitStatements: false, stripComments: false}
