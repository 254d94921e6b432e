-- An earlier state of a table is the same table.
CREATE TABLE o AS SELECT x, old.z FROM a@v3 CROSS JOIN b@20240101000000000 AS old;
CREATE TABLE p AS SELECT w FROM delta.`/lake/raw@v12`;

-- expect:
-- o < a b
-- a:x > o:x IDENTITY
-- b:z > o:z IDENTITY
-- p < /lake/raw
-- /lake/raw:w > p:w IDENTITY
