-- Only the field that is named is shown, and the HINT of USING is no variable.
DO $$
DECLARE r record; hint int; k int;
BEGIN
  SELECT x, y INTO r FROM a;
  SELECT v INTO hint FROM t;
  SELECT z INTO k FROM b;
  RAISE NOTICE '%', r.x USING hint = k::text;
END $$;
-- expect:
-- condition < a b
-- a:x > condition FILTER
-- b:z > condition FILTER
