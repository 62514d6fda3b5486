# The functions that the constraints and policies of the tables call.
databaseChangeLog:
  - changeSet:
      id: names
      author: pgscd
      runOnChange: true
      changes:
        - sqlFile: {path: org/pgscd/sql/internal/display.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/beside.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/relation.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/owner.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/owns.sql, splitStatements: false, stripComments: false}
