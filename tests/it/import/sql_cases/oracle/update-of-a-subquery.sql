-- The table that has the assigned column gets the change.
UPDATE (SELECT t.v AS old_value, b.z FROM t JOIN b ON t.id = b.id) SET old_value = z;

-- expect:
-- T < T B
-- B:Z > T:V IDENTITY
-- T:ID > T JOIN
-- B:ID > T JOIN
