WITH d AS (SELECT id AS k, v AS w FROM t WHERE v > 0)
MERGE d USING b ON d.k = b.id WHEN MATCHED THEN UPDATE SET w = z WHEN NOT MATCHED THEN INSERT (k) VALUES (b.id);

-- expect:
-- t < b t
-- t:v > t FILTER
-- t:id > t JOIN
-- b:id > t JOIN
-- b:z > t:v IDENTITY
-- b:id > t:id IDENTITY
