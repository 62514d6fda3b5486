# A small star: one dimension with history, and the sales that point at it.
databaseChangeLog:
  - changeSet:
      id: tables
      author: example
      changes:
        - sql: |
            CREATE TABLE stg_member (member_id int, name text, city text, changed_on date);
            CREATE TABLE fact_order (member_id int, ordered_on date, amount int, member_key bigint);
            INSERT INTO fact_order VALUES (1, '2024-01-10', 10), (1, '2024-02-10', 20), (1, '2024-03-10', 40), (2, '2024-03-10', 80);
  - changeSet:
      id: star
      author: example
      runOnChange: true
      changes:
        - scdDimension: {dimension: dim_member, source: stg_member, key: member_id, effectiveAt: changed_on, views: true}
        - scdFact:
            table: fact_order
            links:
              - {dimension: dim_member, key: member_id, occurredAt: ordered_on, surrogate: member_key}
  - changeSet:
      id: report
      author: example
      changes:
        - sql: |
            CREATE VIEW orders_by_city AS
              SELECT city, sum(amount) AS revenue FROM fact_order JOIN dim_member ON scd_id = member_key GROUP BY city ORDER BY city;
