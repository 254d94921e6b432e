-- Each RETURN NEXT gives a row of what the columns hold there. The end of the function gives none.
CREATE FUNCTION f() RETURNS TABLE (k int) AS $$
BEGIN
  SELECT x INTO k FROM a;
  SELECT z INTO k FROM b;
  RETURN NEXT;
  SELECT v INTO k FROM t;
END $$ LANGUAGE plpgsql;
INSERT INTO o (m) SELECT k FROM f();
-- expect:
-- o < b
-- b:z > o:m IDENTITY
