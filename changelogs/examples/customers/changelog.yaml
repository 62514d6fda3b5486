# Three landing tables, one staging view, and three dimensions fed from it.
databaseChangeLog:
  - changeSet:
      id: customer-staging
      author: example
      changes:
        - sql: |
            CREATE TABLE customer (customer_id int PRIMARY KEY, first_name text, last_name text, company text);
            CREATE TABLE address (address_id int PRIMARY KEY, city text, state text);
            CREATE TABLE customer_address (customer_id int REFERENCES customer, address_id int REFERENCES address);
            CREATE VIEW stg_customer AS
              SELECT customer_id, first_name, last_name, company, city, state
              FROM customer JOIN customer_address USING (customer_id) JOIN address USING (address_id);
  - changeSet:
      id: customer-dimensions
      author: example
      runOnChange: true
      changes:
        - scdDimension: {dimension: dim_customer_type1, source: stg_customer, key: customer_id, type: 1, layout: adf}
        - scdDimension: {dimension: dim_customer_type2, source: stg_customer, key: customer_id, layout: adf}
        - scdDimension: {dimension: dim_customer, source: stg_customer, key: customer_id}
