-- The second OPEN adds nothing to the rows of the first. That is not told apart, so it is reported.
DECLARE
  CURSOR c (k number) IS SELECT x FROM a WHERE y = k;
  r b%ROWTYPE;
BEGIN
  SELECT * INTO r FROM b;
  FOR one IN c(r.id) LOOP NULL; END LOOP;
  FOR other IN c(r.z) LOOP NULL; END LOOP;
END;
/
-- expect:
-- UNSUPPORTED
