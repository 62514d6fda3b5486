-- The benchmark's data: the rows of the staging tables in schema "load", the same on every run. :n stands for the number of keys.
-- Each staging table, such as load.day1, is copied from its view, load.day1_rows, when it is first needed.
--
-- scenario | dimension holds before | staging table | what the table is
-- initial  | nothing                | load.day1     | n keys
-- daily    | day1                   | load.day2     | full extract: 5% changed, 1% new, 1% gone
-- rerun    | day1, day2             | load.day2     | the same extract again
-- trickle  | day1, day2             | load.trickle  | 1,000 changed keys, nothing else
-- history  | nothing                | load.history  | n rows, shuffled: n/5 keys with 5 events each, one of them no change
-- late     | history                | load.late     | n/100 backdated changes, each splitting a version
-- touched  | day1                   | load.touched  | day2, with updated_at moved on every row
-- catch-up | load.early             | load.backlog  | history, less each key's first event, which load.early has

DROP SCHEMA IF EXISTS load CASCADE;
CREATE SCHEMA load;

CREATE TYPE load.customer AS (
  customer_id bigint, first_name text, last_name text, email text, phone text, company text,
  city text, country text, segment text, credit_limit numeric(12,2), birth_date date,
  updated_at timestamp
);

-- Revision rev of a customer: revisions differ in city and credit limit.
CREATE FUNCTION load.customer_at(id bigint, rev int, at timestamp) RETURNS SETOF load.customer
LANGUAGE sql IMMUTABLE AS $$
  SELECT id, 'First' || id % 5003, 'Last' || id % 20011, 'customer' || id || '@example.com',
         CASE WHEN id % 10 <> 0 THEN '555-' || lpad((id * 7919 % 10000000)::text, 7, '0') END,
         'Company ' || id % 50021, 'City ' || (id + rev * 131) % 1009, 'Country ' || id % 53,
         (ARRAY['consumer', 'corporate', 'public'])[id % 3 + 1],
         ((id % 977 + rev) * 10.25)::numeric(12,2), date '1950-01-01' + (id % 18000)::int, at
$$;

-- Spreads ids over 0..99, so that changed keys are scattered over the table's pages.
CREATE FUNCTION load.bucket(id bigint) RETURNS int LANGUAGE sql IMMUTABLE
AS $$ SELECT (hashint8(id) & 2147483647) % 100 $$;

CREATE VIEW load.day1_rows AS
SELECT c.* FROM generate_series(1, :n) id, load.customer_at(id, 0, '2024-01-01') c;

CREATE VIEW load.day2_rows AS
SELECT c.*
FROM generate_series(1, :n + :n / 100) id,
     LATERAL (SELECT id > :n OR load.bucket(id) < 5 AS changed) k,
     load.customer_at(id, changed::int, timestamp '2024-01-01' + changed::int * interval '1 day') c
WHERE id > :n OR load.bucket(id) <> 99;

CREATE VIEW load.trickle_rows AS
SELECT c.*
FROM (SELECT id FROM generate_series(1, :n) id WHERE load.bucket(id) <> 99
      ORDER BY hashint8(id + 1) LIMIT 1000) k,
     load.customer_at(id, 2, '2024-01-03') c;

CREATE VIEW load.history_rows AS
SELECT c.*
FROM generate_series(1, :n / 5) id,
     (VALUES (0, 0), (1, 1), (2, 1), (3, 2), (4, 3)) e(step, rev),
     load.customer_at(id, rev, timestamp '2024-01-01' + step * interval '30 days') c
ORDER BY hashint8(id * 5 + step);

-- Lands between steps 1 and 2, which hold equal values: revision 1 must resume at step 2.
CREATE VIEW load.late_rows AS
SELECT c.* FROM generate_series(20, :n / 5, 20) id, load.customer_at(id, 9, '2024-02-15') c;

CREATE VIEW load.touched_rows AS
SELECT customer_id, first_name, last_name, email, phone, company, city, country, segment, credit_limit, birth_date,
       timestamp '2024-01-02' AS updated_at
FROM load.day2_rows;

-- history as a change feed has it. An event's log position follows from its time.
CREATE VIEW load.feed_rows AS
SELECT *, (updated_at::date - date '2024-01-01')::bigint * :n + customer_id AS lsn, false AS is_deleted FROM load.history_rows;
CREATE VIEW load.feed_early_rows AS SELECT * FROM load.feed_rows WHERE updated_at < '2024-01-15';
CREATE VIEW load.feed_backlog_rows AS SELECT * FROM load.feed_rows WHERE updated_at >= '2024-01-15';

CREATE VIEW load.early_rows AS SELECT * FROM load.history_rows WHERE updated_at < '2024-01-15';
CREATE VIEW load.backlog_rows AS SELECT * FROM load.history_rows WHERE updated_at >= '2024-01-15';
