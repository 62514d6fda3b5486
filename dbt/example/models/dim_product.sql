{{ config(materialized='pgscd', meta={'pgscd': {'key': 'sku', 'effective_at': 'changed_on', 'on_same_time': 'correct'}}) }}

select * from {{ ref('stg_product') }}
