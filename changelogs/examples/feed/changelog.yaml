# A change feed as a log reader lands it: an operation code, a log position, and only the values that changed.
databaseChangeLog:
  - changeSet:
      id: account-feed
      author: example
      changes:
        - sql: |
            CREATE TABLE account_log (
              account_id int, plan text, country text, op char(1), changed_on date, lsn pg_lsn,
              landed bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
  - changeSet:
      id: account-dimension
      author: example
      runOnChange: true
      changes:
        - scdDimension:
            dimension: dim_account
            source: account_log
            key: account_id
            track: [plan, country]
            effectiveAt: changed_on
            sequence: lsn
            deleted: op
            deletedWhen: d
            unchanged: '{"*": null}'
            incrementalBy: landed
