-- Every column tells rows apart.
CREATE TABLE o AS SELECT count(DISTINCT b.*) AS different, count(b.*) AS n FROM b;

-- expect:
-- o < b
-- b:id > o:different AGGREGATION
-- b:z > o:different AGGREGATION
