-- The caller gets what an OUTPUT parameter holds at a RETURN or at the end, and loses what its variable held.
CREATE PROCEDURE p @out int OUTPUT, @n int AS
SELECT @out = max(x) FROM a;
SELECT @out = max(z) FROM b;
IF @n = 1 RETURN;
SELECT @out = max(v) FROM t;
GO
DECLARE @back int = (SELECT max(y) FROM a);
EXEC p @back OUTPUT, 1;
INSERT INTO o (m) VALUES (@back);
-- expect:
-- o < b t
-- b:z > o:m AGGREGATION
-- t:v > o:m AGGREGATION
