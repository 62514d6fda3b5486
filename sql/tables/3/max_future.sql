-- The guard would skip the declarations of other roles.
ALTER TABLE scd._registry DISABLE TRIGGER USER;
UPDATE scd._registry SET max_future = '10 years' WHERE max_future IS NULL;
ALTER TABLE scd._registry ENABLE TRIGGER USER, ALTER max_future SET DEFAULT '10 years', ALTER max_future SET NOT NULL;
