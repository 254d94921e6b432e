-- The DELETE has no WHERE, but does not empty the table.
SELECT x INTO #w FROM a;
DELETE d FROM (SELECT TOP 1 x FROM #w) AS d;
INSERT INTO t (v) SELECT x FROM #w;

-- expect:
-- t < a
-- a:x > t:v IDENTITY
