-- The query of a RESULTSET runs where it is given, so a later value of its variable does not reach it.
DECLARE k int; got int;
BEGIN
  SELECT z INTO :k FROM b;
  LET found RESULTSET := (SELECT x FROM a WHERE y = :k);
  SELECT v INTO :k FROM t;
  LET c CURSOR FOR found;
  OPEN c;
  FETCH c INTO got;
  INSERT INTO o (m) VALUES (:got);
END;
-- expect:
-- O < A B
-- A:X > O:M IDENTITY
-- A:Y > O FILTER
-- B:Z > O FILTER
