# A snapshot that dbt has kept until now, and sales that point at its rows.
databaseChangeLog:
  - changeSet:
      id: existing-warehouse
      author: example
      changes:
        - sql: |
            CREATE TABLE shop (shop_id int, city text, updated_at timestamp);
            CREATE VIEW stg_shop AS SELECT * FROM shop;
            CREATE TABLE shop_snapshot (
              shop_id int, city text, updated_at timestamp,
              dbt_scd_id text UNIQUE, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp);
            CREATE TABLE sale (shop_id int, sold_at timestamp, amount int, shop_key text REFERENCES shop_snapshot (dbt_scd_id));

            INSERT INTO shop VALUES (1, 'Lyon', '2024-01-01'), (2, 'Nantes', '2024-04-01');
            INSERT INTO shop_snapshot
              SELECT id, city, starts::timestamp, md5(id || '|' || starts::timestamp), starts::timestamp, starts::timestamp, ends::timestamp
              FROM (VALUES (1, 'Lyon', '2024-01-01', NULL), (2, 'Lille', '2024-01-01', '2024-04-01'),
                           (2, 'Nantes', '2024-04-01', NULL)) v (id, city, starts, ends);
            INSERT INTO sale VALUES (1, '2024-02-10', 100), (1, '2024-03-20', 250), (1, '2024-05-05', 300),
                                    (2, '2024-02-14', 80), (2, '2024-06-01', 120);
            CREATE VIEW revenue_by_city AS
              SELECT city, sum(amount) AS revenue FROM sale JOIN shop_snapshot ON dbt_scd_id = shop_key GROUP BY city;
  - changeSet:
      id: adopt-the-snapshot
      author: example
      runOnChange: true
      changes:
        - scdDimension: {dimension: shop_snapshot, source: stg_shop, key: shop_id, layout: dbt_snapshot, effectiveAt: updated_at, views: true}
        - scdFact:
            table: sale
            links:
              - {dimension: shop_snapshot, key: shop_id, occurredAt: sold_at, surrogate: shop_key}
