version: 2

sources:
  - name: raw
    tables: [{name: product}, {name: shop}, {name: sale}]

models:
  - name: dim_product
    description: Each product's categories over time.
    config:
      persist_docs: {relation: true}
      grants: {select: [pg_monitor]}
    data_tests: [pgscd.valid_history]
  - name: dim_shop
    data_tests: [pgscd.valid_history]
