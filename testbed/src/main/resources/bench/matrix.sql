-- The matrix's rows: :n shuffled events, five a key, as in load.history, with work in them for every option.

DROP SCHEMA IF EXISTS matrix CASCADE;
CREATE SCHEMA matrix;

CREATE TABLE matrix.events AS
SELECT customer_id, first_name, last_name, email, phone,
       CASE WHEN step >= 3 AND id % 2 = 0 THEN 'not stated' ELSE company END AS company,
       city, country, segment,
       -- Moves while the other values stand, which tells the column roles apart.
       (credit_limit + (step = 2 AND id % 10 = 1)::int)::numeric(12,2) AS credit_limit,
       birth_date, updated_at,
       updated_at + interval '1 hour' AS landed_at,
       step::bigint * :n + id AS log_position,
       step = 4 AND id % 10 = 3 AS is_deleted
FROM generate_series(1, :n / 5) id,
     (VALUES (0, 0), (1, 1), (2, 1), (3, 2), (4, 3)) e(step, rev),
     load.customer_at(id, rev, timestamp '2024-01-01' + step * interval '30 days') c
-- One key in a hundred is missing from the backlog.
WHERE step = 0 OR load.bucket(id) <> 99
ORDER BY hashint8(id * 5 + step);

CREATE TABLE matrix.early AS SELECT * FROM matrix.events WHERE updated_at < '2024-01-15';
CREATE TABLE matrix.last AS SELECT * FROM matrix.events WHERE updated_at >= '2024-04-15';
CREATE TABLE matrix.past AS SELECT * FROM matrix.events WHERE updated_at < '2024-04-15';
CREATE TABLE matrix.backlog AS SELECT * FROM matrix.events WHERE updated_at >= '2024-01-15';
