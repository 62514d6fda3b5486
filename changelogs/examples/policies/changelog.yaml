# Policy changes that carry their own dates, and that arrive late, early and twice.
databaseChangeLog:
  - changeSet:
      id: policy-staging
      author: example
      changes:
        - sql: |
            CREATE TABLE policy_change (
              policy text, holder text, cover text, premium numeric(8, 2), agent text, effective_on date, received_on date);
            CREATE TABLE policy_load (first_day date, last_day date);
            CREATE VIEW stg_policy AS
              SELECT c.* FROM policy_change c JOIN policy_load ON received_on BETWEEN first_day AND last_day;
  - changeSet:
      id: policy-dimension
      author: example
      runOnChange: true
      changes:
        - scdDimension:
            dimension: dim_policy
            source: stg_policy
            key: policy
            layout: dbt_scd2_plus
            track: cover, premium
            overwrite: holder
            updateLatest: agent
            effectiveAt: effective_on
            loadedAt: received_on
            maxFuture: 20 years
