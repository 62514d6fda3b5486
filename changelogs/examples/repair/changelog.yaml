# A nightly full extract of buyers, and purchases that point at their versions.
databaseChangeLog:
  - changeSet:
      id: buyer-staging
      author: example
      changes:
        - sql: CREATE TABLE buyer (buyer_id int PRIMARY KEY, name text, city text, email text, tier text DEFAULT 'basic')
  - changeSet:
      id: buyer-dimension
      author: example
      runOnChange: true
      changes:
        - scdDimension: {dimension: dim_buyer, source: buyer, key: buyer_id, overwrite: tier, onMissing: close, timeType: date}
  - changeSet:
      id: purchases
      author: example
      changes:
        - sql: |
            CREATE TABLE purchase (buyer_id int, bought_on date, amount int, buyer_key bigint REFERENCES dim_buyer);
            CREATE VIEW purchase_report AS
              SELECT bought_on, amount, buyer_key, name, city FROM purchase JOIN dim_buyer ON scd_id = buyer_key;
