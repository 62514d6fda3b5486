select * from {{ source('raw', 'product') }}
