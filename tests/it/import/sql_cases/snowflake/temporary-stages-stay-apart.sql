-- A temporary stage is seen only by its own script.
CREATE TEMPORARY STAGE s;
COPY INTO @s/part FROM (SELECT x, y FROM a);
COPY INTO t FROM @s/part;
-- next file
CREATE TEMP STAGE s;
COPY INTO @s/part FROM (SELECT z FROM b);

-- expect:
-- @S@case/0_sql/part < A
-- A:X > @S@case/0_sql/part:x IDENTITY
-- A:Y > @S@case/0_sql/part:y IDENTITY
-- T < @S@case/0_sql/part
-- @S@case/0_sql/part:x > T:ID IDENTITY
-- @S@case/0_sql/part:y > T:V IDENTITY
-- @S@case/1_sql/part < B
-- B:Z > @S@case/1_sql/part:z IDENTITY
