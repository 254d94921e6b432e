-- An argument is used if its procedure tests it, prints it or sends it to the client, also through a further call.
CREATE PROCEDURE inner_one @tested int, @sent int AS
IF @tested > 1 RETURN;
SELECT @sent AS sent;
GO
CREATE PROCEDURE outer_one @tested int, @sent int, @printed int, @unused int AS
PRINT @printed;
EXEC inner_one @tested, @sent;
GO
DECLARE @id int, @x int, @y int, @z int;
SELECT @id = id, @x = x, @y = y FROM a;
SELECT @z = z FROM b;
EXEC outer_one @x, @y, @z, @id;
-- expect:
-- condition < a b
-- a:x > condition FILTER
-- a:y > condition FILTER
-- b:z > condition FILTER
