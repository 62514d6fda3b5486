# The SQL API besides the merges. An includeAll would not fill in the property pgscd.raise_again.
databaseChangeLog:
  - changeSet:
      id: sql/api/as_known_at.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/as_known_at.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/assign_keys.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/assign_keys.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/changes.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/changes.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/correct.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/correct.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/define.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/define.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/erase.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/erase.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/explain.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/explain.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/grant_merge.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/grant_merge.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/grant_read.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/grant_read.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/link.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/link.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/merge.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/merge.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/merge_all.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/merge_all.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/observations.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/observations.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/preview.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/preview.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/problems.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/problems.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/prune.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/prune.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/rebuild.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/rebuild.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/refresh.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/refresh.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/remove_key.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/remove_key.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/rename_column.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/rename_column.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/reread.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/reread.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/revoke_merge.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/revoke_merge.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/revoke_read.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/revoke_read.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/schedule.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/schedule.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/schedule_refresh.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/schedule_refresh.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/undefine.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/undefine.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/undo.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/undo.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/unlink.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/unlink.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/unschedule.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/unschedule.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/unschedule_refresh.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/unschedule_refresh.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: sql/api/validate.sql
      author: pgscd
      changes:
        - sqlFile: {path: org/pgscd/sql/api/validate.sql, splitStatements: false, stripComments: false}
