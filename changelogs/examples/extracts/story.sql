-- The extract of 1 May.
INSERT INTO item_extract VALUES (1, 1, 'a', 'a'), (2, 2, 'b', 'b'), (3, 3, 'c', 'c'), (4, 4, 'd', 'd'), (5, 5, 'e', 'e');

SELECT scd2_merge('dim_item', as_of => '2024-05-01 00:00+00');

-- That of 2 May: two changes, one new key, one gone, and one change in the ignored column.
TRUNCATE item_extract;
INSERT INTO item_extract VALUES (1, 1, 'a2', 'a'), (2, 2, NULL, 'b'), (3, 3, 'c', 'c'), (2, 1, 'j', 'j'), (5, 5, 'e', 'e2');

SELECT scd2_merge('dim_item', as_of => '2024-05-02 00:00+00');
