-- `deleted` has the value from before the UPDATE, and `inserted` the one that it sets.
DECLARE @kept TABLE (k int, w int);
INSERT @kept SELECT x, y FROM a;
UPDATE @kept SET k = b.z OUTPUT deleted.k, inserted.k, inserted.w INTO o (was, now, same) FROM b;
-- expect:
-- o < a b
-- a:x > o:was IDENTITY
-- b:z > o:now IDENTITY
-- a:y > o:same IDENTITY
