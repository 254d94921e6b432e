-- The partition column is in no file, so it goes by name and the others by position.
UNLOAD (SELECT x, y, id FROM a) TO 's3://lake/one' WITH (format = 'TEXTFILE', partitioned_by = ARRAY['id']);
CREATE TABLE o (p int, q int, id int)
WITH (external_location = 's3://lake/one', format = 'TEXTFILE', partitioned_by = ARRAY['id']);
CREATE TABLE w WITH (external_location = 's3://lake/two', partitioned_by = ARRAY['id']) AS SELECT z, id FROM b;
CREATE EXTERNAL TABLE r (p int) PARTITIONED BY (id int) LOCATION 's3://lake/two';

-- expect:
-- one < a
-- a:x > one:x IDENTITY
-- a:y > one:y IDENTITY
-- a:id > one:id IDENTITY
-- o < one
-- one:x > o:p IDENTITY
-- one:y > o:q IDENTITY
-- one:id > o:id IDENTITY
-- w < b
-- b:z > w:z IDENTITY
-- b:id > w:id IDENTITY
-- two < w
-- w:z > two:z IDENTITY
-- w:id > two:id IDENTITY
-- r < two
-- two:z > r:p IDENTITY
-- two:id > r:id IDENTITY
