-- To drop a column whose value is only printed breaks the script all the same.
DECLARE @x int, @y int, @z int;
SELECT @x = x, @y = y FROM a;
SELECT @z = z FROM b;
PRINT 'x is ' + CAST(@x AS varchar(9))
RAISERROR ('%d', 16, 1, @z) WITH NOWAIT
-- expect:
-- condition < a b
-- a:x > condition FILTER
-- b:z > condition FILTER
