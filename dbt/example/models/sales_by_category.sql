{{ config(materialized='table') }}

with products as (select * from {{ ref('dim_product') }}),
     shops as (select * from {{ ref('dim_shop') }})
select category, city, sum(amount) as amount
from {{ ref('fact_sale') }}
join products on products.scd_id = product_key
join shops on shops.scd_id = shop_key
group by 1, 2
