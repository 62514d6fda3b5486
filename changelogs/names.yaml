# The functions that tables and views call. They come first, and keep their signatures.
databaseChangeLog:
  - changeSet:
      id: names
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/internal/display.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/beside.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/relation.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/owner.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/owns.sql, splitStatements: false, stripComments: false}
