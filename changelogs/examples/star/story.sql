-- Two members are loaded, and Ada moves to Paris in March. One call keeps the history and keys the orders.
INSERT INTO stg_member VALUES (1, 'Ada', 'Lyon', '2024-01-01'), (2, 'Bo', 'Nice', '2024-01-01'), (1, 'Ada', 'Paris', '2024-03-01');
CALL scd.refresh();
SELECT name, city, valid_from, valid_to FROM dim_member_history WHERE member IS NULL ORDER BY member_id, valid_from;
SELECT name, ordered_on, amount, city FROM fact_order JOIN dim_member ON scd_id = member_key ORDER BY 1, 2;

-- Late news: Ada spent February in Metz. The row finds its place in the past, and her February order follows.
INSERT INTO stg_member VALUES (1, 'Ada', 'Metz', '2024-02-01');
CALL scd.refresh();
SELECT * FROM orders_by_city;

-- A bad load swaps two columns.
INSERT INTO stg_member VALUES (2, 'Nice', 'Bo', '2024-03-05');
CALL scd.refresh();
SELECT name, city FROM dim_member_current ORDER BY member_id;

-- Take the row out of staging and undo that run. The history and the orders are as they were.
DELETE FROM stg_member WHERE city = 'Bo';
SELECT scd.undo('dim_member', max(run_id)) FROM scd.run;
CALL scd.refresh();
SELECT * FROM orders_by_city;
