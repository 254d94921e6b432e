-- The table gains z, and keeps v, which the source lacks.
MERGE WITH SCHEMA EVOLUTION INTO t USING b ON t.id = b.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
CREATE TABLE o AS SELECT * FROM t;

-- expect:
-- t < b t
-- t:id > t JOIN
-- b:id > t JOIN
-- b:id > t:id IDENTITY
-- b:z > t:z IDENTITY
-- o < t
-- t:id > o:id IDENTITY
-- t:v > o:v IDENTITY
-- t:z > o:z IDENTITY
