# The functions that tables and views call. They come first, and keep their signatures.
databaseChangeLog:
  - changeSet:
      id: names
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/internal/names/display.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/names/beside.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/names/relation.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/names/owner.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/names/owns.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/links/early_facts.sql, splitStatements: false, stripComments: false}
