-- The other script has a lasting stage of that name.
CREATE TEMPORARY STAGE s URL = 's3://lake/first';
ALTER STAGE s SET URL = 's3://lake/raw';
COPY INTO @s FROM (SELECT x FROM a);
-- next file
COPY INTO @s FROM (SELECT z FROM b);

-- expect:
-- raw < A
-- A:X > raw:x IDENTITY
-- @S < B
-- B:Z > @S:z IDENTITY
