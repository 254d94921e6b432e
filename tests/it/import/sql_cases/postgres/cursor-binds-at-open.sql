-- A cursor takes the value that a variable has at OPEN: not an earlier one, and not a later one.
DO $$
DECLARE
  k int := (SELECT id FROM b);
  c CURSOR FOR SELECT x FROM a WHERE y = k;
  got int;
BEGIN
  SELECT z INTO k FROM b;
  OPEN c;
  SELECT v INTO k FROM t;
  FETCH c INTO got;
  INSERT INTO o (m) VALUES (got);
END $$;
-- expect:
-- o < a b
-- a:x > o:m IDENTITY
-- a:y > o FILTER
-- b:z > o FILTER
