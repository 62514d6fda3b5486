# Full extracts: a key that is missing from one has been deleted.
databaseChangeLog:
  - changeSet:
      id: extract-staging
      author: example
      changes:
        - sql: |
            CREATE TABLE item_extract (id1 int, id2 int, value1 text, value2 text);
            CREATE VIEW stg_item AS SELECT * FROM item_extract;
  - changeSet:
      id: extract-dimension
      author: example
      runOnChange: true
      changes:
        - scdDimension:
            dimension: dim_item
            source: stg_item
            key: id1, id2
            layout: databricks
            ignore: value2
            onMissing: close
