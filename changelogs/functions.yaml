# The functions that are the same on both hosts.
databaseChangeLog:
  - changeSet:
      id: internal
      author: pgscd
      runOnChange: true
      changes:
        - sqlFile: {path: org/pgscd/sql/internal/assign_keys.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/check_objects.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/checked_time.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/columns.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/cron_database.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/declare.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/equality.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/evaluate.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/execute.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/fact_column.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/flatten.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/hold_release.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/lock.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/log_failure.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/lookup.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/own_dimensions.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/owned.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/perform.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/raise.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/rehearse.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/rereadable.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/resolve.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/schedule.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/set_merge_rights.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/shape.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/suspend_indexes.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/trusted_path.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/try_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/internal/undefine.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: api
      author: pgscd
      runOnChange: true
      changes:
        - sqlFile: {path: org/pgscd/sql/api/assign_keys.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/define.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/explain.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/grant_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/merge_all.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/prune.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/revoke_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/scd1_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/scd2_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/schedule.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/undefine.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/unschedule.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/validate.sql, splitStatements: false, stripComments: false}
  - changeSet:
      id: public
      author: pgscd
      runOnChange: true
      preConditions:
        - onFail: CONTINUE
        - sqlCheck: {expectedResult: 1, sql: "SELECT count(*) FROM pg_namespace WHERE nspname = 'public'"}
      changes:
        - sqlFile: {path: org/pgscd/sql/api/public_scd1_merge.sql, splitStatements: false, stripComments: false}
        - sqlFile: {path: org/pgscd/sql/api/public_scd2_merge.sql, splitStatements: false, stripComments: false}
