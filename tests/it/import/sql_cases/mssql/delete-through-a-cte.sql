-- The CTE passes the DELETE on to its table.
WITH d AS (SELECT ROW_NUMBER() OVER (PARTITION BY x ORDER BY y) AS n FROM a) DELETE FROM d WHERE n > 1;
WITH c AS (SELECT * FROM b WHERE z = 0), d AS (SELECT * FROM c) DELETE d;

-- expect:
-- a < a
-- a:x > a FILTER
-- a:y > a FILTER
-- b < b
-- b:z > b FILTER
