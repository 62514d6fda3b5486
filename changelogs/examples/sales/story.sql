-- The changelog adopted dbt's table in place. Merging unchanged data writes nothing.
SELECT scd2_merge('shop_snapshot');

-- Each sale gets the version that covers it.
SELECT scd.assign_keys('shop_snapshot', 'sale', '{shop_id}', 'sold_at', 'shop_key');

SELECT * FROM revenue_by_city ORDER BY city;

-- Late news: shop 1 moved to Grenoble on 1 March.
UPDATE shop SET city = 'Grenoble', updated_at = '2024-03-01' WHERE shop_id = 1;

SELECT scd2_merge('shop_snapshot');

-- One more call moves just the two sales since then.
SELECT scd.assign_keys('shop_snapshot', 'sale', '{shop_id}', 'sold_at', 'shop_key');

SELECT * FROM revenue_by_city ORDER BY city;
