-- What a loader would land. Run this once, before the first build.
CREATE SCHEMA raw;
CREATE TABLE raw.product (sku text, category text, changed_on date);
CREATE TABLE raw.shop (shop int, city text);
CREATE TABLE raw.sale (sale int, sku text, shop int, sold_on date, amount int);
INSERT INTO raw.product VALUES ('tea', 'Food', '2024-01-01'), ('tea', 'Drinks', '2024-03-01');
INSERT INTO raw.shop VALUES (1, 'Lyon'), (2, 'Nice');
INSERT INTO raw.sale VALUES (1, 'tea', 1, '2024-02-10', 10), (2, 'tea', 2, '2024-04-10', 20);
