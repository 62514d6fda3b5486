ALTER TABLE scd._registry ADD captured_at text;
