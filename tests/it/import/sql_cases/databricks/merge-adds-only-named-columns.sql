-- Without a star, only the assigned column is new, also for other files.
MERGE WITH SCHEMA EVOLUTION INTO t USING a ON true WHEN MATCHED THEN UPDATE SET t.y = a.y;
-- next file
CREATE TABLE o AS SELECT * FROM t;

-- expect:
-- t < a
-- a:y > t:y IDENTITY
-- o < t
-- t:id > o:id IDENTITY
-- t:v > o:v IDENTITY
-- t:y > o:y IDENTITY
