-- A column of the CTE stands for the one that it shows.
WITH d (shown, next) AS (SELECT x, y + 1 FROM a WHERE id > 0) UPDATE d SET d.shown = next;
WITH d AS (SELECT b.z, t.v AS w FROM b CROSS JOIN t) UPDATE d SET w = z;

-- expect:
-- a < a
-- a:y > a:x TRANSFORMATION
-- a:id > a FILTER
-- t < b t
-- b:z > t:v IDENTITY
