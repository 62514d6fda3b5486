-- Two accounts are created, and the first moves. Its update does not state the plan, which therefore stays.
INSERT INTO account_log VALUES (1, 'free', 'NO', 'c', '2024-01-01', '0/10'), (2, 'team', 'IT', 'c', '2024-01-05', '0/20'),
                               (1, NULL, 'CH', 'u', '2024-03-01', '0/50');

SELECT scd2_merge('dim_account');

-- Account 2 is deleted and created again on one day. The log position orders the two, whichever lands first.
INSERT INTO account_log VALUES (2, 'free', 'IT', 'c', '2024-04-01', '0/70'), (2, NULL, NULL, 'd', '2024-04-01', '0/60');

SELECT scd2_merge('dim_account');

-- A change of plan from February lands late, and the March version inherits it. One row is delivered twice, and account 2 ends.
INSERT INTO account_log VALUES (1, 'pro', NULL, 'u', '2024-02-01', '0/30'), (1, NULL, 'CH', 'u', '2024-03-01', '0/50'),
                               (2, NULL, NULL, 'd', '2024-05-01', '0/80');

SELECT scd2_merge('dim_account');

-- The log only grows, but a merge does not read it all again.
SELECT rows_read, inserted, updated, deleted FROM scd.run WHERE dimension = 'dim_account' ORDER BY run_id;
