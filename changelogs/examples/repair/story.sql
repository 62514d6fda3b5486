-- On 1 June all is well.
INSERT INTO buyer VALUES (1, 'Ada', 'Lyon', 'ada@example.com'), (2, 'Bo', 'Nice', 'bo@example.com');
INSERT INTO purchase VALUES (1, '2024-06-01', 10), (2, '2024-06-01', 20);

SELECT scd2_merge('dim_buyer', '2024-06-01');

SELECT scd.assign_keys('dim_buyer', 'purchase', '{buyer_id}', 'bought_on', 'buyer_key');

-- On 2 June the extract has two columns swapped, and nobody notices.
UPDATE buyer SET name = city, city = name;

SELECT scd2_merge('dim_buyer', '2024-06-02');

-- On 3 June it is right again, and Bo really has moved to Metz.
UPDATE buyer SET name = city, city = CASE buyer_id WHEN 2 THEN 'Metz' ELSE name END;
INSERT INTO purchase VALUES (1, '2024-06-02', 30), (2, '2024-06-03', 40);

SELECT scd2_merge('dim_buyer', '2024-06-03');

SELECT inserted, updated FROM scd2_merge('dim_buyer', '2024-06-04');

SELECT scd.assign_keys('dim_buyer', 'purchase', '{buyer_id}', 'bought_on', 'buyer_key');

-- Two runs later, a report has a buyer called Lyon.
SELECT * FROM purchase_report ORDER BY bought_on, amount;

CREATE VIEW suspect_run AS SELECT run_id FROM scd.run WHERE dimension = 'dim_buyer' AND run_time::date = '2024-06-02';

-- The run of that day changed every name and every city.
SELECT action, key, new ->> 'name' AS name, new ->> 'city' AS city FROM scd.changes('dim_buyer', (TABLE suspect_run));

-- Undoing it retires the garbage, and keeps Bo's move. No row is deleted, so each purchase still has its key.
SELECT inserted, updated, deleted FROM scd.undo('dim_buyer', (TABLE suspect_run));

SELECT scd_id, name, city, valid_from, valid_to FROM dim_buyer ORDER BY buyer_id, valid_from, scd_id;

-- Only the purchase that pointed at garbage has to move.
SELECT scd.assign_keys('dim_buyer', 'purchase', '{buyer_id}', 'bought_on', 'buyer_key');

SELECT * FROM purchase_report ORDER BY bought_on, amount;

-- Ada asks to be forgotten. That reaches the retired rows too, where her name is in the wrong column.
SELECT scd.erase('dim_buyer', '{"buyer_id": 1}', replacement => '{"name": "erased"}');

-- The source still sends her, and nothing comes back.
SELECT scd2_merge('dim_buyer', '2024-06-05');

SELECT * FROM purchase_report ORDER BY bought_on, amount;

-- Bo's tier is overwritten, so when he turns gold, all of his past says so.
UPDATE buyer SET tier = 'gold' WHERE buyer_id = 2;

SELECT scd2_merge('dim_buyer', '2024-06-06');

SELECT scd_id, city, tier, valid_from FROM dim_buyer WHERE buyer_id = 2 AND valid_from < valid_to ORDER BY valid_from;

-- The ledger has what was seen, and when.
SELECT at::date, "values" ->> 'tier' AS tier, stands FROM scd.observations('dim_buyer', '{"buyer_id": 2}');

-- So the column can be tracked from now on, and get its history back.
SELECT scd.define('dim_buyer', 'buyer', '{buyer_id}', on_missing => 'close', time_type => 'date');

SELECT inserted, updated FROM scd.rebuild('dim_buyer');

SELECT scd_id, city, tier, valid_from FROM dim_buyer WHERE buyer_id = 2 AND valid_from < valid_to ORDER BY valid_from;
