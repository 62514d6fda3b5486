{{ config(materialized='incremental',
          post_hook="{{ pgscd.rekey([pgscd.link(ref('dim_product'), 'sku', 'sold_on', 'product_key'),
                                     pgscd.link(ref('dim_shop'), 'shop', 'sold_on', 'shop_key')]) }}") }}

select *
from {{ pgscd.keyed(source('raw', 'sale'),
                    [pgscd.link(ref('dim_product'), 'sku', 'sold_on', 'product_key'),
                     pgscd.link(ref('dim_shop'), 'shop', 'sold_on', 'shop_key')],
                    where='sale > (select coalesce(max(sale), 0) from ' ~ this ~ ')' if is_incremental() else 'true') }} sales
