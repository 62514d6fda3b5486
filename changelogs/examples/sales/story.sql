-- The changelog adopted dbt's table in place. A refresh finds nothing to merge, and gives each sale the version that covers it.
CALL scd.refresh();
SELECT * FROM revenue_by_city ORDER BY city;

-- Late news: shop 1 moved to Grenoble on 1 March. The refresh moves just the two sales since then.
UPDATE shop SET city = 'Grenoble', updated_at = '2024-03-01' WHERE shop_id = 1;
CALL scd.refresh();
SELECT * FROM revenue_by_city ORDER BY city;

-- The views have the same periods in dbt's layout as in any other.
SELECT shop_id, city, valid_from, valid_to, changed FROM shop_snapshot_history ORDER BY shop_id, valid_from;
