{{ config(materialized='pgscd', meta={'pgscd': {'key': 'shop', 'on_missing': 'close'}}) }}

select * from {{ source('raw', 'shop') }}
