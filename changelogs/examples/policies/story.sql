-- Changes to two policies, received from January to June.
INSERT INTO policy_change VALUES
  ('P-1', 'A. Okafor',     'basic', 400, 'north', '2024-01-01', '2024-01-01'),
  ('P-2', 'B. Lindqvist',  'basic', 380, 'north', '2024-01-15', '2024-01-15'),
  ('P-1', 'A. Okafor',     'basic', 400, 'south', '2024-03-01', '2024-03-01'),
  ('P-2', 'B. Lindqvist',  'full',  900, 'north', '2024-03-10', '2024-03-10'),
  ('P-2', 'B. Lindqvist',  'full',  690, 'north', '2024-03-10', '2024-04-02'),
  ('P-1', 'A. Okafor',     'full',  650, 'north', '2024-02-01', '2024-04-05'),
  ('P-2', 'B. Lind-Meyer', 'full',  690, 'west',  '2024-05-01', '2024-05-01'),
  ('P-1', 'A. Okafor',     'basic', 420, 'south', '2040-01-01', '2024-06-01');
INSERT INTO policy_load VALUES ('2024-01-01', '2024-03-31');

-- The first quarter. A new agent opens no version.
SELECT scd2_merge('dim_policy');

-- The second: a corrected premium, a backdated month of full cover, a new name, and a future price.
UPDATE policy_load SET first_day = '2024-04-01', last_day = '2024-06-30';

SELECT scd2_merge('dim_policy');
