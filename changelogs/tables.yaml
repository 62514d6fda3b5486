# A released changeset, and the files that it loads, never change. A migration is a new changeset.
databaseChangeLog:
  - changeSet:
      id: tables-1
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/installation.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/merge_result.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/registry.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/access.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/dimension.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/progress.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/extract.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/run.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/reject.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-2
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/2/options.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/2/views_for_policies.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/2/journal.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-3
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/3/max_future.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/3/progress.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/3/attempts.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/tables/3/log_statistics.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-3-sources
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/3/sources.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-3-changes
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/3/changes.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-3-star
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/3/star.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-star
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/star.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-changelogs
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/changelogs.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-observations
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/observations.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-feeds
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/feeds.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-past
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/past.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: tables-4-filed
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/tables/4/filed.sql, splitStatements: false, stripComments: false}
